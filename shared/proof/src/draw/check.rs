//! Plays a certificate's replies out by the rules, as far as its blockades.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;

use five_game::{Color, Outcome, Point, Position, Rule, Square, may_become_forbidden};

use super::blockades::{Blockades, Promise};
use super::{Answer, COLORS, DrawCertificate, cell_of, point_of};
use crate::{CheckError, CheckOptions};

const NODES_PER_VISIT: u32 = 16;
/// For a remembered position, beside its stones.
const POSITION_BYTES: usize = 128;

struct Walk<'a> {
    certificate: &'a DrawCertificate,
    options: &'a CheckOptions,
    blockades: Blockades,
    size: u8,
    attacker: Color,
    line: Vec<Option<Point>>,
    held: HashSet<(u32, Position)>,
    max_held: usize,
    visits: u64,
}

impl DrawCertificate {
    /// Checks all its claims, on one thread, and returns its visits.
    pub fn check(&self, options: &CheckOptions) -> Result<u64, CheckError> {
        Ok(self.walk(&[], options)?.0)
    }

    /// The same where its first nodes stand in for `parts`: **blockades on this board that have passed the
    /// checker.** It also returns, for each claim, the promise of the blockade that is all of it.
    pub fn check_given(
        &self,
        parts: &[Promise],
        options: &CheckOptions,
    ) -> Result<(u64, [Option<Promise>; 2]), CheckError> {
        let (visits, blockades) = self.walk(parts, options)?;
        let promise = |root: Option<Answer>| {
            let id = root?.then;
            (self.nodes.is_blockade(id)).then(|| blockades.promise_of(id))
        };
        Ok((visits, self.roots.map(promise)))
    }

    pub(super) fn walk(
        &self,
        parts: &[Promise],
        options: &CheckOptions,
    ) -> Result<(u64, Blockades), CheckError> {
        let size = self.size();
        let blockades = Blockades::new(self.position.game().board, size);
        let needed = self.nodes.len().saturating_mul(blockades.bytes_per_node());
        let spare = (options
            .memory_mb
            .saturating_mul(1 << 20)
            .checked_sub(needed))
        .ok_or_else(|| {
            CheckError::Undecided(format!(
                "the check needs {} MB of memory",
                (needed >> 20) + 1
            ))
        })?;
        let mut walk = Walk {
            certificate: self,
            options,
            blockades,
            size,
            attacker: Color::Black,
            line: Vec::new(),
            held: HashSet::new(),
            max_held: spare / (POSITION_BYTES + usize::from(size).pow(2) * size_of::<Point>()),
            visits: 0,
        };
        for (id, node) in (0..).zip(self.nodes.iter()) {
            if id % NODES_PER_VISIT == 0 {
                walk.visit()?;
            }
            let taken = match parts.get(id as usize) {
                Some(promise) => walk.blockades.assume(&node, promise),
                None => walk.blockades.push(&node),
            };
            taken.map_err(|cause| walk.reject(format!("node {id} {cause}")))?;
        }
        if parts.len() > self.nodes.len() {
            return Err(walk.reject("it has more parts than nodes".to_owned()));
        }
        for (attacker, root) in COLORS.into_iter().zip(self.roots) {
            walk.attacker = attacker;
            walk.held.clear();
            match root {
                Some(root) if self.position.turn() == attacker => {
                    walk.attack(self.position.clone(), root.then)?
                }
                Some(root) => walk.defend(self.position.clone(), Some(root))?,
                None => {}
            }
        }
        Ok((walk.visits, walk.blockades))
    }
}

fn legal_moves(position: &Position) -> Vec<Point> {
    position.legal_moves().expect("the board has a size")
}

impl Walk<'_> {
    fn reject(&self, reason: String) -> CheckError {
        let line = self.line.clone();
        CheckError::Rejected { reason, line }
    }

    fn visit(&mut self) -> Result<(), CheckError> {
        self.visits += 1;
        (self.options.progress.iter()).for_each(|count| _ = count.fetch_add(1, Relaxed));
        let reason = self.options.reason_to_stop(self.visits);
        reason.map_or(Ok(()), |reason| Err(CheckError::Undecided(reason.into())))
    }

    fn is_over(&self, position: &Position) -> Result<bool, CheckError> {
        match position.outcome() {
            Some(Outcome::Won(winner)) if winner == self.attacker => {
                Err(self.reject(format!("{winner} wins")))
            }
            outcome => Ok(outcome.is_some()),
        }
    }

    /// The defender is to move.
    fn defend(&mut self, mut position: Position, answer: Option<Answer>) -> Result<(), CheckError> {
        self.visit()?;
        let defender = position.turn();
        let makes_five = || {
            answer.is_none_or(|it| it.play.is_none()) && !position.five_points(defender).is_empty()
        };
        if self.is_over(&position)? || makes_five() {
            return Ok(());
        }
        let Answer { play, then } =
            answer.ok_or_else(|| self.reject(format!("{defender} has no answer")))?;
        let play = play.map(|cell| point_of(cell, self.size));
        match play {
            Some(point) => {
                (position.play(point)).map_err(|cause| self.reject(cause.to_string()))?
            }
            // A blockade can take a move to spare.
            None if self.certificate.nodes.is_blockade(then)
                || legal_moves(&position).is_empty() =>
            {
                position.pass()
            }
            None => {
                return Err(self.reject(format!("{defender} has a legal move, and may not pass")));
            }
        }
        self.line.push(play);
        self.attack(position, then)?;
        self.line.pop();
        Ok(())
    }

    /// The attacker is to move.
    fn attack(&mut self, position: Position, id: u32) -> Result<(), CheckError> {
        let key = (id, position);
        let position = &key.1;
        if self.is_over(position)? || self.held.contains(&key) {
            return Ok(());
        }
        let Some(replies) = self.certificate.nodes.replies(id) else {
            return self.fits(position, id);
        };
        // Two passes running are a draw.
        let pass = (!legal_moves(&position.passed()).is_empty()).then_some(None);
        for reply in legal_moves(position).into_iter().map(Some).chain(pass) {
            let after = match reply {
                Some(point) => position.after(point).expect("it is legal"),
                None => position.passed(),
            };
            let is_for_it =
                |listed: Option<_>| listed.map(|cell| point_of(cell, self.size)) == reply;
            let answer = replies.iter().find(|(listed, _)| is_for_it(*listed));
            self.line.push(reply);
            self.defend(after, answer.map(|&(_, answer)| answer))?;
            self.line.pop();
        }
        if self.held.len() >= self.max_held {
            self.held.clear();
        }
        self.held.insert(key);
        Ok(())
    }

    /// Whether a blockade keeps the attacker from every five in this position.
    fn fits(&self, position: &Position, id: u32) -> Result<(), CheckError> {
        let (attacker, defender, rule) = (
            self.attacker,
            self.attacker.opponent(),
            position.game().rule,
        );
        let carries =
            |point| cell_of(point, self.size).is_some_and(|it| self.blockades.carries(id, it));
        let misfit = |cause: String| Err(self.reject(format!("the blockade {id} {cause}")));
        if let Some(stone) = position.stones(attacker).iter().find(|&&it| carries(it)) {
            return misfit(format!("needs {stone}, which {attacker} has"));
        }
        for (index, window) in self.blockades.windows.iter().enumerate() {
            let points @ [first, second, .., last] = window.map(|cell| point_of(cell, self.size));
            let (dx, dy) = (second.x - first.x, second.y - first.y);
            let ends = [
                Point::new(first.x - dx, first.y - dy),
                Point::new(last.x + dx, last.y + dy),
            ];
            let any_of =
                |color, points: &[Point]| points.iter().any(|&it| position.at(it) == Some(color));
            let is_stopped = self.blockades.blocks(id, index)
                || any_of(defender, &points)
                || rule.needs_exact_five(attacker) && any_of(attacker, &ends);
            if !is_stopped {
                return misfit(format!("lets {attacker} make five from {first} to {last}"));
            }
        }
        if (rule, defender) != (Rule::Renju, Color::Black) {
            return Ok(());
        }
        // Black spends his spare moves in the carrier too, so he gets no other cell while it matters.
        let board = position.game().board;
        let at_most = |point| match position.at(point) {
            Some(Color::Black) => Square::Black,
            None if carries(point) => Square::Black,
            None if board.contains(point) => Square::Empty,
            _ => Square::Blocked,
        };
        let mut cells = board.cells().into_iter().flatten();
        match cells.find(|&it| {
            position.at(it).is_none() && carries(it) && may_become_forbidden(&at_most, it)
        }) {
            Some(point) => misfit(format!("needs {point}, which may become forbidden")),
            None => Ok(()),
        }
    }
}
