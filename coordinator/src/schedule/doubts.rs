//! Bad news that one worker alone has brought. One "hopeless" reply is enough to end the work on a
//! winning move, so another worker is asked too.

use std::collections::VecDeque;

use five_protocol::{Task, WorkerId};

use crate::graph::{Graph, NodeId};
use crate::targets::TargetId;

const MOST_DOUBTS: usize = 1024;

pub struct Doubt {
    pub node: NodeId,
    pub author: WorkerId,
    /// The node's, in the frame of its target.
    pub task: Task,
    /// Unknown if the report came after its lease had ended.
    pub target: Option<TargetId>,
}

#[derive(Default)]
pub struct Doubts(VecDeque<Doubt>);

impl Doubts {
    pub fn add(&mut self, doubt: Doubt) {
        self.0.push_front(doubt);
        self.0.truncate(MOST_DOUBTS);
    }

    /// The latest doubt that still stands, and that `worker` can settle.
    pub fn take(&mut self, graph: &Graph, worker: WorkerId) -> Option<Doubt> {
        while let Some(index) = self.0.iter().position(|doubt| doubt.author != worker) {
            let doubt = self.0.remove(index)?;
            let node = &graph[doubt.node];
            let is_wanted = |&parent: &NodeId| !graph.is_proved(parent) && !graph.is_paused(parent);
            let matters = !graph.is_paused(doubt.node) && node.parents.iter().any(is_wanted);
            let is_free = node.needs_work() && node.traffic == 0;
            if node.author == Some(doubt.author) && is_free && matters {
                return Some(doubt);
            }
        }
        None
    }
}
