//! The number by which a coordinator knows this worker.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, bail};
use five_protocol::WorkerId;

pub struct Identity {
    pub id: WorkerId,
    /// Two workers with one id would take each other's leases away.
    _lock: Option<File>,
}

impl Identity {
    /// The identity kept in the state folder, or without one a new identity for this run.
    pub fn open(state: Option<&Path>) -> anyhow::Result<Identity> {
        match state {
            Some(folder) => Identity::kept_in(folder)
                .with_context(|| format!("cannot use the state folder {}", folder.display())),
            None => Ok(Identity {
                id: WorkerId(fastrand::u64(..)),
                _lock: None,
            }),
        }
    }

    fn kept_in(folder: &Path) -> anyhow::Result<Identity> {
        fs::create_dir_all(folder)?;
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(folder.join("id"))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("it is in use by another worker"),
            locked => locked?,
        }
        let mut text = String::new();
        file.read_to_string(&mut text)?;
        if text.is_empty() {
            text = format!("{:016x}\n", fastrand::u64(..));
            file.write_all(text.as_bytes())?;
        }
        let id = u64::from_str_radix(text.trim(), 16).context("its file `id` is damaged")?;
        Ok(Identity {
            id: WorkerId(id),
            _lock: Some(file),
        })
    }
}
