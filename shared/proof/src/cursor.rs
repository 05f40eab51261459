//! Playing a game by a certificate.

use five_game::{Color, Map, Point, Position};

use crate::mirrors::{earliest_image, usable_symmetries};
use crate::nodes::{answer, next_move};
use crate::{Certificate, Link, Node, Nodes};

/// A place in the games that a certificate allows. What it says is true if the certificate is right.
#[derive(Clone)]
pub struct Cursor<'a> {
    nodes: &'a dyn Nodes,
    winner: Color,
    /// As the certificate sees it, which a reply left out by symmetry makes differ from the player's view.
    position: Position,
    /// From the certificate's view to the player's.
    view: Map,
    /// The node at which the loser moves, now or after `winner_move`.
    at: Link,
    winner_move: Option<Point>,
}

impl Certificate {
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::new(self, self.root_link(), self.position(), self.winner())
    }

    /// The certificate of the position after `moves`. `None` if a move is illegal, the winner leaves
    /// his strategy, or the game ends. It may cost as much as [`Certificate::mapped`].
    pub fn follow(&self, moves: &[Point]) -> Option<Certificate> {
        let mut cursor = self.cursor();
        moves
            .iter()
            .all(|&point| cursor.play(point))
            .then(|| cursor.certificate())?
    }

    /// [`Cursor::main_line`] from the start.
    pub fn main_line(&self) -> Vec<Point> {
        self.cursor().main_line()
    }
}

impl std::fmt::Debug for Cursor<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:?} at {:?}", self.position, self.at)
    }
}

impl<'a> Cursor<'a> {
    /// At the start of a strategy that need not be in memory as a whole.
    #[doc(hidden)]
    pub fn new(nodes: &'a dyn Nodes, root: Link, position: &Position, winner: Color) -> Cursor<'a> {
        let mut cursor = Cursor {
            nodes,
            winner,
            position: position.clone(),
            view: Map::IDENTITY,
            at: root,
            winner_move: None,
        };
        if position.turn() == winner {
            cursor.prepare(next_move(nodes, position, root));
        }
        cursor
    }

    pub fn position(&self) -> Position {
        self.position
            .mapped(self.view)
            .expect("the view is a symmetry of the board")
    }

    /// `None` unless the winner is to move.
    pub fn winner_move(&self) -> Option<Point> {
        self.winner_move.map(|point| self.view.apply(point))
    }

    /// The id of the node that holds the strategy from here on.
    pub fn node_id(&self) -> u32 {
        self.at.node
    }

    /// Plays the winner's move or any legal reply. For another move, returns false and stays.
    pub fn play(&mut self, point: Point) -> bool {
        let point = self.view.inverse().apply(point);
        if self.position.turn() == self.winner {
            let is_played = self.winner_move == Some(point) && self.position.play(point).is_ok();
            self.winner_move.take_if(|_| is_played);
            return is_played;
        }
        let is_listed = || (self.nodes.node(self.at.node).listed(self.at.map, point)).is_some();
        let (reply, mirror) = match self.nodes.lists_mirrors() || is_listed() {
            true => (point, Map::IDENTITY),
            false => earliest_image(&usable_symmetries(&self.position), point),
        };
        let is_foul = self.position.turn() == Color::Black && self.position.is_forbidden(reply);
        if is_foul || self.position.play(reply).is_err() {
            return false;
        }
        self.view = self.view.after(mirror.inverse());
        self.prepare(answer(self.nodes, &self.position, self.at, Some(reply)));
        true
    }

    /// The loser's replies that have a link of their own here. Some may be taken or forbidden.
    pub fn listed_replies(&self) -> Vec<Point> {
        if self.position.turn() == self.winner {
            return Vec::new();
        }
        let map = self.view.after(self.at.map);
        let replies = &self.nodes.node(self.at.node).replies;
        replies.iter().map(|&(cell, _)| map.apply(cell)).collect()
    }

    /// Passes for the loser. If he is not to move, or the pass is left out, returns false and stays.
    pub fn pass(&mut self) -> bool {
        if self.position.turn() == self.winner || self.position.outcome().is_some() {
            return false;
        }
        let mut passed = self.position.clone();
        passed.pass();
        self.prepare(answer(self.nodes, &passed, self.at, None));
        if self.winner_move.is_some() {
            self.position = passed;
        }
        self.winner_move.is_some()
    }

    /// One game up to the five, in which the loser picks the listed replies with the longest lines below them.
    pub fn main_line(&self) -> Vec<Point> {
        let heights = self.nodes.heights();
        let (mut cursor, mut line) = (self.clone(), Vec::new());
        while let Some(point) = cursor
            .candidates(&heights)
            .into_iter()
            .find(|&point| cursor.play(point))
        {
            line.push(point);
        }
        line
    }

    /// The strategy from here on; `None` once the game is over. It may cost as much as [`Certificate::mapped`].
    pub fn certificate(&self) -> Option<Certificate> {
        let root = Node {
            play: self.winner_move,
            ..self.nodes.node(self.at.node).mapped(self.at.map)
        };
        let makes_five =
            self.winner_move.is_some() && !self.position.five_points(self.winner).is_empty();
        let root = if makes_five {
            Node {
                play: root.play,
                ..Node::default()
            }
        } else {
            root
        };
        let part =
            Certificate::new(self.position.clone(), self.winner, self.nodes.below(root)).ok()?;
        if self.view == Map::IDENTITY {
            Some(part)
        } else {
            part.mapped(self.view).ok()
        }
    }

    /// Chooses the winner's move: a five if there is one, else `planned`.
    fn prepare(&mut self, planned: Option<(Point, Link)>) {
        let five = self
            .position
            .five_points(self.winner)
            .first()
            .map(|&five| (five, self.at));
        if let Some((point, at)) = five.or(planned) {
            (self.winner_move, self.at) = (Some(point), at);
        }
    }

    /// Moves for the main line, best first.
    fn candidates(&self, heights: &dyn Fn(u32) -> u32) -> Vec<Point> {
        let winner = self.winner;
        if self.position.turn() == winner {
            return self.winner_move().into_iter().collect();
        }
        let mut replies = self.nodes.node(self.at.node).mapped(self.at.map).replies;
        replies.sort_by_cached_key(|(_, link)| std::cmp::Reverse(heights(link.node)));
        let blocks = self.position.five_points(winner);
        let beside = |stone: &Point| {
            [(1, 0), (0, 1), (-1, 0), (0, -1)]
                .map(|(dx, dy)| Point::new(stone.x + dx, stone.y + dy))
        };
        let any_cell = self.position.stones(winner).iter().flat_map(beside);
        let any_cell = any_cell.chain(self.position.game().board.cells().into_iter().flatten());
        let points = blocks
            .into_iter()
            .chain(replies.into_iter().map(|(cell, _)| cell))
            .chain(any_cell);
        points.map(|point| self.view.apply(point)).collect()
    }
}
