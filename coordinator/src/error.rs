//! What can go wrong in a coordinator.

use std::any::Any;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot use the data folder {}: {cause}", folder.display())]
    Folder { folder: PathBuf, cause: String },
    /// The request was understood, and the fault is the caller's.
    #[error("{0}")]
    Refused(String),
    #[error("it is in use by another process")]
    InUse,
    #[error("the worker's token is unknown; register again")]
    Stranger,
    #[error("this worker is barred for bad proofs or worthless hints, or by the operator")]
    Barred,
    #[error("this worker is throttled, since its last jobs were lost or their results were bad")]
    Throttled(Duration),
    /// The same request may succeed later.
    #[error("{0}")]
    Unavailable(String),
    #[error(transparent)]
    Disk(#[from] io::Error),
    #[error("the store is damaged: {0}")]
    Damaged(String),
    /// Unlike the store, it cannot be made anew.
    #[error(
        "the journal is damaged at byte {0}; stop the coordinator, and run `five-coordinator audit` on its folder"
    )]
    DamagedJournal(u64),
    #[error("a task of the coordinator was cut short: {0}")]
    Interrupted(#[from] tokio::task::JoinError),
}

impl Error {
    pub(crate) fn refused(cause: impl Display) -> Error {
        Error::Refused(cause.to_string())
    }

    pub(crate) fn damaged(cause: impl Display) -> Error {
        Error::Damaged(cause.to_string())
    }

    /// A panic while the store is read means damage, unless the system caused it.
    pub(crate) fn from_panic(panic: &(dyn Any + Send)) -> Error {
        // These are how an `io::Error` from the system prints, ours or one that sled unwraps.
        match panic_message(panic) {
            text if text.contains("(os error ") || text.contains("Os { code: ") => {
                io::Error::other(text).into()
            }
            text => Error::damaged(text),
        }
    }

    pub(crate) fn closing() -> Error {
        Error::Unavailable("the coordinator is stopping".to_owned())
    }

    pub(crate) fn reloading() -> Error {
        Error::Unavailable("the coordinator is loading its store anew".to_owned())
    }

    pub(crate) fn in_folder(self, folder: &Path) -> Error {
        Error::Folder {
            folder: folder.to_owned(),
            cause: self.to_string(),
        }
    }
}

pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("a panic")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_that_the_system_caused_is_no_damage() {
        let cause = io::Error::from_raw_os_error(5);
        let of = |text: String| Error::from_panic(&text);
        assert!(matches!(of(format!("page 3: {cause}")), Error::Disk(_)));
        assert!(matches!(of(format!("unwrap: {cause:?}")), Error::Disk(_)));
        assert!(matches!(of("out of bounds".into()), Error::Damaged(_)));
    }
}
