//! Takes in another folder's feed, and believes nothing of it.

use std::time::Instant;

use five_game::{Map, Point};
use five_migrations::schema::{self, Entry, Refutation};
use five_proof::{AnyCertificate, Certificate, DrawCertificate, MAX_PASSES, Proved};
use five_protocol::Task;

use super::coordinator::Coordinator;
use super::keeping::Checked;
use crate::checking::{approve_entry, parts_of, recheck_reuse};
use crate::error::Error;
use crate::graph::{Proof, Source};
use crate::queries::Allowance;
use crate::storage::{Stored, no_win_of};
use crate::tasks::{MAX_STONES, canonical};

/// For one certificate, once it is read.
const CERTIFICATE_MEMORY: usize = 4 << 30;
/// The same for one of format 3, once it is unpacked.
const MAX_DRAW_BYTES: usize = 1 << 30;
/// No map between two positions of the graph shifts further.
const MAX_SHIFT: u32 = 1 << 24;
const MAX_REUSES_IN_A_ROW: usize = 8;
const MAX_STEPS: usize = 4096;

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Taken {
    New,
    Known,
    /// It rests on proofs that are other ones here, so its whole certificate is needed.
    Unfounded,
}

fn task_of(record: schema::Task) -> Result<Task, Error> {
    let task = Task::from_record(record).map_err(Error::refused)?;
    let is_sound = task.passes <= MAX_PASSES
        && task.position.outcome().is_none()
        && task.position.stone_count() <= MAX_STONES
        && canonical(&task).0 == task;
    (is_sound.then_some(task))
        .ok_or_else(|| Error::refused("its position is none that a folder keeps"))
}

fn claim_of(entry: &Entry) -> Option<schema::Task> {
    match entry {
        Entry::Piece(piece) => Some(piece.task.clone()),
        Entry::Borrowed { task, .. }
        | Entry::Derived { task, .. }
        | Entry::FarProof { task, .. } => Some(task.clone()),
        _ => None,
    }
}

impl Coordinator {
    /// `whole` is the certificate of an entry that was unfounded. The next commit stores it.
    pub(super) fn take_entry(&self, entry: Entry, whole: Option<Vec<u8>>) -> Result<Taken, Error> {
        if let Entry::Refutation(refutation) = entry {
            return self.take_refutation_entry(&refutation, whole);
        }
        let task = task_of(claim_of(&entry).ok_or_else(|| Error::refused("it is no proof"))?)?;
        let is_known = self.archive().proof_of(&task)?.is_some();
        let read = |bytes: &[u8]| {
            Certificate::from_bytes_within(bytes, CERTIFICATE_MEMORY).map_err(Error::refused)
        };
        let keep = |bytes: &[u8]| {
            self.keep(Checked::for_task(
                task.clone(),
                &read(bytes)?,
                &self.check_options(),
            )?)
        };
        let import = |certificate: AnyCertificate| {
            let before = self.journal.synced();
            self.import(certificate)?;
            Ok(if self.journal.synced() > before && !is_known {
                Taken::New
            } else {
                Taken::Known
            })
        };
        let is_proved = match (entry, whole) {
            (Entry::FarProof { certificate, .. }, _) => {
                return import(AnyCertificate::read(&certificate[..]).map_err(Error::refused)?);
            }
            // Another strategy for a known position may still answer more of those after it.
            (Entry::Piece(piece), _) if is_known && piece.worker.is_none() && task.passes == 0 => {
                return import(read(&piece.certificate)?.into());
            }
            _ if is_known => return Ok(Taken::Known),
            (_, Some(whole)) => keep(&whole).map(|_| true)?,
            (Entry::Piece(piece), _) => keep(&piece.certificate).map(|_| true)?,
            (Entry::Derived { steps, .. }, _) if steps.len() <= MAX_STEPS => {
                self.join(&task, &Vec::<Option<Point>>::from_record(steps)?)?
            }
            (Entry::Borrowed { lender, map, .. }, _) => {
                self.take_reuse(task, task_of(lender)?, Map::from_record(map)?)?
            }
            _ => false,
        };
        Ok(if is_proved {
            Taken::New
        } else {
            Taken::Unfounded
        })
    }

    fn take_refutation_entry(
        &self,
        entry: &Refutation,
        whole: Option<Vec<u8>>,
    ) -> Result<Taken, Error> {
        let (position, attacker) = no_win_of(&entry.claim).map_err(Error::refused)?;
        let (archive, options) = (self.archive(), self.check_options());
        if archive.no_wins.get(&position, attacker).is_some() {
            return Ok(Taken::Known);
        } else if let Some(whole) = whole {
            let whole = DrawCertificate::from_bytes_within(&whole, MAX_DRAW_BYTES);
            for checked in Checked::all_of(
                Proved::Draw(&whole.map_err(Error::refused)?),
                false,
                &options,
            )? {
                self.keep(checked)?;
            }
            let is_stored = archive.no_wins.get(&position, attacker).is_some();
            return (is_stored.then_some(Taken::New))
                .ok_or_else(|| Error::refused("the proof is of another claim"));
        }
        let Some(parts) = parts_of(&archive, entry, u64::MAX)? else {
            return Ok(Taken::Unfounded);
        };
        match approve_entry(entry, &parts, MAX_DRAW_BYTES, &options) {
            Ok(refutation) => self.keep(Checked::NoWin(refutation)).map(|_| Taken::New),
            Err(Error::Refused(_)) if !parts.is_empty() => Ok(Taken::Unfounded),
            Err(error) => Err(error),
        }
    }

    fn take_reuse(&self, task: Task, neighbour: Task, map: Map) -> Result<bool, Error> {
        let (archive, (dx, dy)) = (self.archive(), map.shift());
        let is_near = dx.unsigned_abs().max(dy.unsigned_abs()) <= MAX_SHIFT;
        let Some((id, _)) = archive.proof_of(&neighbour)?.filter(|_| is_near) else {
            return Ok(false);
        };
        // With these bounds, no walk through the proofs can go deeper than the stack.
        let mut lender = Some(id);
        for _ in 0..MAX_REUSES_IN_A_ROW {
            lender = match lender.map(|id| archive.proof(id)).transpose()? {
                Some((
                    _,
                    Proof {
                        source: Source::Reused { neighbour, .. },
                        ..
                    },
                )) => Some(neighbour),
                _ => None,
            };
        }
        if lender.is_some() || neighbour.position.stone_count() < task.position.stone_count() {
            return Ok(false);
        }
        let Ok(proof) = recheck_reuse(&archive, &task, id, map) else {
            return Ok(false);
        };
        self.change_blocking(move |scheduler| {
            scheduler.keep_reused(&task, &neighbour, proof, Instant::now());
            Ok(())
        })?;
        self.publish().map(|()| true)
    }

    /// The certificate of the feed's entry with this mark.
    pub(crate) fn whole_of(
        &self,
        mark: &str,
        allowance: Allowance,
    ) -> Result<Option<Vec<u8>>, Error> {
        let entry = self
            .journal
            .marked(mark)?
            .map(|offset| self.journal.entry(offset));
        let entry = entry.transpose()?;
        if let Some(Entry::Refutation(refutation)) = &entry {
            let (position, attacker) = no_win_of(&refutation.claim)?;
            let whole = self
                .view()
                .draw_within(&position, attacker.into(), allowance)?;
            return Ok(whole.map(|certificate| certificate.to_bytes()));
        }
        let Some(task) = entry.as_ref().and_then(claim_of) else {
            return Ok(None);
        };
        let (task, view) = (Task::from_record(task)?, self.view());
        let node = view.archive.proof_of(&task)?;
        let whole = node.map(|(id, _)| view.certificate_of_node(id, &task, allowance));
        Ok(whole
            .transpose()?
            .flatten()
            .map(|certificate| certificate.to_bytes()))
    }
}
