//! One thread's walk through every game that a certificate allows.
//!
//! Each step proves its position won, and joins into `zone` the extra stones of the loser that could
//! change how the certificate plays from there. Replies outside the pass's zone are thus known to
//! lose to the `*` link, move for move, and every other reply is walked.

use five_game::{Legality, Point, Rule};

use super::grid::{Grid, Threat};
use super::levels::Levels;
use super::memo::Entry;
use super::plane::{Plane, Row};
use super::recent::Recent;
use super::team::Team;
use crate::mirrors::{MAX_SYMMETRIC_STONES, earliest_image};
use crate::{Certificate, Link, Node};

/// No bounded board allows a longer line. The threads' stacks are sized for it.
pub(super) const MAX_DEPTH: usize = 26 * 26;

/// With the bound on each link's shift, this keeps composed maps from overflowing.
const MAX_SHIFT: u32 = 1 << 29;

/// A position expected to take fewer visits is walked again rather than looked up.
const MEMO_THRESHOLD: u32 = 16;
/// One expected to take more is shared with the other threads, and kept for longer.
const SHARING_THRESHOLD: u32 = 2048;

const STEPS_BETWEEN_POLLS: u64 = 1024;

/// Why a walk ends early.
pub(super) enum Halt {
    /// `line` runs backwards from the failure.
    Rejected {
        reason: &'static str,
        line: Vec<Option<Point>>,
    },
    Undecided(&'static str),
    /// Play on the unbounded board has left the grid.
    OutOfRoom,
    /// Another thread is on this reply; the caller comes back to it last.
    Busy,
}

pub(super) type Walk<T = ()> = Result<T, Box<Halt>>;

#[cold]
fn halt<T>(halt: Halt) -> Walk<T> {
    Err(Box::new(halt))
}

#[cold]
fn reject<T>(reason: &'static str, line: &[Option<Point>]) -> Walk<T> {
    halt(Halt::Rejected {
        reason,
        line: line.to_vec(),
    })
}

/// Notes the move that led to a failure.
fn after(step: Option<Point>) -> impl FnOnce(Box<Halt>) -> Box<Halt> {
    move |mut halt| {
        if let Halt::Rejected { line, .. } = &mut *halt {
            line.push(step);
        }
        halt
    }
}

pub(super) struct Walker<'a, R, const N: usize> {
    team: &'a Team<'a, R, N>,
    certificate: &'a Certificate,
    grid: Grid<R, N>,
    recent: Recent<([Plane<R, N>; 2], Link), Levels<R, N>>,
    visits: u64,
    reported_visits: u64,
    /// Whether the reply being walked may be put off if another thread has it.
    can_wait: bool,
}

impl<'a, R: Row, const N: usize> Walker<'a, R, N> {
    pub fn run(team: &'a Team<'a, R, N>) -> Walk<Levels<R, N>> {
        let certificate = team.certificate;
        let Some(grid) = Grid::new(certificate.position(), certificate.winner(), team.frame) else {
            return halt(Halt::OutOfRoom);
        };
        let mut walker = Walker {
            team,
            certificate,
            grid,
            recent: Recent::new(),
            visits: 0,
            reported_visits: 0,
            can_wait: false,
        };
        let root = certificate.root_link().under(team.frame);
        let mut zone = Levels::TOP;
        let walk = if certificate.position().turn() != certificate.winner() {
            walker.loser_moves(root, &mut zone)
        } else if let Some(five) = walker.grid.five_points(certificate.winner()).cells().next() {
            zone.mark(five);
            Ok(())
        } else {
            walker.winner_moves(Some(root), &mut zone)
        };
        team.count(walker.visits - walker.reported_visits);
        walk.map(|()| zone)
    }

    fn node(&self, at: Link) -> &'a Node {
        self.certificate.node(at)
    }

    fn other(&self, at: Link) -> Option<Link> {
        self.node(at).other.map(|link| link.under(at.map))
    }

    #[inline(always)]
    fn listed(&self, at: Link, reply: Point) -> Option<Link> {
        self.certificate.listed(at, reply)
    }

    #[inline(always)]
    fn count_visit(&mut self) -> Walk {
        self.visits += 1;
        if self.visits.is_multiple_of(STEPS_BETWEEN_POLLS) {
            self.team.count(self.visits - self.reported_visits);
            self.reported_visits = self.visits;
            if let Some(reason) = self.team.reason_to_stop() {
                return halt(Halt::Undecided(reason));
            }
        }
        Ok(())
    }

    /// The winner, who cannot make five, follows a link.
    #[inline(always)]
    fn winner_moves(&mut self, mut link: Option<Link>, zone: &mut Levels<R, N>) -> Walk {
        loop {
            let Some(at) = link else {
                return reject("the winner needs a `*` link here, and there is none", &[]);
            };
            let (dx, dy) = at.map.shift();
            if dx.unsigned_abs().max(dy.unsigned_abs()) > MAX_SHIFT {
                return halt(Halt::Undecided(
                    "the shifts along one line add up to too much",
                ));
            }
            let Some(cell) = self.node(at).play.map(|point| at.map.apply(point)) else {
                return reject("the winner's node has `-` for its move", &[]);
            };
            if !self.grid.has_room(cell) && self.grid.is_bounded() {
                return reject("the winner's move is off the board", &[Some(cell)]);
            } else if !self.grid.has_room(cell) {
                return halt(Halt::OutOfRoom);
            } else if self.grid.loser_holds(cell) {
                return reject(
                    "the winner's move is on a stone of the loser",
                    &[Some(cell)],
                );
            } else if !self.grid.winner_holds(cell) {
                return self.winner_plays(cell, at, zone);
            }
            self.count_visit()?;
            link = self.other(at);
        }
    }

    /// The winner plays an empty cell, and the loser then moves `at` a node.
    #[inline(always)]
    fn winner_plays(&mut self, cell: Point, at: Link, zone: &mut Levels<R, N>) -> Walk {
        match self.grid.legality(self.grid.winner, cell) {
            Legality::Legal => {}
            Legality::FalseThree => zone.mark_all(),
            Legality::Forbidden => return reject("the winner's move is forbidden", &[Some(cell)]),
        }
        self.grid.put_winner(cell);
        let walk = self.loser_moves(at, zone);
        self.grid.take_winner(cell);
        zone.mark(cell);
        walk.map_err(after(Some(cell)))
    }

    fn loser_moves(&mut self, at: Link, zone: &mut Levels<R, N>) -> Walk {
        self.count_visit()?;
        if self.grid.stone_count > self.certificate.position().stone_count() + MAX_DEPTH {
            return halt(Halt::Undecided("a line of play is too long"));
        }
        match self.grid.survey() {
            Threat::None => self.recall_or_branch(at, zone),
            Threat::LoserFive(five) => reject("the loser makes five", &[Some(five)]),
            // Every reply but the block loses to the five at once.
            Threat::WinnerFour(five) => {
                zone.join(&self.grid.windows);
                zone.mark(five);
                self.loser_plays(five, at, false, zone)
            }
            Threat::WinnerDoubleFour(first, second) => {
                zone.join(&self.grid.windows);
                zone.mark(first);
                zone.mark(second);
                Ok(())
            }
        }
    }

    /// The loser plays an empty cell, after which the winner has no five. `has_passed` tells that
    /// `zone` includes the lowered zone of the pass.
    fn loser_plays(
        &mut self,
        reply: Point,
        at: Link,
        has_passed: bool,
        zone: &mut Levels<R, N>,
    ) -> Walk {
        if !self.grid.has_room(reply) {
            return halt(Halt::OutOfRoom);
        }
        if self.grid.legality(self.grid.winner.opponent(), reply) == Legality::Forbidden {
            // A stone anywhere might lift the ban.
            zone.mark_all();
            return Ok(());
        }
        self.grid.put_loser(reply);
        let walk = match self.listed(at, reply) {
            Some(link) => self.winner_moves(Some(link), zone),
            None => self.answer_unlisted(at, has_passed, zone),
        };
        self.grid.take_loser(reply);
        walk.map_err(after(Some(reply)))
    }

    #[inline(never)]
    fn answer_unlisted(&mut self, at: Link, has_passed: bool, zone: &mut Levels<R, N>) -> Walk {
        let loser = self.grid.winner.opponent();
        if let Some(threat) = self.grid.five_points(loser).cells().next() {
            if self.grid.game.rule.needs_exact_five(loser) {
                // An extra stone at either end would cancel the threat, and with it the block.
                zone.planes[0] |= self.grid.beyond_losers_five(threat);
            }
            return self.winner_plays(threat, at, zone);
        }
        if !has_passed {
            // With extra stones the reply must still make no four, which would be blocked instead.
            self.grid.survey();
            zone.join(&self.grid.windows);
        }
        self.winner_moves(self.other(at), zone)
    }

    /// The loser moves in the position just surveyed, where neither side has a five to make.
    #[inline(never)]
    fn recall_or_branch(&mut self, at: Link, zone: &mut Levels<R, N>) -> Walk {
        // Each cell on which the loser makes a four about doubles the work.
        let expected_visits = u32::from(self.team.tree_sizes[at.node as usize])
            << self.grid.windows.level_one().len().min(16);
        if expected_visits < MEMO_THRESHOLD {
            zone.join(&self.branch(at)?);
            return Ok(());
        }
        let key = (self.grid.stones(), at);
        if expected_visits < SHARING_THRESHOLD {
            let hash = self.recent.hash(&key);
            if let Some(known) = self.recent.get(hash, &key) {
                zone.join(known);
            } else {
                let found = self.branch(at)?;
                self.recent.put(hash, key, found);
                zone.join(&found);
            }
            return Ok(());
        }
        match self.team.memo.claim(&key, self.can_wait) {
            Entry::Known(known) => zone.join(&known),
            Entry::Busy => return halt(Halt::Busy),
            Entry::Claimed => {
                let start = self.visits;
                let found = self.branch(at)?;
                self.team.memo.settle(key, found, self.visits - start);
                zone.join(&found);
            }
        }
        Ok(())
    }

    /// Walks the pass, and then every reply that it does not answer.
    fn branch(&mut self, at: Link) -> Walk<Levels<R, N>> {
        let pass = self.pass(at)?;
        let mut zone = pass.lowered();
        let mut listed = Plane::EMPTY;
        for &(reply, _) in &self.node(at).replies {
            let cell = at.map.apply(reply);
            if self.grid.has_room(cell) {
                listed.insert(cell);
            } else if !self.grid.is_bounded() {
                return halt(Halt::OutOfRoom);
            }
        }
        let replies = (pass.level_one() | listed) & self.grid.empty_cells();
        if self.grid.is_bounded() && self.grid.stone_count <= MAX_SYMMETRIC_STONES {
            self.walk_replies_by_symmetry(replies, at, &mut zone)?;
        } else {
            self.walk_replies(replies, at, &mut zone)?;
        }
        Ok(zone)
    }

    /// The zone within which a reply may fare otherwise than the pass.
    fn pass(&mut self, at: Link) -> Walk<Levels<R, N>> {
        // Starting from the windows keeps extra stones from making a four, which would be blocked.
        let mut zone = self.grid.windows;
        let (node, rule) = (self.node(at), self.grid.game.rule);
        if node.other.is_none()
            && !node.replies.is_empty()
            && rule == Rule::Freestyle
            && self.grid.is_bounded()
        {
            if self.grid.empty_cells().is_empty() {
                return reject("the board is full", &[]);
            }
            zone.mark_all();
            return Ok(zone);
        }
        self.can_wait = false;
        self.winner_moves(self.other(at), &mut zone)
            .map_err(after(None))?;
        if self.grid.is_bounded() || zone.level(Point::new(0, 0)) > 1 {
            Ok(zone)
        } else if rule == Rule::Renju {
            halt(Halt::Undecided(
                "on the unbounded board, a ban or four passes leave infinitely many replies",
            ))
        } else {
            reject(
                "from here the loser has four moves to spare, enough for a straight four far away",
                &[],
            )
        }
    }

    /// Threads share work here: each first takes the replies that no other is on, then helps with the rest.
    fn walk_replies(&mut self, replies: Plane<R, N>, at: Link, zone: &mut Levels<R, N>) -> Walk {
        let mut put_off = Vec::new();
        for reply in replies.cells() {
            self.can_wait = true;
            match self.loser_plays(reply, at, true, zone) {
                Err(halt) if matches!(*halt, Halt::Busy) => put_off.push(reply),
                walk => walk?,
            }
        }
        put_off.into_iter().try_for_each(|reply| {
            self.can_wait = false;
            self.loser_plays(reply, at, true, zone)
        })
    }

    /// Leaves out the unlisted replies that mirror an earlier cell, and the listed ones whose links
    /// are mirror images of links that are known to win.
    #[cold]
    fn walk_replies_by_symmetry(
        &mut self,
        replies: Plane<R, N>,
        at: Link,
        zone: &mut Levels<R, N>,
    ) -> Walk {
        let position = self.grid.position();
        let symmetries = position.symmetries();
        let is_omitted = |&reply: &Point| {
            self.listed(at, reply).is_none() && earliest_image(&symmetries, reply).0 < reply
        };
        let is_copy = |&reply: &Point| {
            let Some(link) = self.listed(at, reply) else {
                return false;
            };
            symmetries.iter().any(|&symmetry| {
                let image = symmetry.apply(reply);
                let known = match replies.contains(image) {
                    true => self.listed(at, image).filter(|_| image < reply),
                    false => self.other(at),
                };
                known == Some(link.under(symmetry))
            })
        };
        let omitted: Plane<R, N> = replies.cells().filter(is_omitted).collect();
        let copies: Plane<R, N> = replies.cells().filter(is_copy).collect();
        self.walk_replies(replies & !omitted & !copies, at, zone)?;
        if zone.omits_mirrors {
            // The cells left out further down are the right ones in one orientation only.
            self.walk_replies(copies, at, zone)?;
        } else if !copies.is_empty() {
            zone.join_images(&symmetries, self.grid.empty_cells());
        }
        if !omitted.is_empty() {
            // A stone anywhere might break the symmetry.
            zone.mark_all();
            zone.omits_mirrors = true;
        }
        if zone.omits_mirrors {
            self.team
                .note_omission(position, at, replies.cells().collect());
        }
        Ok(())
    }
}
