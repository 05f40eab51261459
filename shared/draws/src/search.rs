//! The search for one position's claims, with cell sets of the size that it needs.

use std::time::Instant;

use five_game::{Color, Colors, Outcome, Point, Position};
use five_proof::{Answer, DrawCertificate};

use crate::blocker::{Blocker, Symmetry};
use crate::board::{Board, COLORS, Layout};
use crate::defence::{Defence, Known, Unheld};
use crate::split::{self, Part, Split};
use crate::windows;

/// Of the memory: the blocker's table, and the known positions of each claim. The plans get a third, since
/// they are copied at the end.
const TABLE_DIVISOR: usize = 6;
const KNOWN_DIVISOR: usize = 16;
const PLANS_DIVISOR: usize = 3;
const KNOWN_BYTES: usize = 64;
const MAX_OPEN_CELLS: usize = 100;

/// [`Search`] for any number of cells.
pub trait AnySearch: Send {
    /// Goes on for so many nodes.
    fn search(&mut self, attacker: Color, nodes: u64, deadline: Option<Instant>);

    /// From now on the real game is not searched.
    fn keep_to_blockades(&mut self);

    fn split(&mut self, attacker: Color, parts: &[(Point, Part)]) -> Split;

    /// While it may yet be proved, [`windows::weight`].
    fn weight(&self, attacker: Color) -> Option<f32>;

    fn is_proved(&self, attacker: Color) -> bool;

    fn is_full(&self) -> bool;

    fn nodes(&self) -> u64;

    /// Of those of these claims that are proved.
    fn certificate(&self, colors: Colors) -> Option<DrawCertificate>;
}

struct Claim {
    weight: f32,
    depth: usize,
    known: Known,
    state: Result<Answer, Unheld>,
}

struct Search<const N: usize> {
    position: Position,
    board: Board<N>,
    blocker: Blocker<N>,
    symmetries: Vec<Symmetry>,
    claims: [Claim; 2],
    bytes: usize,
    only_blocks: bool,
}

/// `None` if the game is won or has far too much room: over 256 cells that can still be part of a five.
pub fn search_of(position: &Position, bytes: usize) -> Option<Box<dyn AnySearch>> {
    let (cells, stones) = (
        usize::from(position.game().board.size()?).pow(2),
        position.stone_count(),
    );
    // This spares most positions the listing of their windows.
    let is_wide_open = cells - stones > MAX_OPEN_CELLS && stones < cells / 4;
    if is_wide_open || position.outcome().and_then(Outcome::winner).is_some() {
        return None;
    }
    let layout = Layout::of(position)?;
    Some(match layout.cells.len() {
        ..=64 => Box::new(Search::<1>::new(position, layout, bytes)),
        65..=128 => Box::new(Search::<2>::new(position, layout, bytes)),
        129..=256 => Box::new(Search::<4>::new(position, layout, bytes)),
        _ => return None,
    })
}

impl<const N: usize> Search<N> {
    fn new(position: &Position, layout: Layout, bytes: usize) -> Self {
        let (symmetries, board) = (layout.symmetries(position), Board::new(layout));
        Search {
            position: position.clone(),
            blocker: Blocker::new(board.layout.cells.clone(), bytes / TABLE_DIVISOR),
            claims: COLORS.map(|color| Claim {
                weight: windows::weight(board.open_windows(color)),
                depth: 0,
                known: Known::default(),
                state: Err(Unheld::OutOfNodes),
            }),
            board,
            symmetries,
            bytes,
            only_blocks: false,
        }
    }
}

impl<const N: usize> AnySearch for Search<N> {
    fn search(&mut self, attacker: Color, nodes: u64, deadline: Option<Instant>) {
        let claim = &mut self.claims[attacker as usize];
        if claim.known.len() * KNOWN_BYTES > self.bytes / KNOWN_DIVISOR {
            claim.known.clear();
        }
        self.blocker.max_nodes = self.blocker.nodes + nodes;
        self.blocker.deadline = deadline;
        let mut defence = Defence {
            board: &mut self.board,
            blocker: &mut self.blocker,
            symmetries: &Vec::from_iter(&self.symmetries),
            known: &mut claim.known,
            attacker,
        };
        if self.only_blocks {
            let found = defence.by_blocking_alone(self.position.turn());
            claim.state = found.and_then(|answer| answer.ok_or(Unheld::Lost));
            return;
        }
        loop {
            claim.state = defence.claim(self.position.turn(), claim.depth);
            if claim.state != Err(Unheld::TooShallow) {
                return;
            }
            claim.depth += 1;
        }
    }

    fn keep_to_blockades(&mut self) {
        self.only_blocks = true;
    }

    fn split(&mut self, attacker: Color, parts: &[(Point, Part)]) -> Split {
        let tools = (&self.board, &mut self.blocker, &self.symmetries[..]);
        split::split(&self.position, attacker, parts, tools)
    }

    fn weight(&self, attacker: Color) -> Option<f32> {
        let claim = &self.claims[attacker as usize];
        (claim.state == Err(Unheld::OutOfNodes) && !self.is_full()).then_some(claim.weight)
    }

    fn is_proved(&self, attacker: Color) -> bool {
        self.claims[attacker as usize].state.is_ok()
    }

    fn is_full(&self) -> bool {
        let plans = &self.blocker.plans;
        // The check keeps a bit for each cell and each of its up to four windows.
        let size = usize::from(self.position.game().board.size().unwrap_or(0));
        let check_bytes = plans.len() * (size * size * 5 / 8 + 16);
        check_bytes.max(plans.memory() * PLANS_DIVISOR) > self.bytes
    }

    fn nodes(&self) -> u64 {
        self.blocker.nodes
    }

    fn certificate(&self, colors: Colors) -> Option<DrawCertificate> {
        let mut roots = COLORS.map(|color| {
            self.claims[color as usize]
                .state
                .ok()
                .filter(|_| colors.has(color))
        });
        let mut links = Vec::from_iter(roots.iter_mut().flatten().map(|root| &mut root.then));
        let nodes = (!links.is_empty()).then(|| self.blocker.plans.reached_from(&mut links))?;
        Some(DrawCertificate::new(self.position.clone(), roots, nodes).expect("it is well formed"))
    }
}
