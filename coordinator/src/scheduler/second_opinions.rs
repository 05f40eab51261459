//! Bad news that one worker alone has brought. One reply that is given up is enough to end the work on
//! a winning move, so another worker is asked too.

use std::collections::VecDeque;

use five_protocol::{Task, WorkerId};

use crate::estimates::Colony;
use crate::graph::NodeId;

const MAX_WAITING: usize = 1024;

pub struct BadNews {
    pub node: NodeId,
    pub author: WorkerId,
    /// The node's, in the frame of its target.
    pub task: Task,
    /// Unknown if the report came after its lease had ended.
    pub target: Option<u32>,
}

#[derive(Default)]
pub struct SecondOpinions(VecDeque<BadNews>);

impl SecondOpinions {
    pub fn add(&mut self, news: BadNews) {
        self.0.push_front(news);
        self.0.truncate(MAX_WAITING);
    }

    pub fn retain(&mut self, is_kept: impl Fn(NodeId) -> bool) {
        self.0.retain(|news| is_kept(news.node));
    }

    /// The latest news that still stands, and that `worker` can test.
    pub fn take(&mut self, colony: &Colony, worker: WorkerId) -> Option<BadNews> {
        while let Some(index) = self.0.iter().position(|news| news.author != worker) {
            let news = self.0.remove(index)?;
            let is_wanted =
                |&parent: &NodeId| !colony.is_proved(parent) && !colony.is_paused(parent);
            let matters = colony.node(news.node).parents().iter().any(is_wanted);
            if colony[news.node].author == Some(news.author) && colony.is_free(news.node) && matters
            {
                return Some(news);
            }
        }
        None
    }
}
