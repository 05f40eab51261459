//! A certificate laid out so that any node can be read by itself. It is made for a cache, and is
//! no format to keep.
//!
//! Each record is its length, its bytes and a checksum. A node's id is its record's offset. The nodes
//! come first, then a record of the position and the roots, and last that record's offset.

use std::collections::BTreeMap;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use five_game::{Color, Map, Point, Position};

use crate::binary::{ORIGIN, read_header, write_header};
use crate::certificate::invalid;
use crate::far::{is_far, placed, standing_for, started};
use crate::mirrors::earliest_image;
use crate::varint::{Reader, Writer};
use crate::{AnyCertificate, FormatError, Link, Node};

/// It goes into every checksum, so an index of another layout reads as damaged.
const LAYOUT: u32 = 1;
/// A link's distance shares 32 bits with a flag.
const MAX_BYTES: u32 = 1 << 31;
/// Nearly every record fits.
const READ_AHEAD: usize = 256;

/// A certificate of either format that is read node by node.
#[doc(hidden)]
pub struct Index<R> {
    records: Records<R>,
    position: Position,
    winner: Color,
    /// Under format 2, that of the far nodes, which is the last of them.
    root: u32,
    frame: Option<Frame>,
}

/// What format 2 has beside its nodes.
struct Frame {
    play: Option<Point>,
    start: Position,
    symmetries: Vec<Map>,
    far_stone: Point,
    /// The listed replies with their roots, by the earliest image of their cells.
    sections: BTreeMap<Point, (Point, u32)>,
}

struct Records<R> {
    input: BufReader<R>,
    length: u64,
}

struct Indexer<W> {
    output: W,
    length: u32,
    /// The offset and the height of each node that a link may name.
    known: Vec<(u32, u32)>,
}

impl AnyCertificate {
    /// Writes what an [`Index`] reads. Buffers by itself.
    #[doc(hidden)]
    pub fn write_index(&self, output: impl Write) -> io::Result<()> {
        let mut indexer = Indexer {
            output: BufWriter::new(output),
            length: 0,
            known: Vec::new(),
        };
        let mut head = Writer::default();
        write_header(self.position(), self.winner(), &mut head);
        match self {
            AnyCertificate::Plain(certificate) => {
                head.number(indexer.nodes(certificate.nodes())?.into());
            }
            AnyCertificate::Far(certificate) => {
                let (far_stone, far_nodes) = certificate.far();
                head.number(indexer.nodes(far_nodes)?.into());
                for cell in [far_stone].into_iter().chain(certificate.play()) {
                    head.offset(ORIGIN, cell);
                }
                for section in certificate.sections() {
                    indexer.known.truncate(far_nodes.len());
                    head.offset(ORIGIN, section.reply);
                    head.number(indexer.nodes(&section.nodes)?.into());
                }
            }
        }
        let head = indexer.record(&head.0)?;
        indexer.output.write_all(&head.to_le_bytes())?;
        indexer.output.flush()
    }
}

fn checksum(offset: u32, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(LAYOUT);
    hasher.update(&offset.to_le_bytes());
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

impl<W: Write> Indexer<W> {
    /// Returns the record's offset.
    fn record(&mut self, bytes: &[u8]) -> io::Result<u32> {
        let (offset, mut length) = (self.length, Writer::default());
        length.number(bytes.len() as u64);
        let record = [&length.0, bytes, &checksum(offset, bytes)].concat();
        if record.len() >= (MAX_BYTES - offset) as usize {
            return Err(io::Error::other("the certificate is too large to index"));
        }
        self.length += record.len() as u32;
        self.output.write_all(&record).map(|()| offset)
    }

    /// Returns the offset of the last node known.
    fn nodes(&mut self, nodes: &[Node]) -> io::Result<u32> {
        let mut bytes = Writer::default();
        for node in nodes {
            let below = |link: Link| self.known[link.node as usize];
            let height = (node.links().map(|link| below(link).1 + 1).max()).unwrap_or(0);
            let flags = usize::from(node.play.is_some()) << 1 | usize::from(node.other.is_some());
            bytes.0.clear();
            bytes.number(height.into());
            bytes.number((node.replies.len() << 2 | flags) as u64);
            if let Some(play) = node.play {
                bytes.offset(ORIGIN, play);
            }
            for &(reply, _) in &node.replies {
                bytes.offset(node.play.unwrap_or(ORIGIN), reply);
            }
            for link in node.links() {
                let is_mapped = link.map != Map::IDENTITY;
                bytes.number(u64::from(self.length - below(link).0) << 1 | u64::from(is_mapped));
                if is_mapped {
                    let (dx, dy) = link.map.shift();
                    bytes.0.push(link.map.symmetry());
                    bytes.offset(ORIGIN, Point::new(dx, dy));
                }
            }
            let offset = self.record(&bytes.0)?;
            self.known.push((offset, height));
        }
        Ok(self.known[self.known.len() - 1].0)
    }
}

impl<R: Read + Seek> Records<R> {
    fn get(&mut self, offset: u32) -> Result<Vec<u8>, FormatError> {
        let damaged = || invalid(format!("the index is damaged at byte {offset}"));
        self.input.seek(SeekFrom::Start(offset.into()))?;
        // The shortest record is as long as the longest number.
        let mut start = [0; 5];
        self.input.read_exact(&mut start)?;
        let mut rest = Reader(&start);
        let length = rest.number()?;
        if u64::from(length) > self.length {
            return Err(damaged());
        }
        let mut bytes = vec![0; length as usize + 4];
        rest.0.chain(&mut self.input).read_exact(&mut bytes)?;
        let stated = bytes.split_off(length as usize);
        (stated == checksum(offset, &bytes))
            .then_some(bytes)
            .ok_or_else(damaged)
    }
}

impl<R: Read + Seek> Index<R> {
    pub fn open(mut input: R) -> Result<Index<R>, FormatError> {
        let (length, mut offset) = (input.seek(SeekFrom::End(-4))?, [0; 4]);
        input.read_exact(&mut offset)?;
        let input = BufReader::with_capacity(READ_AHEAD, input);
        let mut records = Records { input, length };
        let head = records.get(u32::from_le_bytes(offset))?;
        let mut head = Reader(&head);
        let (position, winner) = read_header(&mut head)?;
        let root = head.number()?;
        let frame = (!head.0.is_empty()).then(|| Frame::read(&mut head, &position, winner));
        Ok(Index {
            records,
            frame: frame.transpose()?,
            position,
            winner,
            root,
        })
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn winner(&self) -> Color {
        self.winner
    }

    /// Under format 1, the node that it starts with.
    pub fn root(&self) -> u32 {
        self.root
    }

    /// Under format 2, the winner's first move if he has one, and the position after it.
    pub fn far_start(&self) -> Option<(Option<Point>, &Position)> {
        (self.frame.as_ref()).map(|frame| (frame.play, &frame.start))
    }

    /// Under format 2, the link for any first reply, and where the far stone stands below that link.
    pub fn after_reply(&self, reply: Point) -> Option<(Link, Point)> {
        let frame = self.frame.as_ref()?;
        let listed = (frame.sections).get(&earliest_image(&frame.symmetries, reply).0);
        let (image, map) = standing_for(&frame.symmetries, reply, listed.map(|&(cell, _)| cell));
        let node = listed.map_or(self.root, |&(_, root)| root);
        Some((Link { node, map }, image))
    }

    /// The most links on a way down from a node.
    pub fn height(&mut self, id: u32) -> Result<u32, FormatError> {
        Reader(&self.records.get(id)?).number()
    }

    /// Under format 2, `far_stone` is what [`Index::after_reply`] gave.
    pub fn node(&mut self, id: u32, far_stone: Option<Point>) -> Result<Node, FormatError> {
        let node = read_node(id, &mut Reader(&self.records.get(id)?))?;
        Ok(match self.frame.as_ref().zip(far_stone) {
            Some((frame, stone)) if id <= self.root => {
                let is_far = |cell| is_far(&frame.start, frame.far_stone, cell);
                placed(&node, frame.far_stone, stone, is_far)
            }
            _ => node,
        })
    }
}

impl Frame {
    fn read(head: &mut Reader, position: &Position, winner: Color) -> Result<Frame, FormatError> {
        let far_stone = head.offset(ORIGIN)?;
        let play = (position.turn() == winner).then(|| head.offset(ORIGIN));
        let play = play.transpose()?;
        let start = started(position, winner, play)?;
        let (symmetries, mut sections) = (start.symmetries(), BTreeMap::new());
        while !head.0.is_empty() {
            let reply = head.offset(ORIGIN)?;
            let (earliest, _) = earliest_image(&symmetries, reply);
            sections.insert(earliest, (reply, head.number()?));
        }
        Ok(Frame {
            play,
            start,
            symmetries,
            far_stone,
            sections,
        })
    }
}

fn read_node(id: u32, bytes: &mut Reader) -> Result<Node, FormatError> {
    let (_height, count) = (bytes.number()?, bytes.number()?);
    let play = (count & 2 != 0).then(|| bytes.offset(ORIGIN)).transpose()?;
    let cells = (0..count >> 2).map(|_| bytes.offset(play.unwrap_or(ORIGIN)));
    let cells: Vec<Point> = cells.collect::<Result<_, _>>()?;
    let mut link = || {
        let code = bytes.number()?;
        let node = id.checked_sub(code >> 1).filter(|&node| node < id);
        let mut link = Link::to(node.ok_or_else(|| invalid("a link leads to no earlier node"))?);
        if code & 1 != 0 {
            let (symmetry, shift) = (bytes.byte()?, bytes.offset(ORIGIN)?);
            link.map = Map::new(symmetry, shift.x, shift.y);
        }
        Ok::<_, FormatError>(link)
    };
    let replies = cells.into_iter().map(|cell| Ok((cell, link()?)));
    Ok(Node {
        play,
        replies: replies.collect::<Result<_, FormatError>>()?,
        other: (count & 1 != 0).then(link).transpose()?,
    })
}
