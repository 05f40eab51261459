//! What a checked proof that a colour cannot win does to the scheduler.

use std::time::Instant;

use five_migrations::schema::{Entry, NO_WIN, Refutation};
use five_protocol::{Defence, WorkerId};

use super::findings::OpenReport;
use super::state::Scheduler;
use crate::error::Error;
use crate::graph::PieceId;
use crate::storage::{list_no_win, no_win_of};
use crate::volunteers::Offence;

impl Scheduler {
    /// Tells whether its claim was new.
    pub fn keep_refutation(
        &mut self,
        mut refutation: Refutation,
        now: Instant,
    ) -> Result<bool, Error> {
        let (position, attacker) = no_win_of(&refutation.claim)?;
        if self.no_wins.get(&position, attacker).is_some() {
            return Ok(false);
        }
        let certificate = std::mem::take(&mut refutation.certificate);
        let piece = self.journal.append(&Entry::Refutation(Refutation {
            certificate,
            ..refutation.clone()
        }));
        self.note_refutation(piece, &refutation, now).map(|()| true)
    }

    /// For one that the journal has.
    pub fn note_refutation(
        &mut self,
        piece: PieceId,
        refutation: &Refutation,
        now: Instant,
    ) -> Result<(), Error> {
        let Some(index) = list_no_win(&self.no_wins, &refutation.claim, piece)? else {
            return Ok(());
        };
        self.changes.put(NO_WIN, index, &(&refutation.claim, piece));
        if let Some((worker, visits)) = refutation.worker
            && let Some(account) = self.accounts.change(WorkerId(worker))
        {
            account.record.proofs += 1;
            account.record.visits = account.record.visits.saturating_add(visits);
        }
        self.note_no_win(&no_win_of(&refutation.claim)?.0, now);
        Ok(())
    }

    /// Ends a report of a refutation with the checker's word: the proof and its visits, or the fault.
    pub fn conclude_refutation(
        &mut self,
        open_report: &mut OpenReport,
        checked: Result<(Refutation, u64), (Offence, String)>,
        now: Instant,
    ) -> Result<(), Error> {
        self.ensure_epoch(open_report.epoch)?;
        let defence = (open_report.probe.as_ref()).and_then(|(probe, _)| probe.defence);
        let checked = checked.and_then(|found| {
            match defence == Some(Defence::Blockade) && found.0.promise.is_none() {
                true => Err((Offence::Nonsense, "the proof is no blockade".to_owned())),
                false => Ok(found),
            }
        });
        match checked {
            Ok((refutation, visits)) => {
                let worker = Some((open_report.worker.0, visits));
                if !self.keep_refutation(
                    Refutation {
                        worker,
                        ..refutation
                    },
                    now,
                )? {
                    open_report.receipt.known += 1;
                    return Ok(());
                }
                (open_report.target.into_iter()).for_each(|id| self.targets.book_proof(id));
                open_report.receipt.accepted += 1;
                self.totals.counts.accepted += 1;
            }
            Err((offence, reason)) => {
                open_report.refuse(reason);
                self.totals.counts.refused += 1;
                self.punish(open_report.worker, offence);
                self.settle(now);
            }
        }
        Ok(())
    }

    /// For a worker who has said that there is no refutation where another has found one.
    pub fn contradict(&mut self, worker: WorkerId, now: Instant) {
        self.punish(worker, Offence::Contradicted);
        self.settle(now);
    }
}
