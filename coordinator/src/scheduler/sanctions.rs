//! What a worker's registration, offences and bar do to the journal and the graph.

use five_migrations::schema::Entry;
use five_protocol::WorkerId;

use super::state::Scheduler;
use crate::error::Error;
use crate::estimates::{MIN_SHARE, UNSEEN_ESTIMATE, UNSEEN_PASS_SHARE};
use crate::volunteers::{Offence, Sanction, ensure_showable};

impl Scheduler {
    pub fn register(&mut self, token_hash: [u8; 32], name: String) -> Result<WorkerId, Error> {
        ensure_showable(&name)?;
        let id = self.accounts.next_id();
        self.accounts.enrol(WorkerId(id), token_hash, name.clone());
        self.journal.append(&Entry::Worker {
            id,
            token_hash,
            name,
        });
        Ok(WorkerId(id))
    }

    pub(super) fn punish(&mut self, worker: WorkerId, offence: Offence) {
        if !self.settings.trusts_hints {
            let sanction = self.accounts.punish(worker, offence);
            self.impose(worker, sanction);
        }
    }

    pub(super) fn impose(&mut self, worker: WorkerId, sanction: Sanction) {
        match sanction {
            Sanction::None => {}
            Sanction::DropHints => self.drop_hints(worker),
            Sanction::Bar => drop(self.bar(worker, true)),
        }
    }

    /// Bars a worker or pardons it, and tells whether there is such. It has to be settled afterwards.
    pub fn bar(&mut self, worker: WorkerId, is_barred: bool) -> bool {
        let is_known = self.accounts.get(worker).is_some();
        if is_known {
            self.journal.append(&Entry::Bar {
                worker: worker.0,
                is_barred,
            });
            self.note_bar(worker, is_barred);
        }
        is_known
    }

    /// For one that the journal has.
    pub fn note_bar(&mut self, worker: WorkerId, is_barred: bool) {
        let Some(account) = self.accounts.change(worker) else {
            return;
        };
        account.record.is_barred = is_barred;
        if !is_barred {
            (account.record.strikes, account.silences) = (0.0, 0.0);
            return;
        }
        if let Some(job) = account.job.take() {
            self.probes.end(job);
            self.leases.end(&mut self.colony, job);
        }
        self.drop_hints(worker);
    }

    /// Makes all that a worker has touched look new, so that it is handed out again. Proofs stay, and
    /// so does what others have found below.
    fn drop_hints(&mut self, worker: WorkerId) {
        let colony = &mut self.colony;
        let touched = colony.written_by(worker);
        for &id in &touched {
            for edge in colony.node(id).edges().to_vec() {
                if !colony.is_proved(edge.child) && colony[edge.child].author == Some(worker) {
                    colony.unlink(id, edge.child);
                }
            }
        }
        for id in touched {
            let below = colony.choices(id).map(|edge| colony[edge.child].ants);
            let ants = below.fold(0, u64::saturating_add);
            colony.set_author(id, None);
            colony.set_shares(id, |step, _| step.map_or(UNSEEN_PASS_SHARE, |_| MIN_SHARE));
            let node = &mut colony[id];
            (node.estimate, node.ants, node.trail) = (UNSEEN_ESTIMATE, ants, ants as f32);
            (node.is_listed, node.is_resumable, node.is_vetted) = (false, false, false);
        }
    }
}
