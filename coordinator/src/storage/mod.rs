//! The data folder: a journal that is synced before anything is acknowledged, and a store that can
//! be rebuilt from it. It knows nothing of scheduling.

mod archive;
pub mod backup_file;
mod changes;
mod compaction;
mod feed;
mod folder;
pub mod frames;
mod journal;
pub mod layout;
mod pages;
mod records;
mod refutations;
mod stitch;
mod store;

pub use self::archive::{Archive, StoredNode};
pub use self::changes::Changes;
pub use self::feed::{FEED_VERSION, FeedPage};
pub use self::folder::Folder;
pub use self::journal::{Appender, Journal};
pub use self::layout::check_outside_data;
pub use self::records::{Stored, list_no_win, no_win_of};
pub use self::stitch::{reframed, stitch};
pub use self::store::Store;
