//! Turning certificates round. A reply left out by symmetry is the obstacle: which one of a
//! mirrored set must be answered depends on the board's row order, and that does not turn.

use std::collections::HashMap;

use five_game::{Color, Map, Point, Position};

use crate::builder::reachable;
use crate::certificate::invalid;
use crate::check::check_noting_omissions;
use crate::nodes::{answer, next_move};
use crate::{Certificate, CheckOptions, FormatError, Link, Node};

/// Format 1 lets replies be left out only in positions with at most this many stones.
pub(crate) const MAX_SYMMETRIC_STONES: usize = 5;

/// The loser's turns that rely on a reply left out there or further down, each with the replies
/// that its pass does not answer.
pub(crate) type Omissions = HashMap<(Position, Link), Vec<Point>>;

/// The symmetries by which replies may be left out.
pub(crate) fn usable_symmetries(position: &Position) -> Vec<Map> {
    if may_omit(position) {
        position.symmetries()
    } else {
        vec![Map::IDENTITY]
    }
}

fn may_omit(position: &Position) -> bool {
    position.game().board.size().is_some() && position.stone_count() <= MAX_SYMMETRIC_STONES
}

/// The first of a cell's images in row order, and the symmetry that takes the cell there.
pub(crate) fn earliest_image(symmetries: &[Map], cell: Point) -> (Point, Map) {
    let images = symmetries
        .iter()
        .map(|&symmetry| (symmetry.apply(cell), symmetry));
    images
        .min_by_key(|&(image, _)| image)
        .unwrap_or((cell, Map::IDENTITY))
}

impl Certificate {
    /// The same strategy with no reply left out by symmetry, so that a link may map it.
    ///
    /// Only the checker knows which replies matter, so it is run, without limits, if play can reach a
    /// symmetric position of at most five stones. A wrong certificate comes back unchanged.
    pub fn with_mirrors_listed(&self) -> Certificate {
        let listed = || {
            let (play, at) = match self.root().play {
                Some(_) => next_move(self, self.position(), self.root_link())
                    .map(|(point, at)| (Some(point), at))?,
                None => (None, self.root_link()),
            };
            let position = played(self.position(), play)?;
            self.meets_symmetry(&position, at).then_some(())?;
            let checked = check_noting_omissions(self, &CheckOptions::default()).ok();
            let (_, omissions) = checked.filter(|(checked, _)| checked.omits_mirrors)?;
            let mut lister = Lister {
                certificate: self,
                omissions,
                nodes: self.nodes().to_vec(),
            };
            let root = lister.node(&position, play, at);
            Certificate::new(
                self.position().clone(),
                self.winner(),
                reachable(&lister.nodes, root),
            )
            .ok()
        };
        listed().unwrap_or_else(|| self.clone())
    }

    /// The certificate of the mapped position. On a bounded board `map` must be one of the board's
    /// symmetries. If it turns the board, it costs as much as [`Certificate::with_mirrors_listed`].
    pub fn mapped(&self, map: Map) -> Result<Certificate, FormatError> {
        if self
            .position()
            .game()
            .board
            .symmetries()
            .is_some_and(|maps| !maps.contains(&map))
        {
            return Err(invalid("the map is no symmetry of the board"));
        }
        let position = self.position().mapped(map).map_err(invalid)?;
        let listed = if map.symmetry() == 0 {
            self.clone()
        } else {
            self.with_mirrors_listed()
        };
        let mut nodes = listed.into_nodes();
        // Moving every node, and not just the root, lets equal parts of different certificates be shared.
        for node in &mut nodes {
            *node = node.moved(map);
        }
        Certificate::new(position, self.winner(), nodes)
    }

    /// Whether replies may be left out at this turn of the loser or at a later one.
    fn meets_symmetry(&self, position: &Position, at: Link) -> bool {
        if !may_omit(position) {
            return false;
        }
        let has_room_for_reply = position.stone_count() + 2 <= MAX_SYMMETRIC_STONES;
        let replies = position
            .game()
            .board
            .cells()
            .filter(|_| has_room_for_reply)
            .into_iter()
            .flatten();
        position.symmetries().len() > 1
            || std::iter::once(None).chain(replies.map(Some)).any(|reply| {
                self.next_turn(position, at, reply)
                    .is_some_and(|(next, _, at)| self.meets_symmetry(&next, at))
            })
    }

    /// The loser's next turn after a legal reply or a pass: the position, the winner's move and the node.
    fn next_turn(
        &self,
        position: &Position,
        at: Link,
        reply: Option<Point>,
    ) -> Option<(Position, Point, Link)> {
        let mut position = played(position, reply)?;
        if reply.is_none() {
            position.pass();
        }
        let (point, at) = answer(self, &position, at, reply)?;
        Some((played(&position, Some(point))?, point, at))
    }
}

/// The position after a legal move, if one is given.
fn played(position: &Position, point: Option<Point>) -> Option<Position> {
    let mut next = position.clone();
    if let Some(point) = point {
        let is_foul = position.turn() == Color::Black && position.is_forbidden(point);
        next.play(point).ok().filter(|()| !is_foul)?;
    }
    Some(next)
}

/// Writes a node of its own for each turn that relies on symmetry.
struct Lister<'a> {
    certificate: &'a Certificate,
    omissions: Omissions,
    nodes: Vec<Node>,
}

impl Lister<'_> {
    /// An unmapped node that plays `play`, reaching `position`, and then does what `at` does.
    fn node(&mut self, position: &Position, play: Option<Point>, at: Link) -> Node {
        let Some(open) = self.omissions.get(&(position.clone(), at)).cloned() else {
            return Node {
                play,
                ..self.certificate.node(at).mapped(at.map)
            };
        };
        let symmetries = position.symmetries();
        let mut links = HashMap::new();
        let mut replies = Vec::new();
        for reply in open {
            let (answered, mirror) = match self.certificate.listed(at, reply) {
                Some(_) => (reply, Map::IDENTITY),
                None => earliest_image(&symmetries, reply),
            };
            let link = *links
                .entry(answered)
                .or_insert_with(|| self.link(position, at, Some(answered)));
            replies.extend(link.map(|link| (reply, link.under(mirror.inverse()))));
        }
        Node {
            play,
            replies,
            other: self.link(position, at, None),
        }
    }

    fn link(&mut self, position: &Position, at: Link, reply: Option<Point>) -> Option<Link> {
        let (next, point, next_at) = self.certificate.next_turn(position, at, reply)?;
        let is_block = next_at == at;
        if !is_block && !self.omissions.contains_key(&(next.clone(), next_at)) {
            return Some(next_at);
        }
        let node = self.node(&next, Some(point), next_at);
        self.nodes.push(node);
        Some(Link::to(self.nodes.len() as u32 - 1))
    }
}
