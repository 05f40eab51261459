//! Takes a worker's findings into the graph as hints, and sets its proofs aside for the checker.

use five_game::Map;
use five_protocol::{Finding, ProofBytes, Task, TaskResult, WorkerId};

use crate::graph::{self, Graph};
use crate::node::{Node, NodeId};
use crate::policy::{self, HOPELESS, LEAST_SHARE};

/// Findings further than this below their task are dropped.
const MAX_DEPTH: usize = 64;
/// More moves than these at the winner's node are dropped, unless they come with a proof.
const MAX_MOVES: usize = 64;
/// The same for the loser. No bounded board has as many cells.
const MAX_REPLIES: usize = 1024;
/// While the pass is open, untried replies beyond these are dropped: it will answer most of them.
const MAX_REPLIES_BEFORE_PASS: usize = 32;

/// A proof that has yet to be checked. Its node's `checks` counts it.
pub struct Claim {
    pub node: NodeId,
    pub proof: ProofBytes,
}

#[derive(Default)]
pub struct Harvest {
    pub claims: Vec<Claim>,
    /// Proofs of nodes that have one.
    pub known: u32,
    pub refused: Vec<String>,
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
}

impl Harvest {
    /// `may_resume`: whether the worker may be given the same task again as a whole.
    pub fn absorb(
        &mut self,
        graph: &mut Graph,
        worker: WorkerId,
        result: TaskResult,
        may_resume: bool,
    ) {
        let mut places: Vec<Option<Place>> = Vec::with_capacity(result.findings.len());
        let Some((node, map)) = graph.find(&result.task) else {
            self.refused
                .push("the task is not one of this coordinator's".to_owned());
            return;
        };
        let mut root = Some(Place {
            node,
            task: result.task,
            map,
            depth: 0,
            remaining: 0.0,
        });
        for finding in result.findings {
            let is_root = places.is_empty();
            let remaining = policy::tamed(finding.remaining);
            let place = root
                .take()
                .or_else(|| child_place(graph, &places, &finding));
            let id = place.as_ref().map(|place| place.node);
            places.push(place.map(|place| Place { remaining, ..place }));
            let Some(id) = id else {
                continue;
            };
            let node = &mut graph[id];
            if node.proof.is_some() {
                self.known += u32::from(finding.proof.is_some());
                continue;
            }
            if let Some(proof) = finding.proof {
                node.checks += 1;
                self.claims.push(Claim { node: id, proof });
            } else {
                // A worker that has just looked in knows less than one that has worked here long.
                let ants = u64::from(finding.ants);
                let is_informed = ants >= node.ants / 2;
                if is_informed || is_root {
                    node.estimate = remaining;
                }
                if is_informed {
                    node.visitor = Some(worker);
                    node.is_resumable = may_resume || !is_root;
                }
            }
            node.add_ants(u64::from(finding.ants).saturating_sub(node.ants));
            graph.mark_changed(id);
        }
    }
}

/// Links a finding to its parent. `None` if it makes no sense, or nobody needs it.
fn child_place(graph: &mut Graph, places: &[Option<Place>], finding: &Finding) -> Option<Place> {
    let above = places.get(finding.parent? as usize)?.as_ref()?;
    let parent = &graph[above.node];
    if parent.proof.is_some() || above.depth == MAX_DEPTH {
        return None;
    }
    let step = finding.step.map(|cell| above.map.apply(cell));
    let is_open =
        |pass: &Node| pass.proof.is_none() && pass.checks == 0 && pass.estimate < HOPELESS;
    let limit = match parent.edge(None) {
        _ if parent.is_winners_turn() => MAX_MOVES,
        Some(pass) if finding.ants == 0 && is_open(&graph[pass.child]) => MAX_REPLIES_BEFORE_PASS,
        _ => MAX_REPLIES,
    };
    if parent.edges.len() >= limit && finding.proof.is_none() && parent.edge(step).is_none() {
        return None;
    }
    let task = graph::advanced(&above.task, finding.step)?;
    let remaining = policy::tamed(finding.remaining);
    let edge = graph.link(above.node, step, remaining)?;
    let share = match step {
        Some(_) => finding.prior,
        None => remaining / above.remaining,
    };
    let share = if share.is_nan() {
        LEAST_SHARE
    } else {
        share.clamp(LEAST_SHARE, 1.0)
    };
    graph[above.node]
        .edges
        .iter_mut()
        .find(|edge| edge.step == step)?
        .share = share;
    let map = task.position.canonical().1;
    Some(Place {
        node: edge.child,
        task,
        map,
        depth: above.depth + 1,
        remaining,
    })
}
