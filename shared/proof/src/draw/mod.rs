//! Format 3: the claim that a colour cannot win, for one colour or both. docs/draw-proofs.md defines it.

mod blockades;
mod book;
mod check;
mod edits;
mod nodes;
pub(crate) mod text;

use std::io::{self, Write};

use five_game::{Color, Colors, Outcome, Point, Position};

pub use self::blockades::Promise;
pub use self::book::{DrawBook, Followed};
pub use self::nodes::{Answer, Cell, DrawNode, DrawNodes};
use self::nodes::{read_cell, write_cell};
use crate::certificate::invalid;
use crate::varint::{Reader, Writer};
use crate::{FormatError, binary};

const COLORS: [Color; 2] = [Color::Black, Color::White];

/// A well-formed claim. Only [`DrawCertificate::check`] tells whether it is right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DrawCertificate {
    position: Position,
    /// By the colour that cannot win.
    roots: [Option<Answer>; 2],
    nodes: DrawNodes,
}

fn point_of(cell: Cell, size: u8) -> Point {
    let size = Cell::from(size);
    Point::new((cell % size).into(), (cell / size).into())
}

fn cell_of(point: Point, size: u8) -> Option<Cell> {
    let side = 0..i32::from(size);
    (side.contains(&point.x) && side.contains(&point.y))
        .then(|| (point.y * side.end + point.x) as Cell)
}

fn size_of_board(position: &Position) -> Result<u8, FormatError> {
    (position.game().board.size()).ok_or_else(|| invalid("format 3 needs a board with a size"))
}

impl DrawCertificate {
    /// Validates the structure. `roots` go by the colour that cannot win.
    pub fn new(
        position: Position,
        roots: [Option<Answer>; 2],
        nodes: DrawNodes,
    ) -> Result<DrawCertificate, FormatError> {
        let cells = Cell::from(size_of_board(&position)?).pow(2);
        if let Some(Outcome::Won(color)) = position.outcome() {
            return Err(invalid(format!(
                "{color} has won already in the starting position"
            )));
        } else if roots == [None; 2] {
            return Err(invalid("there is no claim"));
        }
        for (color, root) in COLORS.into_iter().zip(roots) {
            let Some(Answer { play, then }) = root else {
                continue;
            };
            if then as usize >= nodes.len() || play >= Some(cells) {
                return Err(invalid(format!(
                    "the claim on {color} names no node or no cell; is the file cut short?"
                )));
            } else if play.is_some() && (position.turn() == color || position.outcome().is_some()) {
                return Err(invalid(format!(
                    "the claim on {color} has a move, but the defender is not to move"
                )));
            }
        }
        for (id, node) in (0..).zip(nodes.iter()) {
            validate(id, node, &nodes, cells)
                .map_err(|cause| invalid(format!("node {id} {cause}")))?;
        }
        Ok(DrawCertificate {
            position,
            roots,
            nodes,
        })
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn nodes(&self) -> &DrawNodes {
        &self.nodes
    }

    pub fn roots(&self) -> [Option<Answer>; 2] {
        self.roots
    }

    /// Both for a draw.
    pub fn cannot_win(&self) -> Colors {
        Colors::BOTH.filter(|&color| self.roots[color as usize].is_some())
    }

    /// The mover's move by which his opponent cannot win, if it names one.
    pub fn play(&self) -> Option<Point> {
        let cell = self.roots[self.position.turn().opponent() as usize]?.play?;
        Some(point_of(cell, self.size()))
    }

    fn size(&self) -> u8 {
        size_of_board(&self.position).expect("it was validated")
    }

    /// Writes the binary form with compression, as a `.five` file holds it.
    pub fn write_packed(&self, output: impl Write) -> io::Result<()> {
        binary::write_packed(binary::FORMAT_3, &self.encode(), output)
    }

    /// The binary form with a quick compression, for the wire and for stores.
    pub fn to_bytes(&self) -> Vec<u8> {
        binary::draw_bytes(&self.encode())
    }

    /// Reads the binary form, unless it unpacks to over `max_bytes`. It takes up to five times that.
    pub fn from_bytes_within(
        bytes: &[u8],
        max_bytes: usize,
    ) -> Result<DrawCertificate, FormatError> {
        binary::read_draw(bytes, max_bytes)
    }

    fn encode(&self) -> Vec<u8> {
        let mut body = Writer::default();
        // In the winner's place comes the first colour that cannot win.
        let colors = Vec::from_iter(self.cannot_win().iter());
        binary::write_header(&self.position, colors[0], &mut body);
        body.0.push(colors.len() as u8);
        for root in self.roots.iter().flatten() {
            write_cell(root.play, &mut body);
            body.number(root.then.into());
        }
        body.0.extend(self.nodes.as_bytes());
        body.0
    }

    pub(crate) fn decode(body: &[u8]) -> Result<DrawCertificate, FormatError> {
        let (mut input, mut roots) = (Reader(body), [None; 2]);
        let (position, first) = binary::read_header(&mut input)?;
        let claimed = (roots[first as usize..].get_mut(..input.byte()?.into()))
            .ok_or_else(|| invalid("there are too many claims"))?;
        for root in claimed {
            let (play, then) = (read_cell(&mut input)?, input.number()?);
            *root = Some(Answer { play, then });
        }
        DrawCertificate::new(position, roots, DrawNodes::from_bytes(input.0)?)
    }
}

fn validate(
    id: u32,
    mut node: DrawNode,
    nodes: &DrawNodes,
    cells: Cell,
) -> Result<(), &'static str> {
    if node.last_cell() >= Some(cells) {
        return Err("has a cell off the board");
    }
    for &mut link in node.links_mut() {
        if link >= id {
            return Err("links to a node that does not come before it");
        } else if nodes.is_blockade(id) && !nodes.is_blockade(link) {
            return Err("is a blockade, and links to a node that is none");
        }
    }
    match node {
        DrawNode::Turn(8.., _) => Err("has an unknown symmetry"),
        DrawNode::Replies(mut replies) => {
            replies.sort_unstable_by_key(|&(reply, _)| reply);
            match replies.windows(2).any(|two| two[0].0 == two[1].0) {
                true => Err("lists a reply twice"),
                false => Ok(()),
            }
        }
        _ => Ok(()),
    }
}
