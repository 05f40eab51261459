//! What a data folder holds, and keeping other files from taking its place.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use five_migrations::journal::{self, FILE_NAME as JOURNAL};

pub const STORE: &str = "store";
pub const OLD_STORE: &str = "store.old";
/// There while the store is compacted.
pub const NEW_STORE: &str = "store.new";
/// So that the operator's commands find the folder's server.
pub const ADDRESS_FILE: &str = "address";
pub const INDEXES: &str = "proof-index";
pub const LOCK: &str = "lock";
pub const TOKEN: &str = "admin-token";
pub const TOKEN_HASH: &str = "admin-token.hash";
/// With the offset at which the journal was cut.
pub const TORN_PREFIX: &str = "journal.torn-";
/// There from the start of a restore to its end.
pub const UNFINISHED_RESTORE: &str = "restore.unfinished";

const ENTRIES: [&str; 10] = [
    JOURNAL,
    STORE,
    OLD_STORE,
    NEW_STORE,
    INDEXES,
    LOCK,
    TOKEN,
    TOKEN_HASH,
    ADDRESS_FILE,
    UNFINISHED_RESTORE,
];

/// Fails if writing `output` would touch what a coordinator keeps in any data folder. Other names in
/// such a folder are free. `data` counts as one even while it is empty.
pub fn check_outside_data(output: &Path, data: Option<&Path>) -> io::Result<()> {
    let refuse = |folder: &Path| {
        Err(io::Error::other(format!(
            "it belongs to the data folder {}; choose another name",
            folder.display()
        )))
    };
    let named = data.and_then(|data| fs::canonicalize(data).ok());
    for name in five_files::link_chain(output)? {
        // An entry may be a link itself, so each step is resolved apart from its name.
        let real = name.ancestors().find_map(|at| fs::canonicalize(at).ok());
        let is_plain = !name.components().any(|part| part.as_os_str() == "..");
        let spelled = name.ancestors().take(if is_plain { usize::MAX } else { 2 });
        for entry in spelled.chain(real.iter().flat_map(|real| real.ancestors())) {
            let folder = entry.parent().and_then(|up| fs::canonicalize(up).ok());
            if let Some(folder) = folder.filter(|_| has_reserved_name(entry))
                && (Some(&folder) == named.as_ref() || is_data_folder(&folder))
            {
                return refuse(&folder);
            }
        }
    }
    // Hard links, and entries that are kept on another disk, cannot be told by their place.
    if let Some(data) = data
        && (ENTRIES.iter()).any(|entry| holds(&data.join(entry), output))
    {
        return refuse(data);
    }
    match is_journal(output) {
        true => Err(io::Error::other(
            "it is the journal of a data folder; choose another name",
        )),
        false => Ok(()),
    }
}

fn has_reserved_name(path: &Path) -> bool {
    // Many file systems ignore case.
    let name = path.file_name().unwrap_or_default().to_ascii_lowercase();
    (name.to_str()).is_some_and(|name| ENTRIES.contains(&name) || name.starts_with(TORN_PREFIX))
}

/// Either half is enough, since the other may be what is damaged.
fn is_data_folder(folder: &Path) -> bool {
    let has = |name| folder.join(STORE).join(name).is_file();
    is_journal(&folder.join(JOURNAL)) || has("conf") && has("db")
}

fn is_journal(path: &Path) -> bool {
    path.is_file() && File::open(path).is_ok_and(journal::has_magic)
}

/// Whether `entry` is `file`, or a folder that has it.
fn holds(entry: &Path, file: &Path) -> bool {
    let mut inner = fs::read_dir(entry).into_iter().flatten().flatten();
    five_files::is_same_file(entry, file)
        || inner.any(|inner| five_files::is_same_file(&inner.path(), file))
}

pub fn remove_if_there(folder: &Path) -> io::Result<()> {
    match folder.try_exists()? {
        true => fs::remove_dir_all(folder),
        false => Ok(()),
    }
}
