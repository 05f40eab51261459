//! Between the store's plans and certificates.

use five_game::{Color, Map, Point, Position, Rule};
use five_proof::{Builder, Certificate, Link, Node};
use foldhash::HashMap;

use crate::board::MAX_SYMMETRICAL_STONES;
use crate::board::bits::Cell;
use crate::board::grid::Grid;
use crate::strategies::store::{Answer, Plan, Store};
use crate::tactics::scope::MAX_PLIES;

/// More nodes of a hint than this are left out: the ants would not get to them.
const MAX_HINT_NODES: usize = 50_000;
/// The bytes that a node and a reply take at the height of an export, with their copies and indexes.
const NODE_BYTES: usize = 280;
const REPLY_BYTES: usize = 48;

pub fn export(
    store: &Store,
    grid: &Grid,
    plan: Plan,
    position: Position,
    winner: Color,
) -> Certificate {
    let mut room = usize::MAX;
    export_within(store, grid, plan, position, winner, &mut room)
        .expect("no certificate is larger than the address space")
}

/// Takes the memory that it needs out of `room`, or leaves that alone and returns `None`.
pub fn export_within(
    store: &Store,
    grid: &Grid,
    plan: Plan,
    position: Position,
    winner: Color,
    room: &mut usize,
) -> Option<Certificate> {
    let mut export = Export {
        store,
        grid,
        ids: HashMap::default(),
        nodes: Builder::new(),
        room: Some(*room),
    };
    export.opening(plan, position.clone());
    *room = export.room?;
    let certificate = export.nodes.finish(position, winner);
    Some(certificate.expect("the store's records form a well-built certificate"))
}

struct Export<'a> {
    store: &'a Store,
    grid: &'a Grid,
    ids: HashMap<Plan, u32>,
    nodes: Builder,
    /// `None` once it has run out. The nodes are then of no use.
    room: Option<usize>,
}

impl Export<'_> {
    fn add(&mut self, node: Node) -> u32 {
        let bytes = NODE_BYTES + node.replies.len() * REPLY_BYTES;
        self.room = self.room.and_then(|room| room.checked_sub(bytes));
        self.nodes.add(node)
    }

    fn node(
        &mut self,
        plan: Plan,
        mut link_for: impl FnMut(&mut Self, Point, Plan) -> Link,
    ) -> Node {
        let replies = self
            .store
            .read(plan.then)
            .filter(|answer| answer.reply() != Cell::NONE);
        let mut node = Node {
            play: self.grid.point(plan.play),
            replies: Vec::with_capacity(replies.count()),
            other: None,
        };
        for answer in self.store.read(plan.then) {
            match self.grid.point(answer.reply()) {
                Some(reply) => node
                    .replies
                    .push((reply, link_for(self, reply, answer.plan()))),
                None => node.other = Some(self.link(answer.plan())),
            }
        }
        node
    }

    fn link(&mut self, plan: Plan) -> Link {
        if let Some(&id) = self.ids.get(&plan) {
            return Link::to(id);
        }
        if self.room.is_none() {
            return Link::to(0);
        }
        let node = self.node(plan, |export, _, plan| export.link(plan));
        let id = self.add(node);
        self.ids.insert(plan, id);
        Link::to(id)
    }

    /// Lists the mirrored replies that the search left out. A coordinator needs them to turn a
    /// proof, and would have to run the checker twice more to find them.
    fn opening(&mut self, plan: Plan, mut position: Position) -> Link {
        let played = self
            .grid
            .point(plan.play)
            .is_none_or(|play| position.play(play).is_ok());
        let cells = position.game().board.cells();
        let Some(cells) = cells.filter(|_| {
            self.room.is_some() && played && position.stone_count() <= MAX_SYMMETRICAL_STONES
        }) else {
            return self.link(plan);
        };
        let mut node = self.node(plan, |export, reply, plan| {
            let mut next = position.clone();
            if next.play(reply).is_ok() {
                export.opening(plan, next)
            } else {
                export.link(plan)
            }
        });
        let has_free_pass = position.game().rule != Rule::Freestyle
            && position.stones(position.turn().opponent()).len() < 2;
        if has_free_pass && node.other.is_some() {
            let mut next = position.clone();
            next.pass();
            node.other = Some(self.opening(self.store.plan_for(plan.then, Cell::NONE), next));
        }
        // With three stones the defender may have an unlisted four, which `*` does not answer.
        let symmetries = position.symmetries();
        if position.stones(position.turn()).len() < 3
            && position.five_points(position.turn().opponent()).is_empty()
        {
            let listed: HashMap<Point, Link> = node.replies.iter().copied().collect();
            for cell in
                cells.filter(|cell| position.at(*cell).is_none() && !listed.contains_key(cell))
            {
                let images = symmetries
                    .iter()
                    .map(|&symmetry| (symmetry.apply(cell), symmetry));
                if let Some((first, symmetry)) = images
                    .min_by_key(|&(image, _)| image)
                    .filter(|&(first, _)| first < cell)
                    && let Some(link) = listed.get(&first).copied().or(node.other)
                {
                    node.replies.push((cell, link.under(symmetry.inverse())));
                }
            }
        }
        Link::to(self.add(node))
    }
}

/// A certificate as a hint. Whatever does not fit the grid or the store is left out.
pub fn import(store: &Store, grid: &Grid, certificate: &Certificate) -> Plan {
    let mut import = Import::new(store, grid, certificate, MAX_HINT_NODES);
    import.plan(
        Link {
            node: certificate.nodes().len() as u32 - 1,
            map: Map::IDENTITY,
        },
        0,
    )
}

pub struct Import<'a> {
    max_nodes: usize,
    store: &'a Store,
    grid: &'a Grid,
    nodes: &'a [Node],
    plans: HashMap<Link, Plan>,
}

impl<'a> Import<'a> {
    pub fn new(
        store: &'a Store,
        grid: &'a Grid,
        certificate: &'a Certificate,
        max_nodes: usize,
    ) -> Self {
        Import {
            max_nodes,
            store,
            grid,
            nodes: certificate.nodes(),
            plans: HashMap::default(),
        }
    }

    pub fn plan(&mut self, link: Link, plies: u16) -> Plan {
        if let Some(&plan) = self.plans.get(&link) {
            return plan;
        }
        if plies > MAX_PLIES || self.plans.len() > self.max_nodes {
            return Plan::NONE;
        }
        let (node, grid) = (&self.nodes[link.node as usize], self.grid);
        let cell = |point| grid.cell(link.map.apply(point));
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
