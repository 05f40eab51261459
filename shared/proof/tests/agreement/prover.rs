//! Makes right certificates by trial and error, listing few replies and reusing nodes wherever they happen to work.

use fastrand::Rng;
use five_game::{Color, Map, Point, Rule};
use five_proof::{Builder, Certificate, Link, Node};

use crate::literal::{Literal, Plain};

pub struct Prover<'a> {
    literal: Literal,
    rng: &'a mut Rng,
    budget: u64,
}

impl Prover<'_> {
    /// A win in at most `depth` moves before the five, not counting blocks.
    pub fn prove(
        board: &Plain,
        turn: Color,
        winner: Color,
        depth: u32,
        budget: u64,
        rng: &mut Rng,
    ) -> Option<Certificate> {
        let mut prover = Prover {
            literal: Literal::new(Vec::new(), winner),
            rng,
            budget,
        };
        let root = if turn == winner {
            prover.winner_moves(board, depth)?
        } else {
            prover.loser_moves(board, None, depth)?
        };
        let root = prover.literal.nodes[root.node as usize].clone();
        let mut builder = Builder::new();
        let mut ids = Vec::new();
        for mut node in prover.literal.nodes.into_iter().chain([root]) {
            let links = node
                .replies
                .iter_mut()
                .map(|(_, link)| link)
                .chain(&mut node.other);
            links.for_each(|link| link.node = ids[link.node as usize]);
            ids.push(builder.add(node));
        }
        builder.finish(board.position(turn)?, winner).ok()
    }

    fn add(&mut self, node: Node) -> Link {
        self.literal.nodes.push(node);
        Link::to(self.literal.nodes.len() as u32 - 1)
    }

    fn winner_moves(&mut self, board: &Plain, depth: u32) -> Option<Link> {
        let winner = self.literal.winner;
        let mut moves = board.cells_with(None);
        self.rng.shuffle(&mut moves);
        moves.retain(|&cell| board.is_legal(winner, cell));
        moves.sort_by_cached_key(|&cell| std::cmp::Reverse(promise(board, winner, cell)));
        moves.truncate(5);
        (0..depth).find_map(|depth| {
            moves
                .iter()
                .find_map(|&cell| self.loser_moves(&board.with(cell, winner), Some(cell), depth))
        })
    }

    /// A link that wins: to an old node if one does, else to a new one, often disguised.
    fn link(&mut self, board: &Plain, depth: u32) -> Option<Link> {
        let count = self.literal.nodes.len() as u32;
        let mut old = (count.saturating_sub(4)..count).map(Link::to);
        if let Some(link) = old.find(|&link| self.literal.winner_moves(board, Some(link))) {
            return Some(link);
        }
        let link = self.winner_moves(board, depth)?;
        let disguised = match self.rng.u8(..4) {
            0 => {
                let own_stone = self.rng.choice(board.cells_with(Some(self.literal.winner)));
                self.add(Node {
                    play: own_stone,
                    replies: Vec::new(),
                    other: Some(link),
                })
            }
            1 => {
                let map = Map::new(self.rng.u8(..8), self.rng.i32(-9..9), self.rng.i32(-9..9));
                let node = self.literal.nodes[link.node as usize].clone();
                let moved = Node {
                    play: node.play.map(|cell| map.apply(cell)),
                    replies: node
                        .replies
                        .iter()
                        .map(|&(cell, link)| (map.apply(cell), link.under(map)))
                        .collect(),
                    other: node.other.map(|link| link.under(map)),
                };
                self.add(moved).under(map.inverse())
            }
            _ => link,
        };
        Some(disguised)
    }

    fn loser_moves(&mut self, board: &Plain, play: Option<Point>, depth: u32) -> Option<Link> {
        let (winner, loser) = (self.literal.winner, self.literal.winner.opponent());
        self.literal.work += 1;
        if self.literal.work > self.budget || board.five_point(loser).is_some() {
            return None;
        }
        let mut node = Node {
            play,
            ..Node::default()
        };
        let replies = board.cells_with(None);
        match board.five_point(winner) {
            Some(block) if self.rng.bool() => {
                node.other = self.link(&board.with(block, loser), depth)
            }
            Some(_) => {}
            None if board.game.rule == Rule::Freestyle
                && replies.len() < 16
                && self.rng.u8(..4) == 0 => {}
            None => node.other = Some(self.link(board, depth)?),
        }
        // Listing a reply also changes the games in which a four is blocked first, so go round until all holds.
        loop {
            let at = self.add(node.clone());
            let listed = node.replies.len();
            for &reply in &replies {
                if !self.literal.answers(board, at, reply) {
                    node.replies
                        .push((reply, self.link(&board.with(reply, loser), depth)?));
                }
            }
            if node.replies.len() == listed {
                return self.literal.loser_moves(board, at).then_some(at);
            }
        }
    }
}

/// How well a move builds on the mover's open windows.
fn promise(board: &Plain, color: Color, cell: Point) -> u32 {
    let mut score = 0;
    for (dx, dy) in [(1, 0), (0, 1), (1, 1), (1, -1)] {
        for start in -4..=0 {
            let window = [0, 1, 2, 3, 4].map(|i| {
                board.get(Point::new(
                    cell.x + dx * (start + i),
                    cell.y + dy * (start + i),
                ))
            });
            if window
                .iter()
                .all(|&held| held == Some(None) || held == Some(Some(color)))
            {
                score += 1
                    << (2 * window
                        .iter()
                        .filter(|&&held| held == Some(Some(color)))
                        .count());
            }
        }
    }
    score
}
