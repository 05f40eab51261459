//! Brings a loaded scheduler up to the end of the journal. From an empty store this rebuilds the graph.

use std::time::{Duration, Instant};

use five_game::{Map, Point, Position};
use five_migrations::journal::HEADER_BYTES;
use five_migrations::schema::{self, Entry};
use five_protocol::{Task, WorkerId};
use tracing::{info, warn};

use crate::checking::{parts_of, recheck_far, recheck_no_win, recheck_piece, recheck_reuse};
use crate::error::Error;
use crate::estimates::UNSEEN_ESTIMATE;
use crate::graph::{FarProof, NodeId, Proof};
use crate::scheduler::Scheduler;
use crate::storage::{Archive, Stored};

const PROGRESS_PERIOD: Duration = Duration::from_secs(5);
const MAX_UNSAVED_NODES: usize = 50_000;
/// The visits of a proof that one ant finds, on average.
const VISITS_PER_ANT: u64 = 60;

/// The store holds the journal up to `applied`. Proofs before `recheck_until` go through the checker.
pub fn replay(
    scheduler: &mut Scheduler,
    archive: &Archive,
    applied: u64,
    recheck_until: u64,
) -> Result<(), Error> {
    let end = archive.journal.sync()?;
    // Without a store nothing tells which proofs an earlier audit has thrown out.
    let is_rebuild = applied == HEADER_BYTES as u64;
    let mut replay = Replay {
        scheduler,
        archive,
        recheck_until: if is_rebuild { end } else { recheck_until },
    };
    let mut shown = Instant::now();
    let damage = archive.journal.read_from(applied, |frame, entry| {
        let at = frame.start;
        match replay.apply(at, entry) {
            Err(Error::Refused(cause)) => {
                warn!("left out the journal's entry at byte {at}: {cause}")
            }
            applied => applied?,
        }
        // The journal has them.
        replay.scheduler.colony_mut().newly_proved.clear();
        let is_due = shown.elapsed() > PROGRESS_PERIOD;
        if is_due {
            info!("read {} of the journal's {end} bytes", frame.end);
            shown = Instant::now();
        }
        if is_due || replay.scheduler.colony().unsaved() > MAX_UNSAVED_NODES {
            replay.publish(frame.end);
            archive.write()?;
            if replay.scheduler.is_crowded() {
                replay.scheduler.collect(Instant::now());
            }
        }
        Ok(())
    })?;
    for bytes in damage {
        warn!("left out the journal's damaged bytes {bytes:?}");
    }
    // Only now, so that each verdict has rested on the same children as at first.
    replay.scheduler.settle(Instant::now());
    while replay.fetch_missing()? {
        replay.scheduler.settle(Instant::now());
    }
    archive.publish(scheduler.take_changes());
    archive.write()
}

struct Replay<'a> {
    scheduler: &'a mut Scheduler,
    archive: &'a Archive,
    recheck_until: u64,
}

impl Replay<'_> {
    fn publish(&mut self, applied: u64) {
        (self.archive).publish(self.scheduler.take_changes_at(applied, self.recheck_until));
    }

    /// Tells whether there were any.
    fn fetch_missing(&mut self) -> Result<bool, Error> {
        let proofs = self.archive.proofs(&self.scheduler.missing())?;
        let has_any = !proofs.is_empty();
        self.scheduler.take_back(proofs);
        Ok(has_any)
    }

    fn apply(&mut self, offset: u64, entry: Entry) -> Result<(), Error> {
        let (scheduler, rechecks) = (&mut *self.scheduler, offset < self.recheck_until);
        match entry {
            Entry::Target { position, moves } => {
                scheduler.note_target(&Position::from_record(position)?, moves);
            }
            Entry::Terms { position, terms } => {
                let (id, _) = scheduler.note_target(&Position::from_record(position)?, None);
                scheduler.note_terms(id, terms);
            }
            Entry::Worker {
                id,
                token_hash,
                name,
            } => scheduler.accounts().enrol(WorkerId(id), token_hash, name),
            Entry::Bar { worker, is_barred } => scheduler.note_bar(WorkerId(worker), is_barred),
            Entry::Order { id, order } => scheduler.note_order(id, Stored::from_record(order)?),
            Entry::Piece(piece) => self.apply_piece(offset, piece, rechecks)?,
            Entry::FarProof {
                task,
                play,
                certificate,
            } => {
                let proof = FarProof::from_record((task, play, offset))?;
                if rechecks {
                    recheck_far(&proof, &certificate)?;
                }
                scheduler.note_far_proof(proof);
            }
            Entry::Borrowed {
                task,
                lender,
                map,
                findings,
            } => {
                let (node, lender) = (self.node_of(task)?, self.node_of(lender)?);
                if !self.scheduler.colony().is_proved(lender) {
                    return Err(unfounded());
                }
                let proof = if rechecks {
                    self.publish(offset);
                    let task = self.scheduler.colony().node(node).task();
                    recheck_reuse(self.archive, task, lender, Map::from_record(map)?)?
                } else {
                    let source = schema::Source::Borrowed { lender, map };
                    Proof::from_record(schema::Proof { source, findings })?
                };
                self.prove_if_open(node, proof);
            }
            Entry::Campaign { .. } | Entry::CampaignTerms { .. } => {
                scheduler.note_campaign(offset, &entry)
            }
            Entry::Refutation(refutation) => {
                if rechecks {
                    recheck_no_win(self.archive, offset, &refutation, &Default::default())?;
                }
                parts_of(self.archive, &refutation, offset)?.ok_or_else(unfounded)?;
                scheduler.note_refutation(offset, &refutation, Instant::now())?
            }
            Entry::Derived { task, steps } => self.apply_derived(task, Vec::from_record(steps)?)?,
        }
        Ok(())
    }

    fn apply_derived(
        &mut self,
        task: schema::Task,
        steps: Vec<Option<Point>>,
    ) -> Result<(), Error> {
        let node = self.node_of(task)?;
        let colony = self.scheduler.colony_mut();
        let link = |step| Some(colony.link(node, step, UNSEEN_ESTIMATE)?.edge());
        let edges: Option<Vec<_>> = steps.into_iter().map(link).collect();
        self.fetch_missing()?;
        let proof = edges.and_then(|edges| self.scheduler.colony().graph().justify(node, &edges));
        self.prove_if_open(node, proof.ok_or_else(unfounded)?);
        Ok(())
    }

    fn apply_piece(
        &mut self,
        offset: u64,
        piece: schema::Piece,
        rechecks: bool,
    ) -> Result<(), Error> {
        let node = self.node_of(piece.task)?;
        let proof = if rechecks {
            let task = self.scheduler.colony().node(node).task();
            recheck_piece(task, offset, piece.certificate)?
        } else {
            let source = schema::Source::Piece {
                piece: offset,
                size: piece.size,
                map: piece.map,
            };
            let findings = piece.findings;
            Proof::from_record(schema::Proof { source, findings })?
        };
        if let Some((top, steps)) = piece.line {
            let mut id = self.node_of(top)?;
            let colony = self.scheduler.colony_mut();
            for step in Vec::<Option<Point>>::from_record(steps)? {
                // The work that is kept should draw more.
                colony[id].add_ants(proof.visits / VISITS_PER_ANT);
                colony.mark_changed(id);
                let Some(edge) = colony.link(id, step, UNSEEN_ESTIMATE) else {
                    break;
                };
                id = edge.child;
            }
        }
        (self.scheduler).note_piece(node, proof, piece.worker.map(WorkerId));
        Ok(())
    }

    fn node_of(&mut self, task: schema::Task) -> Result<NodeId, Error> {
        let colony = self.scheduler.colony_mut();
        Ok(colony
            .find_or_add(&Task::from_record(task)?, UNSEEN_ESTIMATE)
            .0)
    }

    fn prove_if_open(&mut self, node: NodeId, proof: Proof) {
        if !self.scheduler.colony().is_proved(node) {
            self.scheduler.colony_mut().prove(node, proof);
        }
    }
}

fn unfounded() -> Error {
    Error::refused("it rests on a proof that is missing")
}
