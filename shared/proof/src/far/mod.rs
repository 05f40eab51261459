//! Format 2: one proof for all far replies on the unbounded board, and the near ones listed.
//! docs/far-frame.md defines it.

mod check;
mod footprints;

use std::collections::BTreeMap;

use five_game::{Board, Color, Map, Point, Position, Rule};
use foldhash::{HashMap, HashSet};

use crate::builder::reachable;
use crate::certificate::{invalid, validate};
use crate::mirrors::earliest_image;
use crate::{Builder, Certificate, FormatError, Link, Node};

pub use self::check::check_far;

/// Each cell of the far nodes is measured against each stone.
const MAX_STONES: usize = 100;

/// A well-formed claim that `winner` wins `position` wherever the loser's next stone goes. Only
/// [`check_far`] tells whether it is right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FarCertificate {
    position: Position,
    play: Option<Point>,
    /// After `play`, with the loser to move.
    start: Position,
    symmetries: Vec<Map>,
    far_stone: Point,
    /// For the reply on `far_stone`. No link has a map.
    far: Certificate,
    /// Those of its cells that move with the far stone.
    far_cells: HashSet<Point>,
    /// By the earliest image of their cells.
    sections: BTreeMap<Point, Section>,
}

/// What is listed for a reply and its mirror images.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Section {
    pub reply: Point,
    /// They are numbered on from the far nodes.
    pub nodes: Vec<Node>,
}

impl FarCertificate {
    /// `far` is the proof after `play`, if the winner is to move, and after one far reply.
    pub fn new(
        position: Position,
        play: Option<Point>,
        far: &Certificate,
    ) -> Result<FarCertificate, FormatError> {
        let far_stone = reply_in(&started(&position, far.winner(), play)?, far)?;
        let unfolded = far
            .unfolded()
            .ok_or_else(|| invalid("the far proof has too many mapped links"))?;
        let nodes = unfolded.into_nodes();
        FarCertificate::from_parts(position, far.winner(), play, far_stone, nodes)
    }

    pub(crate) fn from_parts(
        position: Position,
        winner: Color,
        play: Option<Point>,
        far_stone: Point,
        nodes: Vec<Node>,
    ) -> Result<FarCertificate, FormatError> {
        let start = started(&position, winner, play)?;
        let far = Certificate::new(played(&start, far_stone)?, winner, nodes)?;
        let is_mapped = |node: &Node| node.links().any(|link| link.map != Map::IDENTITY);
        if let Some(id) = far.nodes().iter().position(is_mapped) {
            return Err(invalid(format!("node {id}: a far node's link has a map")));
        }
        let mut far_cells: HashSet<Point> = far.nodes().iter().flat_map(Node::cells).collect();
        far_cells.retain(|&cell| is_far(&start, far_stone, cell));
        Ok(FarCertificate {
            symmetries: start.symmetries(),
            position,
            play,
            start,
            far_stone,
            far,
            far_cells,
            sections: BTreeMap::new(),
        })
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn winner(&self) -> Color {
        self.far.winner()
    }

    /// The winner's first move, if he is to move.
    pub fn play(&self) -> Option<Point> {
        self.play
    }

    /// The position after that move, with the loser to move.
    pub fn start(&self) -> &Position {
        &self.start
    }

    pub fn node_count(&self) -> usize {
        let own: usize = self.sections().map(|section| section.nodes.len()).sum();
        self.far.nodes().len() + own
    }

    /// The listed replies: one of each set of mirror images.
    pub fn listed_replies(&self) -> Vec<Point> {
        self.sections().map(|section| section.reply).collect()
    }

    /// Lists a reply with its proof, of which it keeps only what the far nodes lack.
    pub fn add_reply(&mut self, proof: &Certificate) -> Result<(), FormatError> {
        self.add_section(self.section_of(proof)?)
    }

    /// Takes another proof for a listed reply, if that needs fewer nodes of its own.
    pub fn improve_reply(&mut self, proof: &Certificate) -> Result<(), FormatError> {
        let section = self.section_of(proof)?;
        if section.nodes.len() >= self.section_for(section.reply).1.len() {
            return Ok(());
        }
        (self.sections).remove(&earliest_image(&self.symmetries, section.reply).0);
        self.add_section(section)
    }

    fn section_of(&self, proof: &Certificate) -> Result<Section, FormatError> {
        let reply = reply_in(&self.start, proof)?;
        let moved = self.far_nodes_at(reply);
        let known: HashMap<&Node, u32> = moved.iter().zip(0..).collect();
        let as_it_is = new_nodes(proof, &known, moved.len());
        // Mapped links hide equal nodes, but may save more.
        let unfolded = proof.unfolded();
        let nodes = match unfolded.map(|proof| new_nodes(&proof, &known, moved.len())) {
            Some(nodes) if nodes.len() < as_it_is.len() => nodes,
            _ => as_it_is,
        };
        Ok(Section { reply, nodes })
    }

    pub(crate) fn add_section(&mut self, mut section: Section) -> Result<(), FormatError> {
        let reply = section.reply;
        played(&self.start, reply)?;
        let fault = |cause: &str| invalid(format!("reply {},{}: {cause}", reply.x, reply.y));
        for (node, id) in section.nodes.iter_mut().zip(self.far.nodes().len()..) {
            validate(id, node).map_err(|cause| fault(&cause))?;
        }
        if section.nodes.last().is_some_and(|root| root.play.is_none()) {
            return Err(fault("its last node has no move"));
        }
        let (earliest, _) = earliest_image(&self.symmetries, reply);
        if self.sections.contains_key(&earliest) {
            return Err(fault("it or a mirror image is listed twice"));
        }
        self.sections.insert(earliest, section);
        Ok(())
    }

    /// The certificate of the position after any reply.
    pub fn after_reply(&self, reply: Point) -> Result<Certificate, FormatError> {
        let position = played(&self.start, reply)?;
        let (image, own, back) = self.section_for(reply);
        let mut nodes = self.far_nodes_at(image);
        nodes.extend_from_slice(own);
        let root = nodes.pop().expect("there is a far node");
        let nodes = reachable(&nodes, root.mapped(back));
        Certificate::new(position, self.winner(), nodes)
    }

    /// The far proof with the far stone on `reply`, whatever is listed there. It may well be wrong.
    pub fn far_proof_at(&self, reply: Point) -> Result<Certificate, FormatError> {
        let position = played(&self.start, reply)?;
        Certificate::new(position, self.winner(), self.far_nodes_at(reply))
    }

    /// The same proof for `position`, if that is its own or its start, but for a shift. It cannot be
    /// turned, since row order decides which replies it has to list.
    pub fn shifted_to(&self, position: &Position) -> Option<FarCertificate> {
        let (own, play) = match position.turn() == self.winner() {
            true => (&self.position, self.play),
            false => (&self.start, None),
        };
        let first = |position: &Position| {
            let stones = [Color::Black, Color::White].map(|color| position.stones(color).first());
            stones[0]
                .or(stones[1])
                .map_or(Point::new(0, 0), |&cell| cell)
        };
        let (from, to) = (first(own), first(position));
        let shift = Map::new(0, to.x - from.x, to.y - from.y);
        own.mapped(shift).ok().filter(|image| image == position)?;
        let moved = |nodes: &[Node]| nodes.iter().map(|node| node.moved(shift)).collect();
        let (play, stone) = (
            play.map(|cell| shift.apply(cell)),
            shift.apply(self.far_stone),
        );
        let (winner, nodes) = (self.winner(), moved(self.far.nodes()));
        let mut copy =
            FarCertificate::from_parts(position.clone(), winner, play, stone, nodes).ok()?;
        for Section { reply, nodes } in self.sections() {
            let (reply, nodes) = (shift.apply(*reply), moved(nodes));
            copy.add_section(Section { reply, nodes }).ok()?;
        }
        Some(copy)
    }

    /// One strategy for the replies on `cells`, with no answer to any other. It proves nothing, but
    /// can guide a search on a bounded board.
    pub fn restricted_to(
        &self,
        cells: impl IntoIterator<Item = Point>,
    ) -> Result<Certificate, FormatError> {
        let (mut builder, mut ids) = (Builder::new(), HashMap::default());
        let mut root = Node {
            play: self.play,
            ..Node::default()
        };
        for reply in cells {
            if self.start.at(reply).is_some() {
                continue;
            }
            let (image, _, map) = self.section_for(reply);
            let node = match ids.get(&image) {
                Some(&node) => node,
                None => builder.import(&self.after_reply(image)?),
            };
            ids.insert(image, node);
            root.replies.push((reply, Link { node, map }));
        }
        builder.add(root);
        builder.finish(self.position.clone(), self.winner())
    }

    /// The image of a reply that stands for it, that image's own nodes, and the map back from it.
    fn section_for(&self, reply: Point) -> (Point, &[Node], Map) {
        let section = (self.sections).get(&earliest_image(&self.symmetries, reply).0);
        let listed = section.map(|section| section.reply);
        let (image, back) = standing_for(&self.symmetries, reply, listed);
        (image, section.map_or(&[], |section| &section.nodes), back)
    }

    fn far_nodes_at(&self, reply: Point) -> Vec<Node> {
        let is_far = |cell| self.far_cells.contains(&cell);
        let place = |node| placed(node, self.far_stone, reply, is_far);
        self.far.nodes().iter().map(place).collect()
    }

    pub(crate) fn far(&self) -> (Point, &[Node]) {
        (self.far_stone, self.far.nodes())
    }

    pub(crate) fn sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.values()
    }
}

/// The image of a reply that stands for it, and the map back from that. It is the `listed` one, if
/// there is such, and else the earliest.
pub(crate) fn standing_for(
    symmetries: &[Map],
    reply: Point,
    listed: Option<Point>,
) -> (Point, Map) {
    let Some(listed) = listed else {
        let (earliest, to_earliest) = earliest_image(symmetries, reply);
        return (earliest, to_earliest.inverse());
    };
    let back = symmetries.iter().find(|map| map.apply(listed) == reply);
    (listed, *back.expect("both are images of one cell"))
}

/// A far node with its far cells shifted as the far stone is to `reply`.
pub(crate) fn placed(
    node: &Node,
    far_stone: Point,
    reply: Point,
    is_far: impl Fn(Point) -> bool,
) -> Node {
    let shift = Map::new(0, reply.x - far_stone.x, reply.y - far_stone.y);
    let place = |cell: Point| match is_far(cell) {
        true => (shift.apply(cell), true),
        false => (cell, false),
    };
    let mut replies = node.replies.clone();
    // Of two replies that come to lie on one cell, the one that has not moved stays.
    replies.sort_by_cached_key(|&(cell, _)| place(cell));
    replies
        .iter_mut()
        .for_each(|(cell, _)| *cell = place(*cell).0);
    replies.dedup_by_key(|&mut (cell, _)| cell);
    Node {
        play: node.play.map(|cell| place(cell).0),
        replies,
        other: node.other,
    }
}

pub(crate) fn started(
    position: &Position,
    winner: Color,
    play: Option<Point>,
) -> Result<Position, FormatError> {
    let game = position.game();
    if (game.rule, game.board) != (Rule::Freestyle, Board::UNBOUNDED) {
        return Err(invalid("format 2 is for freestyle on the unbounded board"));
    }
    if position.stone_count() > MAX_STONES {
        return Err(invalid(format!(
            "format 2 takes at most {MAX_STONES} starting stones"
        )));
    }
    if play.is_some() != (position.turn() == winner) {
        return Err(invalid(
            "the first move must be `-` exactly when the loser is to move",
        ));
    }
    play.map_or_else(|| Ok(position.clone()), |play| played(position, play))
}

fn played(position: &Position, cell: Point) -> Result<Position, FormatError> {
    let mut next = position.clone();
    next.play(cell).map_err(invalid)?;
    Ok(next)
}

/// The loser's reply after which `proof` starts.
fn reply_in(start: &Position, proof: &Certificate) -> Result<Point, FormatError> {
    let stones = proof.position().stones(start.turn()).iter().copied();
    let mut new = stones.filter(|&stone| start.at(stone).is_none());
    let leads_there = |&reply: &Point| {
        proof.winner() != start.turn()
            && played(start, reply).is_ok_and(|next| next == *proof.position())
    };
    (new.next().filter(leads_there))
        .ok_or_else(|| invalid("the proof is not of the position after a reply"))
}

/// Whether `cell` is nearer to the far stone than to any other.
pub(crate) fn is_far(start: &Position, far_stone: Point, cell: Point) -> bool {
    let distance =
        |stone: &Point| i64::from(cell.x - stone.x).pow(2) + i64::from(cell.y - stone.y).pow(2);
    let mut stones = (start.stones(Color::Black).iter()).chain(start.stones(Color::White));
    stones.all(|stone| distance(&far_stone) < distance(stone))
}

/// The nodes of `proof` that are not `known`, numbered on from `count`, with its root last.
fn new_nodes(proof: &Certificate, known: &HashMap<&Node, u32>, count: usize) -> Vec<Node> {
    let (mut ids, mut nodes) = (Vec::<u32>::new(), Vec::new());
    for node in proof.nodes() {
        let mut node = node.clone();
        (node.links_mut()).for_each(|link| link.node = ids[link.node as usize]);
        let next = (count + nodes.len()) as u32;
        let is_root = ids.len() + 1 == proof.nodes().len();
        match known.get(&node) {
            Some(&id) if !is_root || id + 1 == next => ids.push(id),
            _ => {
                ids.push(next);
                nodes.push(node);
            }
        }
    }
    nodes
}
