//! What is known of each move.

use std::collections::BTreeMap;

use five_game::{Colors, Map, Outcome, Point, Position};
use five_proof::Zone;

use crate::MapError;

/// The verdict on the position after a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub outcome: Outcome,
    /// The opponent's answer to a move that does not win.
    pub answer: Option<Point>,
}

#[derive(Clone, Debug)]
pub struct MoveMap {
    position: Position,
    symmetries: Vec<Map>,
    /// For each legal move.
    marks: BTreeMap<Point, Option<Mark>>,
    /// For some open moves, the one colour that cannot win after it.
    halves: BTreeMap<Point, Colors>,
    /// Whether the mover's pass is proved to lose, and the cells outside its zone are marked.
    pub is_pass_lost: bool,
}

impl MoveMap {
    /// Only the moves that end the game are marked.
    pub fn new(position: &Position) -> Result<MoveMap, MapError> {
        if position.outcome().is_some() {
            return Err(MapError::Finished);
        }
        let marked = |cell| {
            let (outcome, answer) = (position.after(cell).and_then(|it| it.outcome()), None);
            (cell, outcome.map(|outcome| Mark { outcome, answer }))
        };
        let moves = position.legal_moves().ok_or(MapError::Unbounded)?;
        Ok(MoveMap {
            position: position.clone(),
            symmetries: position.symmetries(),
            marks: moves.into_iter().map(marked).collect(),
            halves: BTreeMap::new(),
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

    /// After a move.
    pub fn cannot_win(&self, cell: Point) -> Colors {
        match self.get(cell).flatten() {
            Some(mark) => mark.outcome.cannot_win(),
            None => self.halves.get(&cell).copied().unwrap_or_default(),
        }
    }

    /// The moves with this outcome, or with `None` the open ones.
    pub fn count(&self, outcome: Option<Outcome>) -> usize {
        let outcomes = self.moves().map(|(_, mark)| mark.map(|mark| mark.outcome));
        outcomes.filter(|&found| found == outcome).count()
    }

    /// Marks an open move and its mirror images. **This must rest on a checked certificate.**
    pub fn mark(&mut self, cell: Point, Mark { outcome, answer }: Mark) {
        for map in &self.symmetries {
            if let Some(mark) = self.marks.get_mut(&map.apply(cell)) {
                let answer = answer.map(|answer| map.apply(answer));
                mark.get_or_insert(Mark { outcome, answer });
            }
        }
    }

    /// The same for the colours that cannot win after it. `answer` is the opponent's holding move.
    pub fn mark_no_win(&mut self, cell: Point, colors: Colors, answer: Option<Point>) {
        let colors = colors | self.cannot_win(cell);
        if colors == Colors::BOTH {
            let outcome = Outcome::Draw;
            self.mark(cell, Mark { outcome, answer });
        }
        let images = self.symmetries.iter().map(|map| (map.apply(cell), colors));
        self.halves.extend(images);
    }

    /// Marks the moves that the opponent's win after a pass survives. `zone` is from its check.
    pub(crate) fn cover(&mut self, zone: &Zone, answer: Option<Point>) {
        let outcome = Outcome::Won(self.position.turn().opponent());
        let uncovered = zone.open_replies(&self.position);
        let covered = (self.marks.keys())
            .filter(|cell| uncovered.as_ref().is_some_and(|open| !open.contains(cell)));
        for cell in Vec::from_iter(covered.copied()) {
            self.mark(cell, Mark { outcome, answer });
        }
        self.is_pass_lost = true;
    }
}
