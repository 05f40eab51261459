//! Follows a certificate to a later position. What it finds there goes through the checker again.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use five_game::{Color, Map, Point, Position};

use super::blockades::Blockades;
use super::{Answer, Cell, DrawCertificate, DrawNode, DrawNodes, cell_of, point_of};
use crate::{CheckError, CheckOptions};

/// The nodes that may be tried for one image of a position.
const MAX_TRIES: usize = 20_000;
/// A right certificate may hold a chain that is deeper than the stack.
const MAX_DEPTH: usize = 500;
/// In a link, it marks a new node and not one of the book's.
const NEW: u32 = 1 << 31;

/// A checked certificate, with the promises of its blockades.
pub struct DrawBook {
    certificate: DrawCertificate,
    blockades: Blockades,
}

/// A checked claim on a later position. Its first nodes stand in for `parts` of the book.
pub struct Followed {
    top: DrawCertificate,
    parts: Vec<u32>,
}

impl Followed {
    /// The defender's move, unless he has one to spare.
    pub fn play(&self) -> Option<Point> {
        self.top.play()
    }
}

impl DrawBook {
    pub fn new(certificate: DrawCertificate, options: &CheckOptions) -> Result<Self, CheckError> {
        let (_, blockades) = certificate.walk(&[], options)?;
        Ok(DrawBook {
            certificate,
            blockades,
        })
    }

    pub fn certificate(&self) -> &DrawCertificate {
        &self.certificate
    }

    /// The claim that `attacker` cannot win a position, if the defender has kept to its strategy in any
    /// order and any image.
    pub fn follow(
        &self,
        position: &Position,
        attacker: Color,
        options: &CheckOptions,
    ) -> Option<Followed> {
        let (start, root) = (
            self.certificate.position(),
            self.certificate.roots[attacker as usize]?,
        );
        let maps = (start.game().board.symmetries()).filter(|_| start.game() == position.game())?;
        maps.into_iter().find_map(|map| {
            let goal = position.mapped(map).ok()?;
            let is_kept =
                |color| (start.stones(color).iter()).all(|&it| goal.at(it) == Some(color));
            (is_kept(Color::Black) && is_kept(Color::White)).then_some(())?;
            let mut way = Way {
                book: self,
                goal: &goal,
                attacker,
                added: Vec::new(),
                tries: MAX_TRIES,
                depth: MAX_DEPTH,
            };
            let answer = way.answer(root, start.clone())?;
            let followed = way.finish(answer, map.inverse())?;
            let promises = followed
                .parts
                .iter()
                .map(|&id| self.blockades.promise_of(id));
            let checked = followed.top.walk(&Vec::from_iter(promises), options);
            checked.is_ok().then_some(followed)
        })
    }

    /// As a certificate of its own.
    pub fn whole(&self, Followed { top, parts }: &Followed) -> DrawCertificate {
        let (mut nodes, mut roots) = (self.certificate.nodes.clone(), top.roots);
        for root in roots.iter_mut().flatten() {
            root.then = nodes.append(&top.nodes, parts, root.then);
        }
        let position = top.position.clone();
        let whole = DrawCertificate {
            position,
            roots,
            nodes,
        };
        whole.only(top.cannot_win()).expect("it has a claim")
    }
}

struct Way<'a> {
    book: &'a DrawBook,
    goal: &'a Position,
    attacker: Color,
    added: Vec<DrawNode>,
    tries: usize,
    depth: usize,
}

/// The goal's stones, under the names that a blockade has for their cells.
struct Stones {
    attacker: Vec<Cell>,
    defender: Vec<Cell>,
}

impl Stones {
    fn renamed(&self, name: impl Fn(Cell) -> Cell) -> Stones {
        let [attacker, defender] = [&self.attacker, &self.defender]
            .map(|cells| cells.iter().map(|&cell| name(cell)).collect());
        Stones { attacker, defender }
    }
}

impl Way<'_> {
    fn add(&mut self, node: DrawNode) -> u32 {
        self.added.push(node);
        NEW | (self.added.len() - 1) as u32
    }

    /// The goal's answer, given that of the earlier position `at`.
    fn answer(&mut self, Answer { play, then }: Answer, mut at: Position) -> Option<Answer> {
        let (size, defender) = (self.book.certificate.size(), self.attacker.opponent());
        self.tries = self.tries.checked_sub(1)?;
        if at == *self.goal {
            return Some(Answer { play, then });
        } else if self.goal.turn() == defender && !self.goal.five_points(defender).is_empty() {
            let then = self.add(DrawNode::EMPTY);
            return Some(Answer { play: None, then });
        }
        let Some(replies) = self.book.certificate.nodes.replies(then) else {
            let cells = |color| {
                self.goal
                    .stones(color)
                    .iter()
                    .flat_map(|&it| cell_of(it, size))
            };
            let stones = Stones {
                attacker: cells(self.attacker).collect(),
                defender: cells(defender).collect(),
            };
            let rest = self.after_move(play, then, &stones)?;
            return (rest.play.is_none() || self.goal.turn() == defender).then_some(rest);
        };
        if at.turn() == defender {
            let point = point_of(play?, size);
            (self.goal.at(point) == Some(defender)).then(|| at.play(point).ok())??;
            return self.answer(Answer { play: None, then }, at);
        }
        replies.into_iter().find_map(|(reply, answer)| {
            let point = point_of(reply?, size);
            (self.goal.at(point) == Some(self.attacker)).then_some(())?;
            self.answer(answer, at.after(point)?)
        })
    }

    /// [`Way::rest_of`] for a blockade that comes after a move.
    fn after_move(&mut self, play: Option<Cell>, id: u32, stones: &Stones) -> Option<Answer> {
        match play.filter(|cell| !stones.defender.contains(cell)) {
            None => self.rest_of(id, stones),
            Some(cell) if stones.attacker.contains(&cell) => None,
            play => {
                let rest = self.rest_of(id, stones).filter(|it| it.play.is_none())?;
                Some(Answer { play, ..rest })
            }
        }
    }

    /// What is left of a blockade among these stones, with the one move that it may need first.
    fn rest_of(&mut self, id: u32, stones: &Stones) -> Option<Answer> {
        if !self.book.blockades.carries_any(id, &stones.attacker) {
            return Some(Answer {
                play: None,
                then: id,
            });
        }
        (self.tries, self.depth) = (self.tries.checked_sub(1)?, self.depth.checked_sub(1)?);
        let rest = self.rest_of_node(self.book.certificate.nodes.get(id), stones);
        self.depth += 1;
        rest
    }

    fn rest_of_node(&mut self, node: DrawNode, stones: &Stones) -> Option<Answer> {
        let (play, rest) = match node {
            DrawNode::All {
                mut pairs,
                mut parts,
            } => {
                pairs.retain(|pair| !pair.iter().any(|cell| stones.defender.contains(cell)));
                let is_attacked = |cell: &Cell| stones.attacker.contains(cell);
                let mut needed = Vec::new();
                for pair in pairs.extract_if(.., |pair| pair.iter().any(is_attacked)) {
                    needed.push(pair.into_iter().find(|cell| !is_attacked(cell))?);
                }
                for part in &mut parts {
                    let rest = self.rest_of(*part, stones)?;
                    needed.extend(rest.play);
                    *part = rest.then;
                }
                (needed.len() <= 1).then_some((needed.pop(), DrawNode::All { pairs, parts }))?
            }
            DrawNode::Any(moves) => {
                let mut with_move = None;
                for (cell, then) in moves {
                    match self.after_move(Some(cell), then, stones) {
                        Some(rest) if rest.play.is_none() => return Some(rest),
                        rest => with_move = with_move.or(rest),
                    }
                }
                return with_move;
            }
            DrawNode::Swap([a, b], of) => {
                let other = |cell| {
                    [(a, b), (b, a)]
                        .iter()
                        .find(|it| it.0 == cell)
                        .map_or(cell, |it| it.1)
                };
                let rest = self.rest_of(of, &stones.renamed(other))?;
                (rest.play.map(other), DrawNode::Swap([a, b], rest.then))
            }
            DrawNode::Turn(symmetry, of) => {
                let size = self.book.certificate.size();
                let map = self.goal.game().board.symmetries()?[usize::from(symmetry)];
                let image = |map: Map, cell| {
                    cell_of(map.apply(point_of(cell, size)), size)
                        .expect("it is one of the board's")
                };
                let rest = self.rest_of(of, &stones.renamed(|cell| image(map.inverse(), cell)))?;
                let play = rest.play.map(|cell| image(map, cell));
                (play, DrawNode::Turn(symmetry, rest.then))
            }
            DrawNode::Replies(_) => return None,
        };
        let then = self.add(rest);
        Some(Answer { play, then })
    }

    /// Of the book's nodes it copies only the replies, which the checker has to play out again.
    fn finish(self, Answer { play, then }: Answer, to_asker: Map) -> Option<Followed> {
        let book = &self.book.certificate.nodes;
        let (mut parts, mut copied, mut waiting) = (BTreeSet::new(), BTreeMap::new(), vec![then]);
        while let Some(id) = waiting.pop() {
            if id < NEW && book.is_blockade(id) {
                parts.insert(id);
            } else if let Entry::Vacant(place) = copied.entry(id) {
                let node = place.insert(match id < NEW {
                    true => book.get(id),
                    false => self.added[(id - NEW) as usize].clone(),
                });
                waiting.extend(node.links_mut().into_iter().map(|link| *link));
            }
        }
        let (mut nodes, mut ids) = (DrawNodes::default(), BTreeMap::new());
        for (id, mut node) in (parts.iter().map(|&id| (id, DrawNode::EMPTY))).chain(copied) {
            (node.links_mut().into_iter()).for_each(|link| *link = ids[link]);
            ids.insert(id, nodes.push(node));
        }
        let (mut roots, then) = ([None; 2], ids[&then]);
        roots[self.attacker as usize] = Some(Answer { play, then });
        let top = DrawCertificate::new(self.goal.clone(), roots, nodes).ok()?;
        Some(Followed {
            top: top.mapped(to_asker),
            parts: Vec::from_iter(parts),
        })
    }
}
