//! Which search a free thread takes up next, and for how long.

use five_game::Position;

use crate::colony::GIVEN_UP;
use crate::options::{By, Options, Part};
use crate::tactics::scope::Scope;
use crate::task::Task;

/// Turns are short, since at a win those of the other goals are wasted. Fewer ants than these
/// would misjudge a side's cost.
const MIN_TURN: u64 = 50;
/// A turn adds one part in so many to its goal's ants.
const TURN_DIVISOR: u64 = 64;
/// Years of ants, and yet the turns of all threads add up in 64 bits.
const ENDLESS_TURN: u64 = 1 << 44;
/// The side whose win looks costlier gets one ant in at most this many.
const MIN_SHARE: f32 = 100.0;
/// The search for a win by threats gets a head start, then twice the mover's other ants, and in the
/// long run a small share.
const FORCING_HEAD_START: u64 = 200;
const EARLY_FORCING_RATIO: u64 = 2;
/// It also gets a part of the opponent's ants: a mover who looks lost may yet be faster.
const EARLY_DEFENDING_DIVISOR: u64 = 4;
pub const EARLY_FORCING_ANTS: u64 = 24_000;
const LATE_FORCING_DIVISOR: u64 = 32;
const MIN_STONES_TO_FORCE: usize = 4;

/// The ants' search for one side's win of one kind.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    pub task: &'a Task,
    pub scope: Scope,
}

#[derive(Clone, Copy)]
pub struct Turn {
    /// An index into the goals.
    pub goal: usize,
    pub ants: u64,
}

const OWN: usize = 0;
const OTHER: usize = 1;
/// The mover's win by threats. Its ants are cheap, and try the moves that the evaluator doubts,
/// such as the keys of composed problems.
const FORCING: usize = 2;

/// Shares the ants among both sides' wins and the mover's win by threats. Threads that work on
/// different goals cannot repeat each other's work.
pub struct Shares {
    /// A goal that is not sought counts as given up.
    costs: [f32; 3],
    /// With the turns that are under way.
    spent: [u64; 3],
    /// Whether there is one goal, so that a turn need never end.
    is_single: bool,
    /// No turn starts once so many ants are spent.
    pub pause_at: u64,
}

/// Where a search for either side's win has stopped.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Bookmark {
    /// The logarithms of the ants that the mover's win and his opponent's are thought to need: 0 at
    /// first, and infinite for one that is not sought.
    pub costs: [f32; 2],
    forces: bool,
    spent: [u64; 3],
}

impl Bookmark {
    /// The search by threats gets its head start anew.
    pub fn new(costs: [f32; 2]) -> Bookmark {
        let (forces, spent) = (true, [0; 3]);
        Bookmark {
            costs,
            forces,
            spent,
        }
    }

    /// `side` is 0 for the mover.
    pub fn give_up(&mut self, side: usize) {
        self.costs[side] = GIVEN_UP;
        self.forces &= side != OWN;
    }
}

impl Shares {
    /// Gives all threads to the first goal.
    pub fn single() -> Shares {
        Shares {
            costs: [0.0, GIVEN_UP, GIVEN_UP],
            spent: [0; 3],
            is_single: true,
            pause_at: u64::MAX,
        }
    }

    /// `own` is the task of the side to move.
    pub fn of_sides<'a>(
        own: &'a Task,
        other: &'a Task,
        options: &Options,
    ) -> (Shares, [Goal<'a>; 3]) {
        let by = options.by;
        let forces = by == By::Any && options.uses(Part::ThreatSpace) && may_force(&own.position);
        let [has_own, has_other] = [own, other].map(|task| options.seeks(task.winner));
        let shares = Shares {
            costs: [has_own && by != By::Fours, has_other, has_own && forces]
                .map(|is_on| if is_on { 0.0 } else { GIVEN_UP }),
            is_single: false,
            ..Shares::single()
        };
        let goals = [(own, by), (other, by), (own, By::Threats)].map(|(task, by)| Goal {
            task,
            scope: Scope::new(by),
        });
        (shares, goals)
    }

    /// What remains of the first goal.
    pub fn first_cost(&self) -> f32 {
        self.costs[OWN]
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark {
            costs: [self.costs[OWN], self.costs[OTHER]],
            forces: self.costs[FORCING] != GIVEN_UP,
            spent: self.spent,
        }
    }

    pub fn resume(&mut self, bookmark: &Bookmark) {
        ([self.costs[OWN], self.costs[OTHER]], self.spent) = (bookmark.costs, bookmark.spent);
        if !bookmark.forces {
            self.costs[FORCING] = GIVEN_UP;
        }
    }

    /// With its least ants. The side that looks cheaper to prove gets most turns.
    fn most_due(&self) -> Option<(usize, u64)> {
        let [own, other, forcing] = self.spent;
        let lead = (self.costs[OTHER] - self.costs[OWN])
            .exp()
            .clamp(1.0 / MIN_SHARE, MIN_SHARE);
        let early = own * EARLY_FORCING_RATIO + other / EARLY_DEFENDING_DIVISOR;
        let forcing_due =
            (FORCING_HEAD_START + early).min(EARLY_FORCING_ANTS + own / LATE_FORCING_DIVISOR);
        let [has_own, has_other, has_forcing] = self.costs.map(|cost| cost != GIVEN_UP);
        if has_forcing && (!has_own || forcing < forcing_due) {
            Some((FORCING, MIN_TURN / 2))
        } else if has_other && (!has_own || own as f32 > other as f32 * lead) {
            Some((OTHER, MIN_TURN))
        } else {
            has_own.then_some((OWN, MIN_TURN))
        }
    }

    pub fn has_turn(&self) -> bool {
        self.most_due().is_some() && self.spent.iter().sum::<u64>() < self.pause_at
    }

    /// `None` sends the thread home.
    pub fn next_turn(&mut self) -> Option<Turn> {
        let (goal, least) = self.most_due().filter(|_| self.has_turn())?;
        let ants = match self.is_single {
            true => ENDLESS_TURN,
            false => least.max(self.spent[goal] / TURN_DIVISOR),
        };
        self.spent[goal] += ants;
        Some(Turn { goal, ants })
    }

    /// With the ants that were really sent, and the cost that remains.
    pub fn end_turn(&mut self, Turn { goal, ants }: Turn, sent: u64, cost: f32) {
        self.spent[goal] = self.spent[goal] - ants + sent;
        self.costs[goal] = cost;
    }
}

pub fn may_force(position: &Position) -> bool {
    position.stones(position.turn()).len() >= MIN_STONES_TO_FORCE
}
