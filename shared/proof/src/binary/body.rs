//! The binary form's body: a header, the nodes' cells, their links' codes and those links' details.
//! Each stream comes after its length. Like bytes stand together, which compresses well.

use five_game::{Board, Color, Game, MAX_MOVES, Point, Position, Rule};
use indexmap::IndexSet;

use super::links::History;
use crate::certificate::invalid;
use crate::far::Section;
use crate::varint::{Reader, Writer};
use crate::{Certificate, FarCertificate, FormatError, Link, Node};

pub(crate) const ORIGIN: Point = Point::new(0, 0);
const RULES: [Rule; 3] = [Rule::Freestyle, Rule::Standard, Rule::Renju];
const COLORS: [Color; 2] = [Color::Black, Color::White];

// In the stream of cells a node is its move, its replies and an end. Cells are numbered as they first appear.
/// Ends a node without `*`. In place of the move it is `-`.
const END: u8 = 0;
const END_WITH_OTHER: u8 = 1;
/// The coordinates follow.
const NEW_CELL: u8 = 2;
/// The cell's number follows.
const LATE_CELL: u8 = 3;
/// This and the higher codes are the first cells' numbers.
const FIRST_CELL: u8 = 4;

/// A reply's link is coded in the context of its cell's number plus one.
const OTHER_CONTEXT: usize = 0;

pub(super) fn encode(certificate: &Certificate) -> Vec<u8> {
    let mut encoder = Encoder::default();
    write_header(
        certificate.position(),
        certificate.winner(),
        &mut encoder.header,
    );
    certificate
        .nodes()
        .iter()
        .for_each(|node| encoder.node(node));
    encoder.finish()
}

/// The header goes on with the first move, if the winner is to move. Then the far stone and each
/// listed reply come with the number of their nodes.
pub(super) fn encode_far(certificate: &FarCertificate) -> Vec<u8> {
    let mut encoder = Encoder::default();
    write_header(
        certificate.position(),
        certificate.winner(),
        &mut encoder.header,
    );
    if let Some(play) = certificate.play() {
        encoder.header.offset(ORIGIN, play);
    }
    let far @ (_, far_nodes) = certificate.far();
    let sections = (certificate.sections()).map(|section| (section.reply, &section.nodes[..]));
    for (reply, nodes) in [far].into_iter().chain(sections) {
        encoder.header.offset(ORIGIN, reply);
        encoder.header.number(nodes.len() as u64);
        nodes.iter().for_each(|node| encoder.node(node));
        encoder.history.rewind(far_nodes.len());
    }
    encoder.finish()
}

pub(super) fn decode(body: &[u8], most_move_bytes: usize) -> Result<Certificate, FormatError> {
    let mut decoder = Decoder::new(body)?;
    if decoder.cells.0.len() > most_move_bytes {
        return Err(FormatError::TooLarge(most_move_bytes, "moves"));
    }
    let (position, winner) = read_header(&mut decoder.header)?;
    let mut nodes = Vec::new();
    while !decoder.cells.0.is_empty() {
        nodes.push(decoder.node()?);
    }
    Certificate::new(position, winner, nodes)
}

pub(super) fn decode_far(body: &[u8]) -> Result<FarCertificate, FormatError> {
    let mut decoder = Decoder::new(body)?;
    let (position, winner) = read_header(&mut decoder.header)?;
    let play = (position.turn() == winner).then(|| decoder.header.offset(ORIGIN));
    let (play, Section { reply, nodes }) = (play.transpose()?, decoder.section()?);
    let far_count = nodes.len();
    let mut certificate = FarCertificate::from_parts(position, winner, play, reply, nodes)?;
    while !decoder.header.0.is_empty() {
        decoder.history.rewind(far_count);
        certificate.add_section(decoder.section()?)?;
    }
    Ok(certificate)
}

#[derive(Default)]
struct Encoder {
    header: Writer,
    cells: Writer,
    codes: Writer,
    details: Writer,
    known: IndexSet<Point, foldhash::fast::RandomState>,
    history: History,
    /// Those of the node being written, each with its context.
    links: Vec<(usize, Link)>,
}

impl Encoder {
    /// Returns the cell's number.
    fn cell(&mut self, cell: Point) -> usize {
        let (number, is_new) = self.known.insert_full(cell);
        if is_new {
            self.cells.0.push(NEW_CELL);
            self.cells.offset(ORIGIN, cell);
        } else if let Ok(code) = u8::try_from(number + usize::from(FIRST_CELL)) {
            self.cells.0.push(code);
        } else {
            self.cells.0.push(LATE_CELL);
            self.cells.number(number as u64);
        }
        number
    }

    fn node(&mut self, node: &Node) {
        match node.play {
            Some(cell) => _ = self.cell(cell),
            None => self.cells.0.push(END),
        }
        for &(cell, link) in &node.replies {
            let context = self.cell(cell) + 1;
            self.links.push((context, link));
        }
        (self.links).extend(node.other.map(|link| (OTHER_CONTEXT, link)));
        self.cells
            .0
            .push(node.other.map_or(END, |_| END_WITH_OTHER));
        // Backwards, since the last link's node was written last.
        while let Some((context, link)) = self.links.pop() {
            (self.history).write(context, link, &mut self.codes, &mut self.details);
        }
        self.history.end_node();
    }

    fn finish(self) -> Vec<u8> {
        let mut body = Writer::default();
        for stream in [self.header, self.cells, self.codes, self.details] {
            body.number(stream.0.len() as u64);
            body.0.extend(stream.0);
        }
        body.0
    }
}

struct Decoder<'a> {
    header: Reader<'a>,
    cells: Reader<'a>,
    codes: Reader<'a>,
    details: Reader<'a>,
    known: Vec<Point>,
    history: History,
    /// Those of the node being read, each with its cell's number.
    replies: Vec<(usize, Point)>,
}

impl<'a> Decoder<'a> {
    fn new(body: &'a [u8]) -> Result<Decoder<'a>, FormatError> {
        let mut body = Reader(body);
        let mut stream = || {
            body.number()
                .and_then(|length| body.bytes(length as usize))
                .map(Reader)
        };
        Ok(Decoder {
            header: stream()?,
            cells: stream()?,
            codes: stream()?,
            details: stream()?,
            known: Vec::new(),
            history: History::default(),
            replies: Vec::new(),
        })
    }

    fn cell(&mut self, code: u8) -> Result<(usize, Point), FormatError> {
        let number = match code {
            NEW_CELL => {
                self.known.push(self.cells.offset(ORIGIN)?);
                self.known.len() - 1
            }
            LATE_CELL => self.cells.number()? as usize,
            _ => usize::from(code).wrapping_sub(FIRST_CELL.into()),
        };
        let cell = self.known.get(number).map(|&cell| (number, cell));
        cell.ok_or_else(|| invalid("a cell is unknown"))
    }

    fn link(&mut self, context: usize) -> Result<Link, FormatError> {
        (self.history).read(context, &mut self.codes, &mut self.details)
    }

    fn node(&mut self) -> Result<Node, FormatError> {
        let play = match self.cells.byte()? {
            END => None,
            code => Some(self.cell(code)?.1),
        };
        let other = loop {
            match self.cells.byte()? {
                END => break None,
                END_WITH_OTHER => break Some(self.link(OTHER_CONTEXT)?),
                code => {
                    let reply = self.cell(code)?;
                    self.replies.push(reply);
                }
            }
        };
        let mut replies = vec![(ORIGIN, Link::to(0)); self.replies.len()];
        while let Some((number, cell)) = self.replies.pop() {
            let link = self.link(number + 1)?;
            replies[self.replies.len()] = (cell, link);
        }
        self.history.end_node();
        Ok(Node {
            play,
            replies,
            other,
        })
    }

    fn section(&mut self) -> Result<Section, FormatError> {
        let (reply, count) = (self.header.offset(ORIGIN)?, self.header.number()?);
        let nodes = (0..count).map(|_| self.node()).collect::<Result<_, _>>()?;
        Ok(Section { reply, nodes })
    }
}

pub(crate) fn write_header(position: &Position, winner: Color, header: &mut Writer) {
    let Game { rule, board } = position.game();
    let rule = RULES
        .iter()
        .position(|&known| known == rule)
        .expect("every rule is listed");
    header.0.extend([
        rule as u8,
        board.size().unwrap_or(0),
        position.turn() as u8,
        winner as u8,
    ]);
    for color in COLORS {
        header.number(position.stones(color).len() as u64);
        position
            .stones(color)
            .iter()
            .for_each(|&stone| header.offset(ORIGIN, stone));
    }
}

/// The position and the winner.
pub(crate) fn read_header(header: &mut Reader) -> Result<(Position, Color), FormatError> {
    let rule = *RULES
        .get(usize::from(header.byte()?))
        .ok_or_else(|| invalid("unknown rule"))?;
    let board = match header.byte()? {
        0 => Board::UNBOUNDED,
        size => Board::bounded(size).map_err(invalid)?,
    };
    let mut color = || {
        COLORS
            .get(usize::from(header.byte()?))
            .copied()
            .ok_or_else(|| invalid("unknown colour"))
    };
    let (turn, winner) = (color()?, color()?);
    let mut stones = || -> Result<Vec<Point>, FormatError> {
        // One too many is enough to be refused below.
        (0..header.number()?)
            .take(MAX_MOVES + 1)
            .map(|_| header.offset(ORIGIN))
            .collect()
    };
    let position = Position::from_stones(Game { rule, board }, &stones()?, &stones()?, turn);
    Ok((position.map_err(invalid)?, winner))
}
