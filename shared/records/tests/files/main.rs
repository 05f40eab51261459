//! Reading and writing files, through the crate's public interface.

mod detection;
mod export;
mod libraries;
mod pasted;
mod piskvork;
mod proofs;
mod renlib;
mod replay;
mod rif;
mod round_trips;
mod sgf;
mod verdicts;
mod yixin;

use five_game::Point;
use five_records::{Games, NodeId, ReadError, ReadOptions, Record};

fn open(name: &str, bytes: impl AsRef<[u8]>) -> Result<Games, ReadError> {
    Games::from_bytes(bytes.as_ref().to_vec(), name, &ReadOptions::default())
}

#[track_caller]
fn read(name: &str, bytes: impl AsRef<[u8]>) -> Record {
    open(name, bytes).unwrap().pick(1).unwrap()
}

#[track_caller]
fn error(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let games = open(name, bytes).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    games.unwrap_err().to_string()
}

fn line(record: &Record) -> String {
    record.main_line().iter().map(ToString::to_string).collect()
}

/// The main line's node at a depth.
fn node(record: &Record, depth: usize) -> NodeId {
    record.tree.main_line().nth(depth).unwrap()
}

fn cell(name: &str) -> Point {
    name.parse().unwrap()
}
