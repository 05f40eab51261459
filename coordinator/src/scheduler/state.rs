//! All that the scheduler holds, and the changes to its graph that the journal records.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use five_game::Point;
use five_migrations::schema::{self, CAMPAIGN, CAMPAIGN_TERMS, Entry};
use five_protocol::{Task, WorkerId};

use super::history::History;
use super::leases::Leases;
use super::probes::Probes;
use super::rivalry::Rivalries;
use super::second_opinions::SecondOpinions;
use super::steering::Steering;
use super::targets::Targets;
use super::totals::Totals;
use crate::approved::Approved;
use crate::error::Error;
use crate::estimates::collection::Room;
use crate::estimates::{Colony, UNSEEN_ESTIMATE, refresh};
use crate::graph::{FarProof, FarProofs, NoWins, NodeId, PieceId, Proof, Source};
use crate::settings::Settings;
use crate::storage::{Appender, Changes, Stored};
use crate::tasks::advanced;
use crate::volunteers::Accounts;

pub struct Scheduler {
    pub(super) settings: Settings,
    pub(super) journal: Appender,
    /// Differs after each load, which may give the nodes other ids.
    pub(super) epoch: u64,
    pub(super) colony: Colony,
    pub(super) room: Room,
    pub(super) last_collection: Collection,
    pub(super) far_proofs: FarProofs,
    pub(super) no_wins: Arc<NoWins>,
    /// Those for the store that no part keeps track of.
    pub(super) changes: Changes,
    pub(super) targets: Targets,
    pub(super) steering: Steering,
    pub(super) accounts: Accounts,
    pub(super) leases: Leases,
    pub(super) probes: Probes,
    pub(super) second_opinions: SecondOpinions,
    pub(super) rivalries: Rivalries,
    /// The nodes whose moves wait for the coordinator's own evaluator.
    pub(super) unvetted: BTreeSet<NodeId>,
    pub(super) last_vetting: Option<Instant>,
    /// Proofs that wait for the checker or are in it.
    pub(super) backlog: usize,
    pub(super) history: History,
    pub(super) totals: Totals,
    pub(super) rng: fastrand::Rng,
}

pub(super) struct Collection {
    /// When the next may come for a target's end alone.
    pub rest_until: Instant,
    pub open_nodes: usize,
    pub ended_targets: usize,
}

impl Scheduler {
    pub fn colony(&self) -> &Colony {
        &self.colony
    }

    /// For a replay or an experiment, which has to [settle](Scheduler::settle) it.
    pub fn colony_mut(&mut self) -> &mut Colony {
        &mut self.colony
    }

    pub fn accounts(&mut self) -> &mut Accounts {
        &mut self.accounts
    }

    pub fn ensure_epoch(&self, epoch: u64) -> Result<(), Error> {
        (self.epoch == epoch)
            .then_some(())
            .ok_or_else(Error::reloading)
    }

    pub fn import(&mut self, task: &Task, approved: Approved, now: Instant) -> PieceId {
        let (node, _) = self.colony.find_or_add(task, UNSEEN_ESTIMATE);
        let piece = self.add_piece(node, approved, None);
        self.settle(now);
        piece
    }

    /// Like [`Scheduler::import`], unless the task has a proof. Tells whether it was new.
    pub fn keep(&mut self, task: &Task, approved: Approved, now: Instant) -> bool {
        let is_new = !self.colony.graph().has_proof_of(task);
        if is_new {
            self.import(task, approved, now);
        }
        is_new
    }

    /// Links a canonical task to the children after `steps`, if all of them are proved. Its verdict
    /// then follows like any other, once their proofs are at hand.
    pub fn join(&mut self, task: &Task, steps: &[Option<Point>], now: Instant) {
        let graph = self.colony.graph();
        let is_proved = |&step: &Option<Point>| {
            advanced(task, step).is_some_and(|child| graph.has_proof_of(&child))
        };
        if graph.has_proof_of(task) || !steps.iter().all(is_proved) {
            return;
        }
        let (node, _) = self.colony.find_or_add(task, UNSEEN_ESTIMATE);
        for &step in steps {
            self.colony.link(node, step, UNSEEN_ESTIMATE);
        }
        self.settle(now);
    }

    /// For the strategy of the proved `neighbour`, which the checker has accepted for `task` too.
    pub fn keep_reused(&mut self, task: &Task, neighbour: &Task, proof: Proof, now: Instant) {
        if !self.colony.graph().has_proof_of(task) {
            self.colony.find_or_add(neighbour, UNSEEN_ESTIMATE);
            let (node, _) = self.colony.find_or_add(task, UNSEEN_ESTIMATE);
            self.colony.prove(node, proof);
            self.settle(now);
        }
    }

    /// Records a new campaign or its new terms, and returns the entry's offset.
    pub fn record_campaign(&mut self, entry: &Entry) -> u64 {
        let offset = self.journal.append(entry);
        self.note_campaign(offset, entry);
        offset
    }

    /// For an entry that the journal has.
    pub fn note_campaign(&mut self, offset: u64, entry: &Entry) {
        if let Entry::Campaign { id, .. } = entry {
            self.changes.put(CAMPAIGN, *id, &offset);
        }
        if let Entry::Campaign { id, terms, .. } | Entry::CampaignTerms { id, terms } = entry {
            self.changes.put(CAMPAIGN_TERMS, *id, terms);
        }
    }

    /// Keeps a checked certificate of format 2, whose `proof` has no piece yet.
    pub fn import_far(&mut self, mut proof: FarProof, certificate: Vec<u8>) -> PieceId {
        let piece = self.journal.append(&Entry::FarProof {
            task: proof.task.to_record(),
            play: proof.play.to_record(),
            certificate,
        });
        proof.piece = piece;
        self.note_far_proof(proof);
        piece
    }

    /// For one that the journal has.
    pub fn note_far_proof(&mut self, proof: FarProof) {
        self.changes.far_proofs.push(proof.clone());
        self.far_proofs.add(proof);
    }

    /// Keeps a checked certificate of a node. `worker` is `None` for an import.
    pub(super) fn add_piece(
        &mut self,
        node: NodeId,
        approved: Approved,
        worker: Option<WorkerId>,
    ) -> PieceId {
        let graph = self.colony.graph();
        let (top, steps) = graph.line_to(node);
        let mut proof = approved.proof(0);
        let piece = self.journal.append(&Entry::Piece(schema::Piece {
            task: graph[node].task().to_record(),
            line: Some((graph[top].task().to_record(), steps.to_record())),
            worker: worker.map(|worker| worker.0),
            size: approved.size,
            map: approved.map.to_record(),
            findings: proof.to_record().findings,
            certificate: approved.bytes,
        }));
        let (size, map) = (approved.size, approved.map);
        proof.source = Source::Piece { piece, size, map };
        self.note_piece(node, proof, worker);
        piece
    }

    /// For one that the journal has.
    pub fn note_piece(&mut self, node: NodeId, proof: Proof, worker: Option<WorkerId>) {
        if !self.colony.is_proved(node) {
            if let Some(account) = worker.and_then(|worker| self.accounts.change(worker)) {
                account.record.proofs += 1;
                account.record.visits = account.record.visits.saturating_add(proof.visits);
            }
            self.colony.prove(node, proof);
        } else if let (None, Some(piece)) = (worker, proof.source.piece()) {
            // Another strategy still answers positions that the first does not.
            self.changes.alternatives.push((node, piece));
        }
    }

    /// Carries changes up the graph, records the verdicts that follow, and recalls the jobs that they
    /// make needless. Every change to the graph ends with this.
    pub fn settle(&mut self, now: Instant) {
        refresh(&mut self.colony);
        let (mut has_jobs_below, mut decided) = (false, Vec::new());
        for id in std::mem::take(&mut self.colony.newly_proved) {
            if let Some(entry) = self.entry_of_verdict(id) {
                self.journal.append(&entry);
            }
            has_jobs_below |= self.colony[id].traffic > 0;
            decided.extend(self.targets.goals_beside(id));
        }
        if has_jobs_below || !decided.is_empty() {
            self.leases.recall_needless(&self.colony, &decided, now);
        }
    }

    /// `None` for a piece, whose entry came first.
    fn entry_of_verdict(&self, id: NodeId) -> Option<Entry> {
        let node = self.colony.node(id);
        let (task, proof) = (node.task().to_record(), node.proof()?);
        match proof.source {
            Source::Piece { .. } => None,
            Source::Reused { neighbour, map } => Some(Entry::Borrowed {
                task,
                lender: self.colony.node(neighbour).task().to_record(),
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
