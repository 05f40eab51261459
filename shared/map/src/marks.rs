//! What is known of each move.

use std::collections::BTreeMap;

use five_game::{Color, Map, Outcome, Point, Position};
use five_proof::Zone;

use crate::MapError;

/// The verdict on the position after a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub winner: Color,
    /// The winner's answer to a move that loses.
    pub answer: Option<Point>,
}

#[derive(Clone, Debug)]
pub struct MoveMap {
    position: Position,
    symmetries: Vec<Map>,
    /// For each legal move.
    marks: BTreeMap<Point, Option<Mark>>,
    /// Whether the mover's pass is proved to lose, and the cells outside its zone are marked.
    pub is_pass_lost: bool,
}

impl MoveMap {
    /// Only the moves that make five are marked.
    pub fn new(position: &Position) -> Result<MoveMap, MapError> {
        if position.outcome().is_some() {
            return Err(MapError::Finished);
        }
        let marked = |cell| match position.after(cell).and_then(|after| after.outcome()) {
            Some(Outcome::Won(winner)) => {
                let answer = None;
                (cell, Some(Mark { winner, answer }))
            }
            _ => (cell, None),
        };
        let moves = position.legal_moves().ok_or(MapError::Unbounded)?;
        Ok(MoveMap {
            position: position.clone(),
            symmetries: position.symmetries(),
            marks: moves.into_iter().map(marked).collect(),
            is_pass_lost: false,
        })
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Every legal move, in row order.
    pub fn moves(&self) -> impl Iterator<Item = (Point, Option<Mark>)> {
        self.marks.iter().map(|(&cell, &mark)| (cell, mark))
    }

    /// `None` unless the move is legal.
    pub fn get(&self, cell: Point) -> Option<Option<Mark>> {
        self.marks.get(&cell).copied()
    }

    pub fn is_open(&self, cell: Point) -> bool {
        self.get(cell) == Some(None)
    }

    /// The moves after which this side wins, or with `None` the open ones.
    pub fn count(&self, winner: Option<Color>) -> usize {
        let winners = self.moves().map(|(_, mark)| mark.map(|mark| mark.winner));
        winners.filter(|&found| found == winner).count()
    }

    /// Marks an open move and its mirror images. **This must rest on a checked certificate.**
    pub fn mark(&mut self, cell: Point, Mark { winner, answer }: Mark) {
        for map in &self.symmetries {
            if let Some(mark) = self.marks.get_mut(&map.apply(cell)) {
                let answer = answer.map(|answer| map.apply(answer));
                mark.get_or_insert(Mark { winner, answer });
            }
        }
    }

    /// Marks the moves that the opponent's win after a pass survives. `zone` is from its check.
    pub(crate) fn cover(&mut self, zone: &Zone, answer: Option<Point>) {
        let winner = self.position.turn().opponent();
        let uncovered = zone.open_replies(&self.position);
        let covered = (self.marks.keys())
            .filter(|cell| uncovered.as_ref().is_some_and(|open| !open.contains(cell)));
        for cell in Vec::from_iter(covered.copied()) {
            self.mark(cell, Mark { winner, answer });
        }
        self.is_pass_lost = true;
    }
}
