//! All that a coordinator holds in memory, and the changes to it that the journal records.

use std::sync::Arc;
use std::time::Instant;

use five_game::{Color, Position};
use five_migrations::schema::{self, Entry};
use five_protocol::{Task, WorkerId};

use crate::Settings;
use crate::checking::Approved;
use crate::far_proofs::FarProofs;
use crate::graph::{Graph, NodeId, PieceId, Proof, Source};
use crate::history::History;
use crate::schedule::{Doubts, Leases, Rivalries};
use crate::steering::Steering;
use crate::storage::{Journal, Stored};
use crate::targets::Targets;
use crate::totals::Totals;
use crate::trust::Accounts;

/// An imported certificate for a node that had a proof already.
#[derive(Clone, Copy)]
pub struct Alternative {
    pub node: NodeId,
    pub piece: PieceId,
}

pub struct State {
    pub settings: Settings,
    pub journal: Arc<Journal>,
    /// Differs after each load, which may give the nodes other ids.
    pub epoch: u64,
    pub graph: Graph,
    pub targets: Targets,
    pub alternatives: Vec<Alternative>,
    pub far_proofs: FarProofs,
    /// How many of the alternatives the store has.
    pub saved_alternatives: usize,
    pub steering: Steering,
    pub history: History,
    pub accounts: Accounts,
    pub leases: Leases,
    pub doubts: Doubts,
    pub rivalries: Rivalries,
    pub last_vetting: Option<Instant>,
    /// Proofs that wait for the checker or are in it.
    pub backlog: usize,
    pub totals: Totals,
    pub rng: fastrand::Rng,
}

pub fn goal(position: &Position, winner: Color) -> Task {
    Task {
        position: position.clone(),
        winner,
        passes: 0,
    }
}

impl State {
    /// Keeps a checked certificate of a node. `worker` is `None` for an import.
    pub fn add_piece(
        &mut self,
        node: NodeId,
        approved: Approved,
        worker: Option<WorkerId>,
    ) -> PieceId {
        let (top, steps) = self.graph.line_to(node);
        let piece = self.journal.append(&Entry::Piece(schema::Piece {
            task: self.graph[node].task.to_record(),
            line: Some((self.graph[top].task.to_record(), steps.to_record())),
            worker: worker.map(|worker| worker.0),
            size: approved.size,
            map: approved.map.to_record(),
            findings: approved.proof(0).to_record().findings,
            certificate: approved.bytes.clone(),
        }));
        self.note_piece(node, approved.proof(piece), worker);
        piece
    }

    /// Like [`State::add_piece`], for one that the journal has.
    pub fn note_piece(&mut self, node: NodeId, proof: Proof, worker: Option<WorkerId>) {
        if !self.graph.is_proved(node) {
            if let Some(account) = worker.and_then(|worker| self.accounts.change(worker)) {
                account.record.proofs += 1;
                account.record.visits = account.record.visits.saturating_add(proof.visits);
            }
            self.graph.prove(node, proof);
        } else if let (None, Some(piece)) = (worker, proof.source.piece()) {
            // Another strategy still answers positions that the first does not.
            self.alternatives.push(Alternative { node, piece });
        }
    }

    /// Carries changes up the graph, records the verdicts that follow, and recalls the jobs that they
    /// make needless. Every change to the graph ends with this.
    pub fn settle(&mut self, now: Instant) {
        self.graph.refresh();
        let mut has_jobs_below = false;
        for id in std::mem::take(&mut self.graph.newly_proved) {
            if let Some(entry) = self.entry_of_verdict(id) {
                self.journal.append(&entry);
            }
            has_jobs_below |= self.graph[id].traffic > 0
                || self
                    .targets
                    .with_parts()
                    .any(|target| target.goals.contains(&id));
        }
        if has_jobs_below {
            let decided = self
                .targets
                .with_parts()
                .filter(|target| self.is_decided(target));
            let goals: Vec<NodeId> = decided.flat_map(|target| target.goals).collect();
            self.leases.recall_needless(&self.graph, &goals, now);
        }
        self.graph.pages.trim();
    }

    /// `None` for a piece, whose entry came first.
    fn entry_of_verdict(&self, id: NodeId) -> Option<Entry> {
        let node = &self.graph[id];
        let (task, proof) = (node.task.to_record(), node.proof.as_ref()?);
        match proof.source {
            Source::Piece { .. } => None,
            Source::Borrowed { lender, map } => Some(Entry::Borrowed {
                task,
                lender: self.graph[lender].task.to_record(),
                map: map.to_record(),
                findings: proof.to_record().findings,
            }),
            Source::Children(ref edges) => Some(Entry::Derived {
                task,
                steps: edges.iter().map(|edge| edge.step.to_record()).collect(),
            }),
        }
    }
}
