//! Keeps the proofs that come from no target's job, and the verdicts that follow from them.

use std::sync::Arc;
use std::time::Instant;

use five_game::{Color, Point, Position};
use five_migrations::schema::Refutation;
use five_proof::{Certificate, CheckOptions, Demand, Proved};
use five_protocol::Task;

use super::coordinator::Coordinator;
use crate::approved::Approved;
use crate::checking::{approve, approve_no_win, reason};
use crate::error::Error;
use crate::queries::Answer;
use crate::tasks::{advanced, canonical, goal};

/// A claim that the checker has accepted.
pub enum Checked {
    /// For a canonical task.
    Win(Task, Approved),
    NoWin(Refutation),
}

impl Checked {
    /// Each claim of a certificate. A win that `is_after_pass` is the proof after the loser's pass,
    /// whose zone settles his other moves.
    pub fn all_of(
        proved: Proved,
        is_after_pass: bool,
        options: &CheckOptions,
    ) -> Result<Vec<Checked>, Error> {
        let certificate = match proved {
            Proved::Win(certificate) => certificate,
            Proved::Draw(draw) => {
                let checked = |color| match approve_no_win(draw, color, options) {
                    Ok((refutation, _)) => Ok(Checked::NoWin(refutation)),
                    Err(cause) => Err(Error::Refused(reason(cause))),
                };
                return draw.cannot_win().iter().map(checked).collect();
            }
        };
        let (position, winner) = (certificate.position(), certificate.winner());
        let passed = || advanced(&goal(&position.passed(), winner), None);
        let task = is_after_pass.then(passed).flatten();
        let (task, _) = canonical(&task.unwrap_or_else(|| goal(position, winner)));
        Ok(vec![Checked::for_task(task, certificate, options)?])
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Checked::Win(_, approved) => &approved.bytes,
            Checked::NoWin(refutation) => &refutation.certificate,
        }
    }

    pub fn for_task(
        task: Task,
        certificate: &Certificate,
        options: &CheckOptions,
    ) -> Result<Checked, Error> {
        let approved = approve(&task, certificate, options)?;
        Ok(Checked::Win(task, approved))
    }
}

impl Coordinator {
    /// For checks on one thread, which end when the coordinator does.
    pub(crate) fn check_options(&self) -> CheckOptions {
        CheckOptions {
            memory_mb: self.settings.checker_mb(),
            stop: Some(Arc::clone(&self.health.is_closing)),
            ..CheckOptions::default()
        }
    }

    /// Queries see it at once, and the next commit stores it. Tells whether its claim lacked a proof.
    pub(crate) fn keep(&self, checked: Checked) -> Result<bool, Error> {
        self.ensure_ready()?;
        let is_new = self.change_blocking(move |scheduler| match checked {
            Checked::Win(task, approved) => Ok(scheduler.keep(&task, approved, Instant::now())),
            Checked::NoWin(refutation) => scheduler.keep_refutation(refutation, Instant::now()),
        })?;
        self.announce_change();
        self.publish().map(|()| is_new)
    }

    /// The same for a stranger's. Where the disk has no room for it, a win stays in memory for a while.
    pub(crate) fn keep_for_visitor(&self, checked: Checked) -> Result<(), Error> {
        let bytes = checked.bytes().len();
        if self.ensure_room_for_visitors().is_err() {
            if let Checked::Win(_, approved) = &checked {
                let certificate = Certificate::from_bytes(&approved.bytes);
                self.unstored.add(certificate.map_err(Error::damaged)?);
            }
        } else if self.keep(checked)? {
            self.public_budget.charge(&self.archive(), bytes);
        }
        Ok(())
    }

    pub(crate) fn ensure_room_for_visitors(&self) -> Result<(), Error> {
        self.ensure_ready_for_jobs()?;
        self.public_budget.ensure_room()
    }

    /// Proves a task by the proved children after `steps`, if they are enough. Tells whether it is proved.
    pub(crate) fn join(&self, task: &Task, steps: &[Option<Point>]) -> Result<bool, Error> {
        self.ensure_ready()?;
        let (task, map) = canonical(task);
        let steps = Vec::from_iter(steps.iter().map(|step| step.map(|cell| map.apply(cell))));
        let joined = task.clone();
        self.change_blocking(move |scheduler| {
            scheduler.join(&joined, &steps, Instant::now());
            Ok(())
        })?;
        self.publish()?;
        Ok(self.archive().proof_of(&task)?.is_some())
    }

    /// Gives an open position the verdict that follows from those of its moves, and tells whether there
    /// is one. `stored` is told the bytes of each certificate that this takes.
    pub(crate) fn join_moves(
        &self,
        position: &Position,
        answer: &Answer,
        stored: &dyn Fn(usize),
    ) -> Result<bool, Error> {
        let mover = position.turn();
        let won_for = |cell: &Point| answer.children.get(cell).and_then(|child| child.winner);
        for &cell in (answer.children.keys()).filter(|&cell| won_for(cell) == Some(mover)) {
            if self.join(&goal(position, mover), &[Some(cell)])? {
                return Ok(true);
            }
        }
        let is_lost = |cell: &Point| won_for(cell) == Some(mover.opponent());
        if !(position.legal_moves()).is_some_and(|moves| moves.iter().all(is_lost)) {
            return Ok(false);
        }
        let (task, _) = canonical(&goal(position, mover.opponent()));
        let has_four = |color| !position.five_points(color).is_empty();
        let pass =
            advanced(&task, None).filter(|_| !has_four(Color::Black) && !has_four(Color::White));
        let pass = pass
            .map(|pass| self.archive().proof_of(&pass))
            .transpose()?
            .flatten();
        let mut steps = Vec::from_iter(pass.as_ref().map(|_| None));
        let Some(demand) = Demand::of(&task.position, pass.map(|(_, proof)| proof.zone)) else {
            return Ok(false);
        };
        for &reply in demand.replies() {
            self.keep_covered(&task, reply, stored)?;
            steps.push(Some(reply));
        }
        Ok(!steps.is_empty() && self.join(&task, &steps)?)
    }

    /// A reply inside the pass's zone may be lost only since its mirror image lies outside. It gets a node too.
    fn keep_covered(&self, task: &Task, reply: Point, stored: &dyn Fn(usize)) -> Result<(), Error> {
        let (view, after) = (self.view(), advanced(task, Some(reply)));
        if let Some((after, _)) = after.as_ref().map(canonical)
            && view.archive.proof_of(&after)?.is_none()
            && let Some(certificate) = view.covered(&task.position, reply)?
        {
            let checked = Checked::for_task(after, &certificate, &self.check_options())?;
            stored(checked.bytes().len());
            self.keep(checked)?;
        }
        Ok(())
    }

    /// The same within the strangers' budget.
    pub(crate) fn join_moves_for_visitor(
        &self,
        position: &Position,
        answer: &Answer,
    ) -> Result<bool, Error> {
        let charge = |bytes| self.public_budget.charge(&self.archive(), bytes);
        let is_joined = self.ensure_room_for_visitors().is_ok()
            && self.join_moves(position, answer, &charge)?;
        if is_joined {
            charge(0);
        }
        Ok(is_joined)
    }
}
