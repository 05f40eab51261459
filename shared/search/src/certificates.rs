//! Between the store's plans and certificates.

use std::collections::HashMap;

use five_game::{Color, Map, Position};
use five_proof::{Builder, Certificate, Link, Node};

use crate::bits::Cell;
use crate::frame::Frame;
use crate::prover::MOST_PLIES;
use crate::store::{Answer, Plan, Store};

/// More nodes of a hint than this are left out: the ants would not get to them.
const MOST_HINT_NODES: usize = 50_000;

pub fn export(
    store: &Store,
    frame: &Frame,
    plan: Plan,
    position: Position,
    winner: Color,
) -> Certificate {
    fn add(
        store: &Store,
        frame: &Frame,
        plan: Plan,
        ids: &mut HashMap<Plan, u32>,
        nodes: &mut Builder,
    ) -> Link {
        if let Some(&id) = ids.get(&plan) {
            return Link::to(id);
        }
        let mut node = Node {
            play: frame.point(plan.play),
            replies: Vec::new(),
            other: None,
        };
        node.replies.reserve_exact(
            store
                .read(plan.then)
                .filter(|answer| answer.reply() != Cell::NONE)
                .count(),
        );
        for answer in store.read(plan.then) {
            let link = add(store, frame, answer.plan(), ids, nodes);
            match frame.point(answer.reply()) {
                Some(reply) => node.replies.push((reply, link)),
                None => node.other = Some(link),
            }
        }
        let id = nodes.add(node);
        ids.insert(plan, id);
        Link::to(id)
    }
    let mut nodes = Builder::new();
    add(store, frame, plan, &mut HashMap::new(), &mut nodes);
    nodes
        .finish(position, winner)
        .expect("the store's records form a well-built certificate")
}

/// A certificate as a hint. Whatever does not fit the grid or the store is left out.
pub fn import(store: &Store, frame: &Frame, certificate: &Certificate) -> Plan {
    let mut import = Import::new(store, frame, certificate, MOST_HINT_NODES);
    import.plan(
        Link {
            node: certificate.nodes().len() as u32 - 1,
            map: Map::IDENTITY,
        },
        0,
    )
}

pub struct Import<'a> {
    most_nodes: usize,
    store: &'a Store,
    frame: &'a Frame,
    nodes: &'a [Node],
    plans: HashMap<Link, Plan>,
}

impl<'a> Import<'a> {
    pub fn new(
        store: &'a Store,
        frame: &'a Frame,
        certificate: &'a Certificate,
        most_nodes: usize,
    ) -> Self {
        Import {
            most_nodes,
            store,
            frame,
            nodes: certificate.nodes(),
            plans: HashMap::new(),
        }
    }

    pub fn plan(&mut self, link: Link, plies: u16) -> Plan {
        if let Some(&plan) = self.plans.get(&link) {
            return plan;
        }
        if plies > MOST_PLIES || self.plans.len() > self.most_nodes {
            return Plan::NONE;
        }
        let (node, frame) = (&self.nodes[link.node as usize], self.frame);
        let cell = |point| frame.cell(link.map.apply(point));
        let replies = node
            .replies
            .iter()
            .filter_map(|&(reply, next)| Some((cell(reply)?, next)));
        let mut answers = Vec::new();
        let mut size = 1u32;
        for (reply, next) in replies.chain(node.other.map(|next| (Cell::NONE, next))) {
            let plan = self.plan(next.under(link.map), plies + 2);
            if plan.is_some() {
                size = size.saturating_add(self.store.size(plan.then).max(1));
                answers.push(Answer::new(reply, plan));
            }
        }
        let play = node.play.and_then(cell).unwrap_or(Cell::NONE);
        let plan = self
            .store
            .keep(&mut answers, size)
            .map_or(Plan::NONE, |then| Plan { play, then });
        self.plans.insert(link, plan);
        plan
    }
}
