//! The operator's secret.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use subtle::ConstantTimeEq;
use tracing::info;

use crate::Error;

const FILE_NAME: &str = "admin-token";

/// Opens the operator's routes. It has no `Debug`, so that it cannot slip into a log.
pub struct OperatorToken(String);

impl OperatorToken {
    pub fn new(secret: &str) -> Result<OperatorToken, Error> {
        let secret = secret.trim();
        if secret.is_empty() || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::refused(
                "the operator's token must be printable ASCII without spaces, and not empty",
            ));
        }
        Ok(OperatorToken(secret.to_owned()))
    }

    /// The token kept in a data folder, made if there is none.
    pub fn kept_in(folder: &Path) -> Result<OperatorToken, Error> {
        let path = folder.join(FILE_NAME);
        let secret = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => create(&path),
            read => read,
        };
        let unusable = |cause| Error::Folder {
            folder: folder.to_owned(),
            cause: format!("{FILE_NAME}: {cause}"),
        };
        info!("the operator's token is in {}", path.display());
        OperatorToken::new(&secret.map_err(|cause| unusable(cause.to_string()))?)
            .map_err(|cause| unusable(cause.to_string()))
    }

    pub(crate) fn matches(&self, offered: &str) -> bool {
        self.0.as_bytes().ct_eq(offered.as_bytes()).into()
    }
}

fn create(path: &Path) -> io::Result<String> {
    let mut random = [0u8; 16];
    getrandom::fill(&mut random).map_err(|cause| io::Error::other(cause.to_string()))?;
    let secret = format!("{:032x}\n", u128::from_be_bytes(random));
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Written aside first, so that a crash cannot leave an empty token.
    let draft = path.with_extension("new");
    let mut file = options
        .write(true)
        .create(true)
        .truncate(true)
        .open(&draft)?;
    file.write_all(secret.as_bytes())?;
    file.sync_all()?;
    fs::rename(draft, path)?;
    Ok(secret)
}
