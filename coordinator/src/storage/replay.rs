//! Brings a loaded state up to the end of the journal. From an empty store this rebuilds the graph.

use std::sync::Arc;
use std::time::{Duration, Instant};

use five_game::{Map, Point, Position};
use five_migrations::journal::HEADER_BYTES;
use five_migrations::schema::{self, Entry};
use five_protocol::{Task, WorkerId};
use tracing::{info, warn};

use super::{Stored, checkpoint};
use crate::Error;
use crate::checking::{recheck_far, recheck_loan, recheck_piece};
use crate::far_proofs::FarProof;
use crate::graph::{NodeId, Proof};
use crate::schedule::policy::{UNSEEN_ESTIMATE, VISITS_AN_ANT};
use crate::state::State;
use crate::stitch::Pattern;

const PROGRESS_PERIOD: Duration = Duration::from_secs(5);
const MOST_UNSAVED_PAGES: usize = 10_000;

impl State {
    pub fn replay(&mut self) -> Result<(), Error> {
        let (journal, last) = (
            Arc::clone(&self.journal),
            checkpoint::last(&self.graph.pages.store)?,
        );
        let end = journal.end();
        // Without a store nothing tells which proofs an earlier audit has thrown out.
        let is_rebuild = last.applied == HEADER_BYTES as u64;
        let recheck_until = if is_rebuild { end } else { last.recheck_until };
        let mut shown = Instant::now();
        let damage = journal.read_from(last.applied, |frame, entry| {
            match self.apply(frame.start, entry, frame.start < recheck_until) {
                Err(Error::Refused(cause)) => {
                    warn!(
                        "left out the journal's entry at byte {}: {cause}",
                        frame.start
                    )
                }
                applied => applied?,
            }
            // The journal has them.
            self.graph.newly_proved.clear();
            let is_due = shown.elapsed() > PROGRESS_PERIOD;
            if is_due {
                info!("read {} of the journal's {end} bytes", frame.end);
                shown = Instant::now();
            }
            if is_due || self.graph.pages.unsaved() > MOST_UNSAVED_PAGES {
                self.save(frame.end, recheck_until)?;
            }
            Ok(())
        })?;
        for bytes in damage {
            warn!("left out the journal's damaged bytes {bytes:?}");
        }
        // Only now, so that each verdict has rested on the same children as at first.
        self.settle(Instant::now());
        self.save(journal.end(), 0)
    }

    fn apply(&mut self, offset: u64, entry: Entry, rechecks: bool) -> Result<(), Error> {
        match entry {
            Entry::Target { position, moves } => {
                self.note_target(&Position::from_record(position)?, moves);
            }
            Entry::Terms { position, terms } => {
                let (id, _) = self.note_target(&Position::from_record(position)?, None);
                self.note_terms(id, terms);
            }
            Entry::Worker {
                id,
                token_hash,
                name,
            } => self.accounts.enrol(WorkerId(id), token_hash, name),
            Entry::Bar { worker, is_barred } => self.note_bar(WorkerId(worker), is_barred),
            Entry::Order { id, order } => self.note_order(id, Stored::from_record(order)?),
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
                self.far_proofs.add(proof);
            }
            Entry::Borrowed {
                task,
                lender,
                map,
                findings,
            } => {
                let (node, lender) = (self.node_of(task)?, self.node_of(lender)?);
                let pattern = Pattern::of(&self.graph, lender).ok_or_else(unfounded)?;
                let proof = if rechecks {
                    let (task, map) = (&self.graph[node].task, Map::from_record(map)?);
                    recheck_loan(&self.journal, task, pattern, lender, map)?
                } else {
                    let source = schema::Source::Borrowed { lender, map };
                    Proof::from_record(schema::Proof { source, findings })?
                };
                self.prove_if_open(node, proof);
            }
            Entry::Derived { task, steps } => {
                let node = self.node_of(task)?;
                let steps = Vec::<Option<Point>>::from_record(steps)?.into_iter();
                let edges = steps.map(|step| self.graph.link(node, step, UNSEEN_ESTIMATE));
                let proof = edges
                    .collect::<Option<_>>()
                    .and_then(|edges| self.graph.justify(node, edges));
                self.prove_if_open(node, proof.ok_or_else(unfounded)?);
            }
        }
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
            recheck_piece(&self.graph[node].task, offset, piece.certificate)?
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
            for step in Vec::<Option<Point>>::from_record(steps)? {
                // The work that is kept should draw more.
                self.graph[id].add_ants(proof.visits / VISITS_AN_ANT);
                self.graph.mark_changed(id);
                let Some(edge) = self.graph.link(id, step, UNSEEN_ESTIMATE) else {
                    break;
                };
                id = edge.child;
            }
        }
        self.note_piece(node, proof, piece.worker.map(WorkerId));
        Ok(())
    }

    fn node_of(&mut self, task: schema::Task) -> Result<NodeId, Error> {
        let task = Task::from_record(task)?;
        Ok(self.graph.find_or_add(&task, UNSEEN_ESTIMATE).0)
    }

    fn prove_if_open(&mut self, node: NodeId, proof: Proof) {
        if !self.graph.is_proved(node) {
            self.graph.prove(node, proof);
        }
    }
}

fn unfounded() -> Error {
    Error::refused("it rests on a proof that is missing")
}
