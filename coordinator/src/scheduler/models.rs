//! Models: proofs from other boards, which the jobs below a target follow as far as they hold.

use std::sync::Arc;

use five_game::{Color, Point};
use five_proof::{Certificate, Cursor};

use crate::estimates::{Colony, UNSEEN_ESTIMATE};
use crate::graph::NodeId;

/// A part with more nodes does not fit a job.
const MAX_NODES: usize = 40_000;

/// Its position is the target's. It need not be right.
pub struct Model {
    certificate: Certificate,
    /// For each node, a guess at the nodes that it reaches.
    sizes: Vec<u32>,
}

/// The part of a model for a job.
pub struct Excerpt {
    model: Arc<Model>,
    steps: Vec<Option<Point>>,
}

impl Model {
    pub fn new(certificate: Certificate) -> Model {
        let mut sizes: Vec<u32> = Vec::with_capacity(certificate.nodes().len());
        for node in certificate.nodes() {
            let links = node.replies.iter().map(|&(_, link)| link).chain(node.other);
            let mut children: Vec<u32> = links.map(|link| link.node).collect();
            children.sort_unstable();
            children.dedup();
            let tree = (children.into_iter()).map(|child| sizes[child as usize]);
            // Links lead only to earlier nodes.
            sizes.push(
                tree.fold(1, u32::saturating_add)
                    .min(sizes.len() as u32 + 1),
            );
        }
        Model { certificate, sizes }
    }

    pub fn winner(&self) -> Color {
        self.certificate.winner()
    }

    /// `None` where the steps leave the model.
    fn follow(&self, steps: &[Option<Point>]) -> Option<Cursor<'_>> {
        let mut cursor = self.certificate.cursor();
        let is_followed = steps.iter().all(|&step| match step {
            Some(cell) => cursor.play(cell),
            None => cursor.pass(),
        });
        is_followed.then_some(cursor)
    }

    fn fits(&self, cursor: &Cursor) -> bool {
        self.sizes[cursor.node_id() as usize] as usize <= MAX_NODES
    }

    pub fn excerpt(self: &Arc<Self>, steps: &[Option<Point>]) -> Option<Excerpt> {
        self.fits(&self.follow(steps)?).then(|| Excerpt {
            model: Arc::clone(self),
            steps: steps.to_vec(),
        })
    }

    /// If the model's part for a new node fits no job, gives the node the model's steps in place of
    /// a search's, and returns `true`. `steps` lead there from the target.
    pub fn split(&self, colony: &mut Colony, id: NodeId, steps: &[Option<Point>]) -> bool {
        let cursor = self.follow(steps).filter(|cursor| !self.fits(cursor));
        let Some(cursor) = cursor.filter(|_| colony.node(id).edges().is_empty()) else {
            return false;
        };
        let position = cursor.position();
        let blocks = position.five_points(position.turn().opponent());
        let next: Vec<Option<Point>> = match cursor.winner_move() {
            Some(play) => vec![Some(play)],
            None if !blocks.is_empty() => vec![Some(blocks[0])],
            None if cursor.clone().pass() => vec![None],
            None => cursor.listed_replies().into_iter().map(Some).collect(),
        };
        let (_, to_node) = position.canonical();
        for step in next {
            colony.link(id, step.map(|cell| to_node.apply(cell)), UNSEEN_ESTIMATE);
        }
        colony[id].is_listed = !colony.node(id).edges().is_empty();
        colony[id].is_listed
    }
}

impl Excerpt {
    /// It takes time in proportion to the whole model.
    pub fn certificate(&self) -> Option<Certificate> {
        self.model.follow(&self.steps)?.certificate()
    }
}
