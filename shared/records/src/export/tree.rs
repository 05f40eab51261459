//! Proved positions as a library.

use five_game::{Outcome, Position};

use super::Verdicts;
use crate::lines::{self, Entry, Mark};
use crate::stones::Stones;
use crate::{Format, NodeId, Record, WriteError};

/// Returns the file, and how many of the proved positions it holds.
pub fn write(verdicts: &Verdicts, format: Format) -> Result<(Vec<u8>, usize), WriteError> {
    let (record, written) = library(verdicts)?;
    Ok((record.to_bytes(format)?, written))
}

fn library(verdicts: &Verdicts) -> Result<(Record, usize), WriteError> {
    let (game, proved) = (verdicts.game, verdicts.proved.iter());
    let mut entries: Vec<Entry> = (proved
        .clone()
        .filter_map(|at| entry(&at.position, at.outcome)))
    .collect();
    let given = entries.len();
    entries.extend(proved.filter_map(|at| entry(&at.after_play()?, at.outcome)));
    let lines = lines::through(game, &verdicts.start, &entries).map_err(|cause| {
        WriteError(format!(
            "{cause}: start from a later position, or write db or tsv"
        ))
    })?;
    let mut record = Record::from_moves(game, &[]);
    record.tree = lines.tree;
    record.tree.notes_mut(NodeId::ROOT).comment = format!(
        "Proved under the {} rule. W marks a move that wins for its player, L one that loses, and D a draw.",
        game.rule
    );
    let reached = lines.is_reached[..given].iter().filter(|&&is| is);
    Ok((record, reached.count()))
}

fn entry(position: &Position, outcome: Outcome) -> Option<Entry> {
    Some(Entry {
        stones: Stones::of(position)?,
        mark: match outcome {
            Outcome::Won(winner) if winner == position.turn() => Mark::Lost,
            Outcome::Won(_) => Mark::Won,
            Outcome::Draw => Mark::Drawn,
        },
        comment: String::new(),
        texts: Vec::new(),
    })
}
