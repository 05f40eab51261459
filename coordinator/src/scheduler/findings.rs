//! Takes a worker's findings into the graph as hints, and sets its proofs aside for the checker.

use std::collections::VecDeque;

use five_game::Map;
use five_protocol::{Finding, MAX_REASONS, ProofBytes, Receipt, Task, WorkerId};

use super::probes::{Probe, Probed};
use crate::estimates::{Colony, GIVEN_UP, MIN_SHARE, UNSEEN_ESTIMATE, tamed};
use crate::graph::NodeId;
use crate::tasks::advanced;

/// Findings further than this below their task are dropped.
const MAX_DEPTH: usize = 64;
/// A report may list the replies of so many nodes at which each empty cell may come to need a node.
const MAX_WIDE_NODES: usize = 64;
/// At the winner's node a further move takes the place of one that the report does not list.
const MAX_MOVES: usize = 64;
/// What is left of the prior of a move that a later list leaves out.
const UNLISTED_DECAY: f32 = 0.25;
/// Further replies of the loser are dropped, unless they come with a proof. No bounded board has as many cells.
const MAX_REPLIES: usize = 1024;
/// While the pass is open, untried replies beyond these are dropped: it will answer most of them.
const MAX_REPLIES_BEFORE_PASS: usize = 32;
/// A report gets at most so many second opinions.
const MAX_BAD_NEWS: usize = 2;
/// Bad news gets one where it concerns a move with this prior, or makes a task so much costlier.
const BAD_NEWS_PRIOR: f32 = 0.3;
const BAD_NEWS_RISE: f32 = 1000.0;

/// A search of a leaf that was called this costly tests the word of the worker who said so. The word
/// is overturned if the leaf proves so many times cheaper.
const TESTED_COST: f32 = 1e4;
const OVERTURNING_FALL: f32 = 100.0;
/// A costlier leaf counts as this costly. Where one honest search gives up, a short one often guesses millions.
const MAX_TESTED_COST: f32 = 1e8;

/// A proof that has yet to be checked.
pub struct Claim {
    pub node: NodeId,
    /// Whether its node counts it among its checks. Only a job's first report may so hide a node.
    pub is_awaited: bool,
    pub proof: ProofBytes,
}

/// What is left to do for a report, and what has come of it so far.
pub struct OpenReport {
    /// That of the scheduler whose nodes it names.
    pub epoch: u64,
    pub worker: WorkerId,
    /// That of the job's lease, if it still had one.
    pub target: Option<u32>,
    pub claims: VecDeque<Claim>,
    pub receipt: Receipt,
    /// The ants that the tasks have had in all.
    pub ants: u64,
    /// What the checks may still take.
    pub visits: u64,
    pub bad_news: Vec<(NodeId, Task)>,
    /// The workers whose costs it has tested, each with whether it has overturned one.
    pub tested: Vec<(WorkerId, bool)>,
    /// If the job was a probe. Its end is told once the proof is checked and stored.
    pub probe: Option<(Probe, Probed)>,
    wide_nodes: usize,
}

/// How a report's hints are taken.
#[derive(Clone, Copy)]
pub struct Terms {
    pub worker: WorkerId,
    /// Whether the worker may be given the same task again as a whole.
    pub may_resume: bool,
    pub most_new_ants: u64,
    /// Whether the report tests what other workers have said.
    pub tests_others: bool,
}

/// Where a finding belongs.
struct Place {
    node: NodeId,
    /// In the frame of the report.
    task: Task,
    /// From the task's frame to the node's.
    map: Map,
    depth: usize,
    remaining: f32,
    /// The children that this report has given it so far.
    listed: Vec<NodeId>,
}

impl OpenReport {
    pub fn new(epoch: u64, worker: WorkerId) -> OpenReport {
        OpenReport {
            epoch,
            worker,
            target: None,
            claims: VecDeque::new(),
            receipt: Receipt::default(),
            ants: 0,
            visits: 0,
            bad_news: Vec::new(),
            tested: Vec::new(),
            probe: None,
            wide_nodes: 0,
        }
    }

    pub fn refuse(&mut self, reason: String) {
        if self.receipt.refused.len() < MAX_REASONS {
            self.receipt.refused.push(reason);
        }
    }

    /// For a task that the coordinator has given out. A crash may have lost its node since.
    pub fn absorb(
        &mut self,
        colony: &mut Colony,
        terms: Terms,
        task: Task,
        findings: Vec<Finding>,
    ) {
        let mut places: Vec<Option<Place>> = Vec::with_capacity(findings.len());
        let (task_node, map) = colony.find_or_add(&task, UNSEEN_ESTIMATE);
        if let Some(root) = findings.first().filter(|_| terms.tests_others) {
            self.test_cost(colony, terms.worker, task_node, root);
        }
        let most_ants = colony[task_node].ants.saturating_add(terms.most_new_ants);
        // An ant passes one node at each depth, so that is what they have between them.
        let mut ants_left = [most_ants; MAX_DEPTH + 1];
        let mut root = Some(Place {
            node: task_node,
            task,
            map,
            depth: 0,
            remaining: 0.0,
            listed: Vec::new(),
        });
        for mut finding in findings {
            let remaining = tamed(finding.remaining);
            let place = root
                .take()
                .or_else(|| self.child_place(colony, terms.worker, &mut places, &finding));
            if let Some(place) = &place {
                let ants = ants_left[place.depth].min(finding.ants.into());
                ants_left[place.depth] -= ants;
                finding.ants = ants as u32;
                match finding.proof.take() {
                    Some(proof) => self.claim(colony, place.node, proof, true),
                    None if colony.is_proved(place.node) => {}
                    None => self.take_hint(colony, terms, place, &finding),
                }
                if !colony.is_proved(place.node) {
                    let node = &mut colony[place.node];
                    node.add_ants(ants.saturating_sub(node.ants));
                    let author = node.author.or(Some(terms.worker));
                    colony.set_author(place.node, author);
                }
            }
            places.push(place.map(|place| Place { remaining, ..place }));
        }
        self.ants = self.ants.saturating_add(colony[task_node].ants);
    }

    fn test_cost(&mut self, colony: &mut Colony, worker: WorkerId, id: NodeId, found: &Finding) {
        let is_leaf = colony.node(id).edges().is_empty();
        let leaf = &mut colony[id];
        let is_tested = is_leaf && leaf.remaining >= TESTED_COST;
        if let Some(author) = leaf.author.filter(|&author| is_tested && author != worker) {
            let cost = tamed(found.remaining) + found.ants as f32;
            let is_far_cheaper = |claim: f32| cost * OVERTURNING_FALL < claim;
            let is_overturned = is_far_cheaper(leaf.remaining.min(MAX_TESTED_COST));
            if is_overturned || !is_far_cheaper(leaf.remaining) {
                self.tested.push((author, is_overturned));
            }
            if is_far_cheaper(leaf.remaining) {
                leaf.ants = 0;
            }
        }
    }

    /// Takes only the proofs. Unless the task `is_sealed`, they have to be of nodes that there are, so
    /// that nobody can add to the graph at will.
    pub fn absorb_proofs(
        &mut self,
        colony: &mut Colony,
        (task, is_sealed): (Task, bool),
        findings: Vec<Finding>,
    ) {
        match colony.graph().find(&task) {
            Some((node, _)) => self.ants = self.ants.saturating_add(colony[node].ants),
            None if is_sealed || colony.graph().has_proof_of(&task) => {}
            None => return self.refuse("the task is not one of this coordinator's".to_owned()),
        }
        let most_stones = task.position.stone_count() + MAX_DEPTH;
        let mut tasks: Vec<Option<Task>> = Vec::with_capacity(findings.len());
        for finding in findings {
            let below = |parent: u32| advanced(tasks.get(parent as usize)?.as_ref()?, finding.step);
            let task = finding.parent.map_or_else(|| Some(task.clone()), below);
            let graph = colony.graph();
            let task = task.filter(|task| task.position.stone_count() <= most_stones);
            let task = task
                .filter(|task| is_sealed || graph.find(task).is_some() || graph.has_proof_of(task));
            match task.as_ref().zip(finding.proof) {
                Some((task, _)) if graph.has_proof_of(task) => self.receipt.known += 1,
                Some((task, proof)) => {
                    let (node, _) = colony.find_or_add(task, UNSEEN_ESTIMATE);
                    self.claim(colony, node, proof, false);
                }
                None => {}
            }
            tasks.push(task);
        }
    }

    fn claim(&mut self, colony: &mut Colony, node: NodeId, proof: ProofBytes, is_awaited: bool) {
        if colony.is_proved(node) {
            self.receipt.known += 1;
            return;
        }
        if is_awaited {
            colony.begin_check(node);
        } else {
            colony[node].other_checks += 1;
        }
        self.claims.push_back(Claim {
            node,
            is_awaited,
            proof,
        });
    }

    fn take_hint(&mut self, colony: &mut Colony, terms: Terms, place: &Place, finding: &Finding) {
        let is_winners_turn = colony.node(place.node).is_winners_turn();
        let (node, is_root) = (&mut colony[place.node], place.depth == 0);
        node.is_listed |= is_root;
        // A worker that has just looked in knows less than one that has worked here long.
        let is_informed = u64::from(finding.ants) >= node.ants / 2;
        if is_informed {
            node.visitor = Some(terms.worker);
            node.is_resumable = terms.may_resume || !is_root;
        }
        // The same task would bring the same: the parts of a proof that is too large for one report,
        // or the replies of a node that the search has given up at the rim of its grid.
        let is_spent = finding.ants == 0
            || tamed(finding.remaining) >= GIVEN_UP
            || (is_root && !terms.may_resume);
        if is_spent && node.visitor == Some(terms.worker) {
            node.is_resumable = false;
        }
        if !is_informed && !is_root {
            return;
        }
        let remaining = tamed(finding.remaining);
        let is_repeated = node.author.is_some() && node.estimate >= GIVEN_UP;
        let ends_work = remaining >= GIVEN_UP
            && (is_root || is_winners_turn || finding.prior >= BAD_NEWS_PRIOR);
        let is_far_costlier = is_root && remaining > node.estimate * BAD_NEWS_RISE;
        if (ends_work || is_far_costlier) && !is_repeated && self.bad_news.len() < MAX_BAD_NEWS {
            self.bad_news.push((place.node, place.task.clone()));
        }
        node.estimate = remaining;
        colony.set_author(place.node, Some(terms.worker));
    }

    /// Links a finding to its parent. `None` if it makes no sense, or nobody needs it.
    fn child_place(
        &mut self,
        colony: &mut Colony,
        worker: WorkerId,
        places: &mut [Option<Place>],
        finding: &Finding,
    ) -> Option<Place> {
        let above = places.get_mut(finding.parent? as usize)?.as_mut()?;
        if colony.is_proved(above.node) || above.depth == MAX_DEPTH {
            return None;
        }
        let task = advanced(&above.task, finding.step)?;
        let parent = colony.node(above.node);
        if above.listed.is_empty() && parent.is_winners_turn() {
            colony.set_shares(above.node, |_, share| MIN_SHARE.max(share * UNLISTED_DECAY));
        } else if above.listed.is_empty() && parent.may_list_every_reply() {
            (self.wide_nodes < MAX_WIDE_NODES).then(|| self.wide_nodes += 1)?;
        }
        let step = finding.step.map(|cell| above.map.apply(cell));
        if colony.node(above.node).edge(step).is_none() {
            make_room(colony, above, finding)?;
        }
        let remaining = tamed(finding.remaining);
        let child = colony.link(above.node, step, remaining)?.child;
        above.listed.push(child);
        let share = step.map_or(remaining / above.remaining, |_| finding.prior);
        // It also turns what is no number into the least share.
        let share = MIN_SHARE.max(share).min(1.0);
        colony.set_shares(
            above.node,
            |other, old| if other == step { share } else { old },
        );
        let parent = &mut colony[above.node];
        (parent.is_listed, parent.is_vetted) = (true, false);
        colony.set_author(above.node, Some(worker));
        Some(Place {
            node: child,
            map: task.position.canonical().1,
            task,
            depth: above.depth + 1,
            remaining,
            listed: Vec::new(),
        })
    }
}

/// `None` if a node has no room for another edge. No earlier list can keep a move out for good.
fn make_room(colony: &mut Colony, above: &Place, finding: &Finding) -> Option<()> {
    let parent = colony.node(above.node);
    let is_open = |pass: NodeId| {
        !colony.is_proved(pass) && colony[pass].checks == 0 && colony[pass].estimate < GIVEN_UP
    };
    let limit = match parent.edge(None) {
        _ if parent.is_winners_turn() => MAX_MOVES,
        _ if finding.proof.is_some() => usize::MAX,
        Some(pass) if finding.ants == 0 && is_open(pass.child) => MAX_REPLIES_BEFORE_PASS,
        _ => MAX_REPLIES,
    };
    if parent.edges().len() < limit {
        return Some(());
    }
    let others = colony.choices(above.node).filter(|edge| {
        parent.is_winners_turn()
            && !above.listed.contains(&edge.child)
            && !colony.is_proved(edge.child)
    });
    let least = others.min_by(|a, b| a.share.total_cmp(&b.share))?.child;
    colony.unlink(above.node, least);
    Some(())
}
