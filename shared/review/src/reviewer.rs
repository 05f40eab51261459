//! A game under review: its positions, and what is known of them so far.

use std::sync::atomic::AtomicBool;

use five_game::{Color, Colors, Outcome, Point, Position, Rule};
use five_proof::{Certificate, Proved};
use five_records::{LineError, Move, Record};
use five_search::{Limits, Options};

use crate::searching::Search;
use crate::{Review, ReviewError, Standing, mistakes};

/// Is first told what the proofs at hand say, and then searches the rest.
#[derive(Clone, Debug)]
pub struct Reviewer {
    pub(crate) positions: Vec<Position>,
    pub(crate) line: Vec<Move>,
    pub(crate) standings: Vec<Standing>,
    /// For each position without a winner, the colours that cannot win, and the mover's holding move.
    holds: Vec<(Colors, Option<Point>)>,
    /// For each move, whether it alone leads to the next position.
    is_plain: Vec<bool>,
}

impl Reviewer {
    /// For the first `moves` moves of the main line.
    pub fn new(record: &Record, rule: Rule, moves: usize) -> Result<Reviewer, LineError> {
        let mut positions = Vec::new();
        for position in record.positions(rule).take(moves.saturating_add(1)) {
            let position = position?;
            let is_over = position.outcome().is_some();
            positions.push(position);
            if is_over {
                break;
            }
        }
        let line = record.main_line();
        let steps = positions.windows(2).zip(&line);
        let is_plain = steps.map(|(pair, &play)| leads_to(&pair[0], play, &pair[1]));
        let standing =
            |position: &Position| position.outcome().map_or(Standing::Unknown, Standing::Over);
        Ok(Reviewer {
            standings: positions.iter().map(standing).collect(),
            holds: vec![Default::default(); positions.len()],
            is_plain: is_plain.collect(),
            positions,
            line,
        })
    }

    /// After 0, 1, 2 and so on moves.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// A position's stones in the order in which they came.
    pub fn stones_of(&self, index: usize) -> Vec<Point> {
        let played = self.line[..index].iter().filter_map(|play| play.point);
        self.positions[index].stones_in_order(&Vec::from_iter(played))
    }

    /// A list of moves from the empty board that gives a position, if its stones allow one.
    pub fn moves_to(&self, index: usize) -> Option<Vec<Point>> {
        let (position, stones) = (&self.positions[index], self.stones_of(index));
        let mut sides = [Color::Black, Color::White].map(|color| {
            stones
                .iter()
                .filter(move |&&stone| position.at(stone) == Some(color))
        });
        let moves: Vec<Point> = (0..)
            .map_while(|ply| sides[ply % 2].next().copied())
            .collect();
        (Position::from_moves(position.game(), &moves).ok()? == *position).then_some(moves)
    }

    /// Takes in a position's winner and, if he is to move, a winning move. **This must rest on a
    /// checked certificate.**
    pub fn learn(&mut self, index: usize, winner: Color, by: Option<Point>) {
        if !self.is_open(index) {
            return;
        }
        let position = &self.positions[index];
        let five = position.five_points(winner).first().copied();
        let by = five.or(by).filter(|_| position.turn() == winner);
        self.standings[index] = Standing::Proved { winner, by };
        // A move into a won position wins, and no move gets out of a lost one.
        if index > 0 && self.puts_stone(index - 1, winner) {
            self.learn(index - 1, winner, self.line[index - 1].point);
        }
        if self.puts_stone(index, winner.opponent())
            && self.standings[index + 1] == Standing::Unknown
        {
            self.standings[index + 1] = Standing::Proved { winner, by: None };
        }
    }

    /// The same for the colours that cannot win, and the mover's move by which his opponent cannot.
    pub fn learn_no_win(&mut self, index: usize, colors: Colors, by: Option<Point>) {
        let (known, hold) = &mut self.holds[index];
        let new = colors - *known;
        if self.standings[index] != Standing::Unknown || new.is_empty() {
            return;
        }
        (*known, *hold) = (*known | new, hold.or(by));
        if *known == Colors::BOTH {
            self.standings[index] = Standing::Drawn { by: *hold };
        }
        // A move into a safe position holds, and no move brings a win back.
        for color in new.iter() {
            if index > 0 && self.puts_stone(index - 1, color.opponent()) {
                self.learn_no_win(index - 1, color.into(), self.line[index - 1].point);
            }
            if self.puts_stone(index, color) {
                self.learn_no_win(index + 1, color.into(), None);
            }
        }
    }

    pub(crate) fn cannot_win_at(&self, index: usize) -> Colors {
        (self.standings[index].outcome()).map_or(self.holds[index].0, Outcome::cannot_win)
    }

    /// Searches the positions that are still unknown, and names the mistakes. `limits` hold for each
    /// position; in all it takes at most those of every position and of [`EXTRA_SEARCHES`](crate::EXTRA_SEARCHES)
    /// more. `progress` is told the number of moves before each position that is searched, and
    /// `keep` is shown each checked certificate.
    pub fn search(
        mut self,
        options: Options,
        limits: Limits,
        stop: &AtomicBool,
        progress: &mut dyn FnMut(usize),
        keep: &mut dyn FnMut(Proved),
    ) -> Result<Review, ReviewError> {
        Search::new(&mut self, options, limits, stop, progress, keep).run()?;
        Ok(Review {
            mistakes: mistakes::find(&self),
            cannot_win: (0..self.positions.len())
                .map(|at| self.cannot_win_at(at))
                .collect(),
            standings: self.standings,
        })
    }

    /// Takes in a checked certificate of a position, and follows it as far as the game does.
    pub(crate) fn follow(&mut self, start: usize, proof: &Certificate) {
        let mut cursor = proof.cursor();
        for index in start.. {
            self.learn(index, proof.winner(), cursor.winner_move());
            let is_covered = self.follows(index)
                && match self.line[index].point {
                    Some(point) => cursor.play(point),
                    None => cursor.pass(),
                };
            if !is_covered {
                return;
            }
        }
    }

    /// Whether a position lacks its winner, or his move.
    pub(crate) fn is_open(&self, index: usize) -> bool {
        match self.standings[index] {
            Standing::Unknown => true,
            Standing::Proved { winner, by } => {
                by.is_none() && self.positions[index].turn() == winner
            }
            Standing::Drawn { .. } | Standing::Over(_) => false,
        }
    }

    /// Whether a move leads from this position to a next one, with no stone set up or turn left out.
    pub(crate) fn follows(&self, index: usize) -> bool {
        self.is_plain.get(index) == Some(&true)
    }

    fn puts_stone(&self, index: usize, color: Color) -> bool {
        self.follows(index) && self.line[index].color == color && self.line[index].point.is_some()
    }
}

fn leads_to(before: &Position, play: Move, after: &Position) -> bool {
    let mut reached = before.clone();
    match play.point {
        Some(point) => reached.play(point).is_ok() && reached == *after,
        None => {
            reached.pass();
            reached == *after
        }
    }
}
