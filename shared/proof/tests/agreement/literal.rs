//! The meaning of a certificate, word for word: every reply is tried, and there are no zones.

use std::collections::HashMap;

use five_game::{Color, Game, Legality, Map, Point, Position, Rule, Square, black_legality};
use five_proof::{Certificate, Link, Node};

/// A bounded board as a plain array.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Plain {
    pub game: Game,
    size: i32,
    cells: Vec<Option<Color>>,
    empty: Vec<Point>,
}

impl Plain {
    pub fn new(position: &Position) -> Plain {
        let game = position.game();
        let cells = game
            .board
            .cells()
            .unwrap()
            .map(|cell| position.at(cell))
            .collect();
        let empty = game
            .board
            .cells()
            .unwrap()
            .filter(|&cell| position.at(cell).is_none())
            .collect();
        Plain {
            game,
            size: game.board.size().unwrap().into(),
            cells,
            empty,
        }
    }

    pub fn position(&self, turn: Color) -> Option<Position> {
        let [black, white] = [Color::Black, Color::White].map(|color| self.cells_with(Some(color)));
        Position::from_stones(self.game, &black, &white, turn).ok()
    }

    /// `None` off the board.
    pub fn get(&self, cell: Point) -> Option<Option<Color>> {
        let is_on_board = (0..self.size).contains(&cell.x) && (0..self.size).contains(&cell.y);
        is_on_board.then(|| self.cells[(cell.y * self.size + cell.x) as usize])
    }

    pub fn with(&self, cell: Point, content: impl Into<Option<Color>>) -> Plain {
        let mut next = self.clone();
        let content = content.into();
        next.cells[(cell.y * self.size + cell.x) as usize] = content;
        next.empty.retain(|&other| other != cell);
        next.empty.extend(content.is_none().then_some(cell));
        next
    }

    pub fn cells_with(&self, content: Option<Color>) -> Vec<Point> {
        let found = (0..).zip(&self.cells).filter(|&(_, &held)| held == content);
        found
            .map(|(index, _)| Point::new(index % self.size, index / self.size))
            .collect()
    }

    pub fn makes_five(&self, color: Color, cell: Point) -> bool {
        [(1, 0), (0, 1), (1, 1), (1, -1)]
            .into_iter()
            .any(|(dx, dy)| {
                let holds = |step: i32| {
                    self.get(Point::new(cell.x + dx * step, cell.y + dy * step))
                        == Some(Some(color))
                };
                let length = 1
                    + (1..).take_while(|&step| holds(step)).count()
                    + (1..).take_while(|&step| holds(-step)).count();
                length == 5 || (length > 5 && !self.game.rule.needs_exact_five(color))
            })
    }

    pub fn five_point(&self, color: Color) -> Option<Point> {
        self.empty
            .iter()
            .copied()
            .find(|&cell| self.makes_five(color, cell))
    }

    pub fn is_legal(&self, color: Color, cell: Point) -> bool {
        let square = |cell| match self.get(cell) {
            Some(None) => Square::Empty,
            Some(Some(Color::Black)) => Square::Black,
            _ => Square::Blocked,
        };
        let has_bans = (self.game.rule, color) == (Rule::Renju, Color::Black);
        square(cell) == Square::Empty
            && !(has_bans && black_legality(&square, cell) == Legality::Forbidden)
    }

    pub fn mirrors_earlier_cell(&self, cell: Point) -> bool {
        let stones = || {
            self.game
                .board
                .cells()
                .unwrap()
                .filter(|&stone| self.get(stone) != Some(None))
        };
        let keeps = |map: &Map| stones().all(|stone| self.get(map.apply(stone)) == self.get(stone));
        self.cells.iter().flatten().count() <= 5
            && self
                .game
                .board
                .symmetries()
                .unwrap()
                .iter()
                .any(|map| map.apply(cell) < cell && keeps(map))
    }
}

pub struct Literal {
    pub nodes: Vec<Node>,
    pub winner: Color,
    known: HashMap<(Plain, Link), bool>,
    /// How many replies have been tried.
    pub work: u64,
}

impl Literal {
    pub fn new(nodes: Vec<Node>, winner: Color) -> Literal {
        Literal {
            nodes,
            winner,
            known: HashMap::new(),
            work: 0,
        }
    }

    pub fn accepts(certificate: &Certificate) -> bool {
        let mut literal = Literal::new(certificate.nodes().to_vec(), certificate.winner());
        let board = Plain::new(certificate.position());
        let root = Link::to(certificate.nodes().len() as u32 - 1);
        if certificate.position().turn() == certificate.winner() {
            literal.winner_moves(&board, Some(root))
        } else {
            literal.loser_moves(&board, root)
        }
    }

    pub fn winner_moves(&mut self, board: &Plain, link: Option<Link>) -> bool {
        if board.five_point(self.winner).is_some() {
            return true;
        }
        let Some(at) = link else { return false };
        let node = &self.nodes[at.node as usize];
        match node.play.map(|cell| at.map.apply(cell)) {
            None => false,
            Some(cell) if board.get(cell) == Some(Some(self.winner)) => {
                self.winner_moves(board, node.other.map(|link| link.under(at.map)))
            }
            Some(cell) => self.winner_plays(board, cell, at),
        }
    }

    fn winner_plays(&mut self, board: &Plain, cell: Point, at: Link) -> bool {
        board.is_legal(self.winner, cell) && self.loser_moves(&board.with(cell, self.winner), at)
    }

    pub fn loser_moves(&mut self, board: &Plain, at: Link) -> bool {
        if let Some(&holds) = self.known.get(&(board.clone(), at)) {
            return holds;
        }
        let node = &self.nodes[at.node as usize];
        let replies = board.cells_with(None);
        let needs_no_pass = board.game.rule == Rule::Freestyle
            && node.other.is_none()
            && !node.replies.is_empty()
            && !replies.is_empty();
        let pass = node.other.map(|link| link.under(at.map));
        let holds = board.five_point(self.winner.opponent()).is_none()
            && (needs_no_pass || self.winner_moves(board, pass))
            && replies
                .into_iter()
                .all(|reply| self.answers(board, at, reply));
        self.known.insert((board.clone(), at), holds);
        holds
    }

    pub fn answers(&mut self, board: &Plain, at: Link, reply: Point) -> bool {
        self.work += 1;
        let loser = self.winner.opponent();
        let next = board.with(reply, loser);
        if next.five_point(self.winner).is_some() || !board.is_legal(loser, reply) {
            return true;
        }
        let node = &self.nodes[at.node as usize];
        if let Some((_, link)) = node
            .replies
            .iter()
            .find(|&&(cell, _)| at.map.apply(cell) == reply)
        {
            self.winner_moves(&next, Some(link.under(at.map)))
        } else if board.mirrors_earlier_cell(reply) {
            true
        } else if let Some(threat) = next.five_point(loser) {
            self.winner_plays(&next, threat, at)
        } else {
            self.winner_moves(&next, node.other.map(|link| link.under(at.map)))
        }
    }
}
