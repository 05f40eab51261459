//! Minimax with alpha-beta pruning to a fixed depth, over a table of patterns' scores.

mod board;
mod pattern;
mod table;

use std::cmp::Reverse;

use five_game::{Color, Point, Position};

use self::board::Board;
pub use self::pattern::Pattern;
pub use self::table::{ScoreTable, TableError};
use crate::limits::Meter;
use crate::{Level, Line};

/// A five at the root. Each ply before it takes one off.
const WIN: i32 = Line::PROVED - 1;
const INFINITE: i32 = Line::PROVED;
const MAX_PLIES: usize = 4;
const NODES_BETWEEN_LOOKS_AT_THE_CLOCK: u64 = 2048;

/// How a level below full strength plays.
pub struct Style {
    table: ScoreTable,
    plies: u32,
    /// Each move's score is off by up to so much.
    noise: i32,
    /// The share of its moves on which it does not look at the enemy's patterns.
    blindness: f32,
}

impl Style {
    /// `None` for full strength.
    pub fn of(level: Level, table: Option<ScoreTable>) -> Option<Style> {
        let (own_table, plies, noise, blindness) = match level {
            Level::Beginner => (ScoreTable::CLASSIC, 1, 700, 0.35),
            Level::Easy => (ScoreTable::CLASSIC, 2, 400, 0.0),
            Level::Classic => (ScoreTable::CLASSIC, 4, 0, 0.0),
            Level::Tuned => (ScoreTable::TUNED, 4, 0, 0.0),
            Level::Full => return None,
        };
        Some(Style {
            table: table.unwrap_or(own_table),
            plies,
            noise,
            blindness,
        })
    }

    /// The best `lines` of `moves`, and the plies that the limits allowed.
    pub fn rate(
        &self,
        position: &Position,
        moves: &[Point],
        lines: usize,
        random: &mut fastrand::Rng,
        meter: &Meter,
    ) -> (Vec<Line>, u32) {
        let mut table = self.table;
        if random.f32() < self.blindness {
            for pattern in Pattern::ALL.into_iter().filter(|&p| p != Pattern::Five) {
                table.set(pattern, [table.get(pattern)[0], 0]);
            }
        }
        let mut search = Search::new(position, &table, meter);
        let near: Vec<Point> = search.board.near_cells().collect();
        let (mut chosen, far): (Vec<Point>, _) = moves.iter().partition(|cell| near.contains(cell));
        random.shuffle(&mut chosen);
        chosen.extend(far.iter().take(lines.saturating_sub(chosen.len())));
        let noise = |point| (point, random.i32(-self.noise..=self.noise), 0);
        let mut roots: Vec<(Point, i32, i32)> = chosen.into_iter().map(noise).collect();

        // The shallower searches order the moves, and stand in if the time runs out.
        let (mut reached, plies) = (0, self.plies.min(meter.limits.depth.unwrap_or(u32::MAX)));
        for depth in 1..=plies.max(1) {
            let Some(rated) = search.rate(&roots, depth, lines) else {
                break;
            };
            (roots, reached) = (rated, depth);
        }
        meter.count(search.uncounted);
        let best = roots.into_iter().take(lines);
        let lines = best.map(|(point, _, score)| Line::estimate(point, score));
        (lines.collect(), reached)
    }
}

struct Search<'a> {
    board: Board,
    engine: Color,
    /// The table's five caps every sum.
    range: (i32, i32),
    /// For each ply, the move that last refuted a line.
    killers: [Option<Point>; MAX_PLIES],
    meter: &'a Meter<'a>,
    uncounted: u64,
    is_late: bool,
}

impl<'a> Search<'a> {
    fn new(position: &Position, table: &ScoreTable, meter: &'a Meter) -> Search<'a> {
        let [own, enemy] = table.get(Pattern::Five);
        Search {
            board: Board::new(position, table),
            engine: position.turn(),
            range: (-enemy, own),
            killers: [None; MAX_PLIES],
            meter,
            uncounted: 0,
            is_late: false,
        }
    }

    /// Each root is a move, its noise and its score. Scores below the best `lines` are only bounds.
    fn rate(
        &mut self,
        roots: &[(Point, i32, i32)],
        depth: u32,
        lines: usize,
    ) -> Option<Vec<(Point, i32, i32)>> {
        let mut rated: Vec<(Point, i32, i32)> = Vec::with_capacity(roots.len());
        for &(point, noise, _) in roots {
            let to_beat = rated.get(lines - 1).map_or(-INFINITE, |root| root.2);
            let alpha = to_beat - noise.max(0);
            let mut score = self.play(self.engine, point, depth, 0, alpha, INFINITE);
            if score.abs() < Line::DECISIVE {
                score += noise;
            }
            let place = rated.partition_point(|root| root.2 >= score);
            rated.insert(place, (point, noise, score));
        }
        (!self.is_late).then_some(rated)
    }

    fn view(&self, mover: Color, score: i32) -> i32 {
        let score = score.clamp(self.range.0, self.range.1);
        if mover == self.engine { score } else { -score }
    }

    /// The score of a legal move for its player, with `depth` plies to go.
    fn play(
        &mut self,
        mover: Color,
        cell: Point,
        depth: u32,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        self.uncounted += 1;
        let tally = self.board.tally_after(mover, cell);
        if tally.fives > 0 {
            return WIN - ply as i32;
        }
        if tally.fours[mover.opponent() as usize] > 0 {
            return -(WIN - ply as i32 - 1);
        }
        if depth == 1 {
            return self.view(mover, tally.score());
        }
        self.board.toggle(mover, cell);
        let score = -self.best(mover.opponent(), depth - 1, ply + 1, -beta, -alpha);
        self.board.toggle(mover, cell);
        score
    }

    fn best(&mut self, mover: Color, depth: u32, ply: usize, alpha: i32, beta: i32) -> i32 {
        if self.uncounted >= NODES_BETWEEN_LOOKS_AT_THE_CLOCK {
            self.meter.count(std::mem::take(&mut self.uncounted));
            self.is_late = self.meter.is_spent();
        }
        if self.is_late {
            return 0;
        }
        let mut cells: Vec<Point> = self.board.near_cells().collect();
        if depth > 1 {
            cells.sort_by_cached_key(|&cell| {
                let score = self.board.tally_after(mover, cell).score();
                Reverse(self.view(mover, score))
            });
        }
        if let Some(at) = cells
            .iter()
            .position(|&cell| Some(cell) == self.killers[ply])
        {
            cells[..=at].rotate_right(1);
        }
        let mut best = -INFINITE;
        for cell in cells {
            // The last ply is cheaper to score than to judge, and few of its moves are the best.
            if depth > 1 && self.board.is_forbidden(mover, cell) {
                continue;
            }
            let score = self.play(mover, cell, depth, ply, alpha.max(best), beta);
            if score > best && (depth > 1 || !self.board.is_forbidden(mover, cell)) {
                best = score;
                if best >= beta {
                    self.killers[ply] = Some(cell);
                    break;
                }
            }
        }
        if best == -INFINITE { 0 } else { best }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use five_game::{Game, Outcome, Rule};

    use super::*;
    use crate::{Limits, Request};

    /// No pruning, and each position is judged by the rules and scored afresh.
    fn minimax(position: &Position, engine: Color, depth: u32, ply: i32) -> i32 {
        let moves = Request::best(1, Limits::default()).moves(position).unwrap();
        let near: Vec<Point> = Board::new(position, &ScoreTable::CLASSIC)
            .near_cells()
            .collect();
        let score = |cell: &Point| {
            let mut next = position.clone();
            next.play(*cell).unwrap();
            if next.outcome() == Some(Outcome::Won(position.turn())) {
                WIN - ply
            } else if !next.five_points(next.turn()).is_empty() {
                -(WIN - ply - 1)
            } else if depth > 1 {
                -minimax(&next, engine, depth - 1, ply + 1)
            } else {
                if next.turn() != engine {
                    next.pass();
                }
                let sum = Board::new(&next, &ScoreTable::CLASSIC).tally.score();
                sum.clamp(-15_000, 15_000) * if position.turn() == engine { 1 } else { -1 }
            }
        };
        let near = moves.iter().filter(|cell| near.contains(cell));
        near.map(score).max().unwrap()
    }

    #[test]
    fn pruning_changes_no_score() {
        let (mut random, stop) = (fastrand::Rng::with_seed(1), AtomicBool::new(false));
        for rule in [Rule::Freestyle, Rule::Standard, Rule::Renju].repeat(3) {
            let board = five_game::Board::bounded(6).unwrap();
            let mut position = Position::empty(Game { rule, board });
            let request = Request::best(1, Limits::default());
            while position.stone_count() < 17 + rule as usize % 2 {
                let mut next = position.clone();
                let moves = request.moves(&position).unwrap();
                next.play(random.choice(moves).unwrap()).unwrap();
                if next.outcome().is_none() {
                    position = next;
                }
            }
            let limits = Limits {
                depth: Some(3),
                ..Limits::default()
            };
            let (meter, moves) = (Meter::start(limits, &stop), request.moves(&position));
            let style = Style::of(Level::Classic, None).unwrap();
            let (lines, _) = style.rate(&position, &moves.unwrap(), 1, &mut random, &meter);
            assert_eq!(lines[0].score, minimax(&position, position.turn(), 3, 0));
        }
    }
}
