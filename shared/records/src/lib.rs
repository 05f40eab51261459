//! Game records and libraries, and the files that hold them. docs/records.md has the formats.
//!
//! ```
//! use five_game::{Game, parse_moves};
//! use five_records::{Format, Games, Opening, ReadOptions, Record};
//!
//! let game = Game::default();
//! let moves = parse_moves("h8 h9 h10 i9", game.board)?;
//! let mut record = Record::from_moves(game, &moves);
//! let mut opening = Opening::new("swap2");
//! opening.swaps.push(3);
//! record.opening = Some(opening);
//!
//! let sgf = record.to_bytes(Format::Sgf)?;
//! let read = Games::from_bytes(sgf, "game.sgf", &ReadOptions::default())?.pick(1)?;
//! assert_eq!(read, record);
//! assert_eq!(read.plain_moves(), Some(moves));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod export;
mod flatten;
mod format;
mod games;
mod graft;
mod library;
mod limits;
mod lines;
mod openings;
mod order;
mod pasted;
mod piskvork;
mod pos;
mod proof_tree;
mod record;
mod renlib;
mod replay;
mod rif;
mod sgf;
mod skeleton;
mod stones;
mod text;
mod tree;
mod unread;
mod yixin;

pub use error::{ReadError, WriteError};
pub use export::{Export, Exported, UnknownExport, Verdict, Verdicts};
pub use format::Format;
pub use games::{Games, ReadOptions, has_link};
pub use library::{Library, LibraryError, LibraryMove};
pub use openings::read_openings;
pub use record::{Opening, Record};
pub use replay::LineError;
pub use text::{CodePage, UnknownCodePage};
pub use tree::{Move, NodeId, Notes, Tree};
