//! Which move is searched next, for how long, and with which hints.

use five_draws::Claims;
use five_game::{Color, Colors, Outcome, Point, Position};
use five_proof::{Certificate, Zone};
use five_search::{Task, Unsolved};

use crate::marks::{Mark, MoveMap};

/// The ants of a move's first turn.
const FIRST_ANTS: u64 = 50;
/// Each later turn adds this share to those that it has had.
const GROWTH: f32 = 0.7;
/// A move that looks nearly proved gets up to so many times the ants of one that looks hopeless.
const MAX_FAVOUR: f32 = 30.0;
/// The pass gets the ants of one open move in so many, since its proof may close them all.
const MOVES_PER_PASS: f32 = 2.0;
/// A thread leaves a move to the one whose tables know it, until it is this far behind.
const OWNERS_LEAD: f32 = 2.0;
/// Replaying a larger proof in vain costs more than a search.
const MAX_HINT_NODES: usize = 25_000;

/// The search after one step.
struct Item {
    /// `None` for the pass.
    step: Option<Point>,
    position: Position,
    ants: u64,
    /// As a [`five_search::Bookmark`] has them.
    costs: [f32; 2],
    thread: Option<usize>,
    is_running: bool,
    /// Proved, or with no move left to try.
    is_over: bool,
    /// Made in its first turn, if a draw is in reach.
    claims: Option<Claims>,
    /// How many of the proofs had been found at its last turn.
    proofs_seen: usize,
}

pub struct Queue {
    pub map: MoveMap,
    items: Vec<Item>,
    /// The smaller proofs of moves, in the order in which they were found.
    proofs: Vec<(Point, Certificate)>,
}

pub struct Turn {
    item: usize,
    /// That of the side to move after the step, and the other.
    pub tasks: [Task; 2],
    pub costs: [f32; 2],
    pub ants: u64,
    pub claims: Option<Claims>,
    /// Whether its claims have yet to be made.
    pub is_first: bool,
    pub cannot_win: Colors,
}

impl Item {
    fn new(step: Option<Point>, position: Position) -> Item {
        Item {
            step,
            is_over: position.outcome().is_some(),
            position,
            ants: 0,
            // A win of the side that has passed marks nothing.
            costs: [0.0, step.map_or(f32::INFINITY, |_| 0.0)],
            claims: None,
            thread: None,
            is_running: false,
            proofs_seen: 0,
        }
    }

    /// The lowest goes first.
    fn rank(&self, thread: usize, open_moves: usize) -> f32 {
        let spent = (self.ants + FIRST_ANTS) as f32;
        let left = self.costs[0].min(self.costs[1]).exp();
        let mut rank = spent * (1.0 + left / spent).sqrt().min(MAX_FAVOUR);
        if self.step.is_none() {
            rank /= (open_moves as f32 / MOVES_PER_PASS).max(1.0);
        }
        match self.thread.is_some_and(|owner| owner != thread) {
            true => rank * OWNERS_LEAD,
            false => rank,
        }
    }
}

impl Queue {
    pub fn new(map: MoveMap) -> Queue {
        let position = map.position();
        let moves = position.distinct(position.legal_moves().unwrap_or_default());
        let after = |cell| Some(Item::new(Some(cell), position.after(cell)?));
        let pass = Item::new(None, position.passed());
        Queue {
            items: [pass]
                .into_iter()
                .chain(moves.into_iter().filter_map(after))
                .collect(),
            proofs: Vec::new(),
            map,
        }
    }

    fn is_wanted(&self, item: &Item) -> bool {
        let is_open = |cell| self.map.is_open(cell);
        !item.is_over && item.step.map_or(!self.map.is_pass_lost, is_open)
    }

    fn open_moves(&self) -> usize {
        let moves = self.items.iter().filter(|item| item.step.is_some());
        moves.filter(|item| self.is_wanted(item)).count()
    }

    pub fn has_work(&self) -> bool {
        self.open_moves() > 0
    }

    pub fn clear(&mut self) {
        self.items.iter_mut().for_each(|item| item.is_over = true);
    }

    /// `None` while other threads have all that is left.
    pub fn next_turn(&mut self, thread: usize) -> Option<Turn> {
        let open_moves = self.open_moves();
        let free = (self.items.iter().enumerate())
            .filter(|(_, item)| !item.is_running && self.is_wanted(item));
        let ranked = free.map(|(index, item)| (item.rank(thread, open_moves), index));
        let (_, index) = ranked.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let item = &self.items[index];
        let mover = item.position.turn();
        let mut turn = Turn {
            item: index,
            tasks: [mover, mover.opponent()].map(|winner| self.task(item, winner)),
            costs: item.costs,
            ants: FIRST_ANTS.max((item.ants as f32 * GROWTH) as u64),
            claims: None,
            is_first: item.step.is_some() && item.thread.is_none(),
            cannot_win: (item.step).map_or(Colors::NONE, |cell| self.map.cannot_win(cell)),
        };
        let item = &mut self.items[index];
        turn.claims = item.claims.take();
        (item.is_running, item.thread) = (true, Some(thread));
        item.proofs_seen = self.proofs.len();
        Some(turn)
    }

    /// Its hints are the nearest and the smallest of the proofs that are new to it.
    fn task(&self, item: &Item, winner: Color) -> Task {
        let mut task = Task::new(item.position.clone(), winner);
        let Some(cell) = item.step else {
            task.passes = 1;
            return task;
        };
        let new = self.proofs[item.proofs_seen..].iter();
        let new = new.filter(|(_, proof)| proof.winner() == winner);
        let gap = |to: &Point| (cell.x - to.x).pow(2) + (cell.y - to.y).pow(2);
        let nearest = new.clone().min_by_key(|(step, _)| gap(step));
        let smallest = new.min_by_key(|(_, proof)| proof.nodes().len());
        let mut hints = Vec::from_iter(nearest.into_iter().chain(smallest));
        hints.dedup_by_key(|(step, _)| *step);
        task.hint_proofs = hints.into_iter().map(|(_, proof)| proof.clone()).collect();
        task
    }

    /// Ends a turn without a win. `reason` is that of the search for one. Returns the step that it is for.
    pub fn put_back(&mut self, turn: Turn, reason: Option<Unsolved>) -> Option<Point> {
        let item = &mut self.items[turn.item];
        (item.is_running, item.costs) = (false, turn.costs);
        item.ants += turn.ants;
        item.claims = turn.claims.filter(Claims::has_work);
        item.is_over |= item.claims.is_none()
            && matches!(reason, Some(Unsolved::NoMoves | Unsolved::Unsupported(_)));
        item.step
    }

    /// Ends a turn with a checked certificate and its zone, and returns the step that it is for.
    pub fn prove(&mut self, turn: Turn, certificate: &Certificate, zone: &Zone) -> Option<Point> {
        let item = &mut self.items[turn.item];
        (item.is_running, item.is_over) = (false, true);
        let (winner, answer) = (certificate.winner(), certificate.cursor().winner_move());
        match item.step {
            Some(cell) => {
                let outcome = Outcome::Won(winner);
                self.map.mark(cell, Mark { outcome, answer });
                if certificate.nodes().len() <= MAX_HINT_NODES {
                    self.proofs.push((cell, certificate.clone()));
                }
            }
            None if winner == item.position.turn() => self.map.cover(zone, answer),
            None => {}
        }
        item.step
    }
}
