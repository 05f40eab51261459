//! What can go wrong in a coordinator.

use std::fmt::Display;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot use the data folder {}: {cause}", folder.display())]
    Folder { folder: PathBuf, cause: String },
    /// The request was understood, and the fault is the caller's.
    #[error("{0}")]
    Refused(String),
    #[error("the coordinator is stopping")]
    Closing,
    #[error("the store failed: {0}")]
    Store(#[from] sled::Error),
    #[error("the store is damaged: {0}")]
    Damaged(String),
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
}
