//! The text form of formats 1 and 2, and the header that all formats share.

use std::fmt::{self, Display};
use std::io::{self, BufRead, BufWriter, Read, Write};
use std::str::FromStr;

use five_game::{Color, Game, Map, Point, Position};

use crate::certificate::invalid;
use crate::far::Section;
use crate::{Certificate, CertificateFile, FarCertificate, FormatError, Link, Node, draw};

/// Far more than a reply on every cell needs, and a bound on what a file without line ends costs.
const MAX_LINE_BYTES: u64 = 1 << 22;

impl Certificate {
    /// Writes the text form. Buffers by itself.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let mut output = BufWriter::new(output);
        write_header(&mut output, 1, self.position(), self.winner())?;
        write_nodes(&mut output, 0, self.nodes())?;
        output.flush()
    }
}

pub(crate) fn write_far(certificate: &FarCertificate, output: impl Write) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    write_header(&mut output, 2, certificate.position(), certificate.winner())?;
    let (far_stone, far_nodes) = certificate.far();
    let play = Text(certificate.play());
    writeln!(output, "move {play}\nfar {}", Text(far_stone))?;
    write_nodes(&mut output, 0, far_nodes)?;
    for section in certificate.sections() {
        writeln!(output, "reply {}", Text(section.reply))?;
        write_nodes(&mut output, far_nodes.len(), &section.nodes)?;
    }
    output.flush()
}

fn write_header(
    output: &mut impl Write,
    format: u8,
    position: &Position,
    winner: Color,
) -> io::Result<()> {
    write_position(output, format, position)?;
    writeln!(output, "winner {winner}")
}

pub(crate) fn write_position(
    output: &mut impl Write,
    format: u8,
    position: &Position,
) -> io::Result<()> {
    let Game { rule, board } = position.game();
    writeln!(output, "five-proof {format}\nrule {rule}\nboard {board}")?;
    for color in [Color::Black, Color::White] {
        write!(output, "{color}")?;
        for &stone in position.stones(color) {
            write!(output, " {}", Text(stone))?;
        }
        writeln!(output)?;
    }
    writeln!(output, "turn {}", position.turn())
}

fn write_nodes(output: &mut impl Write, first_id: usize, nodes: &[Node]) -> io::Result<()> {
    let mut numbered = nodes.iter().zip(first_id..);
    numbered.try_for_each(|(node, id)| writeln!(output, "{id} {}", Text(node)))
}

pub(crate) struct Text<T>(pub T);

impl Display for Text<Point> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.0.x, self.0.y)
    }
}

impl Display for Text<Option<Point>> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(point) => Text(point).fmt(f),
            None => f.write_str("-"),
        }
    }
}

impl Display for Text<Link> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Link { node, map } = self.0;
        let (dx, dy) = map.shift();
        match map {
            Map::IDENTITY => write!(f, "{node}"),
            _ => write!(f, "{node}@{},{dx},{dy}", map.symmetry()),
        }
    }
}

impl Display for Text<&Node> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Text(self.0.play).fmt(f)?;
        for &(cell, link) in &self.0.replies {
            write!(f, " {}={}", Text(cell), Text(link))?;
        }
        self.0
            .other
            .map_or(Ok(()), |link| write!(f, " *={}", Text(link)))
    }
}

pub(crate) fn read(input: impl BufRead) -> Result<CertificateFile, FormatError> {
    let mut lines = Lines {
        input: five_files::text_reader(input),
        buffer: Vec::new(),
        number: 0,
    };
    let format: u8 = lines.header("five-proof", |version| match version {
        "1" | "2" | "3" => name(version),
        _ => Err(format!(
            "format {} is unknown; this version reads formats 1 to 3",
            quoted(version)
        )),
    })?;
    let rule = lines.header("rule", name)?;
    let board = lines.header("board", name)?;
    let stones = |text: &str| {
        text.split_whitespace()
            .map(cell)
            .collect::<Result<Vec<_>, _>>()
    };
    let black = lines.header("black", stones)?;
    let white = lines.header("white", stones)?;
    let turn = lines.header("turn", name)?;
    let position =
        Position::from_stones(Game { rule, board }, &black, &white, turn).map_err(invalid)?;
    if format == 3 {
        return draw::text::read(lines, position).map(CertificateFile::Draw);
    }
    let winner = lines.header("winner", name)?;
    if format == 2 {
        return Ok(CertificateFile::Win(
            read_far(lines, position, winner)?.into(),
        ));
    }
    let mut nodes = Vec::new();
    while let Some(next) = lines.parse_next(|line| node(line, nodes.len()))? {
        nodes.push(next);
    }
    Ok(CertificateFile::Win(
        Certificate::new(position, winner, nodes)?.into(),
    ))
}

fn read_far(
    mut lines: Lines<impl BufRead>,
    position: Position,
    winner: Color,
) -> Result<FarCertificate, FormatError> {
    let play = lines.header("move", cell_or_dash)?;
    let far_stone = lines.header("far", cell)?;
    let (nodes, mut next) = lines.nodes_up_to_reply(0)?;
    let first_id = nodes.len();
    let mut certificate = FarCertificate::from_parts(position, winner, play, far_stone, nodes)?;
    while let Some(reply) = next {
        let nodes;
        (nodes, next) = lines.nodes_up_to_reply(first_id)?;
        certificate.add_section(Section { reply, nodes })?;
    }
    Ok(certificate)
}

pub(crate) struct Lines<R> {
    input: R,
    buffer: Vec<u8>,
    number: usize,
}

impl<R: BufRead> Lines<R> {
    /// Parses the next line that is not blank, if there is one.
    pub(crate) fn parse_next<T>(
        &mut self,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>, FormatError> {
        loop {
            self.buffer.clear();
            self.number += 1;
            let length = (&mut self.input)
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut self.buffer)?;
            let at_line = |cause: String| invalid(format!("line {}: {cause}", self.number));
            if length == 0 {
                return Ok(None);
            }
            if length as u64 == MAX_LINE_BYTES {
                return Err(at_line(format!("longer than {MAX_LINE_BYTES} bytes")));
            }
            let line = String::from_utf8_lossy(&self.buffer);
            let line = line.trim();
            if !line.is_empty() {
                return parse(line).map(Some).map_err(at_line);
            }
        }
    }

    /// The nodes before the next `reply` line, and that line's cell.
    fn nodes_up_to_reply(
        &mut self,
        first_id: usize,
    ) -> Result<(Vec<Node>, Option<Point>), FormatError> {
        let mut nodes = Vec::new();
        loop {
            let reply = self.parse_next(|line| match line.split_once(char::is_whitespace) {
                Some(("reply", rest)) => cell(rest.trim_start()).map(Some),
                _ => {
                    nodes.push(node(line, first_id + nodes.len())?);
                    Ok(None)
                }
            })?;
            if reply != Some(None) {
                return Ok((nodes, reply.flatten()));
            }
        }
    }

    pub(crate) fn header<T>(
        &mut self,
        key: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, FormatError> {
        let value = self.parse_next(|line| {
            let (word, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            if word != key {
                return Err(format!(
                    "expected the `{key}` line of a certificate, found {}",
                    quoted(line)
                ));
            }
            parse(value.trim_start())
        })?;
        value.ok_or_else(|| invalid(format!("the file ends before its `{key}` line")))
    }
}

fn node(line: &str, expected_id: usize) -> Result<Node, String> {
    let mut words = line.split_whitespace();
    let id = words.next().unwrap_or_default();
    if id.parse() != Ok(expected_id) {
        return Err(format!("expected node {expected_id}, found {}", quoted(id)));
    }
    let play = words.next();
    let mut node = Node {
        play: cell_or_dash(play.ok_or("the node has no move; is the file cut short?")?)?,
        ..Node::default()
    };
    for word in words {
        if node.other.is_some() {
            return Err(format!("{} follows the `*` link", quoted(word)));
        }
        match word.split_once('=') {
            Some(("*", target)) => node.other = Some(link(target)?),
            Some((reply, target)) => node.replies.push((cell(reply)?, link(target)?)),
            None => {
                return Err(format!(
                    "the reply {} has no link; is the file cut short?",
                    quoted(word)
                ));
            }
        }
    }
    node.replies.shrink_to_fit();
    Ok(node)
}

fn cell_or_dash(word: &str) -> Result<Option<Point>, String> {
    (word != "-").then(|| cell(word)).transpose()
}

pub(crate) fn cell(word: &str) -> Result<Point, String> {
    pair(word).ok_or_else(|| format!("{} is not a cell `x,y`", quoted(word)))
}

fn pair(word: &str) -> Option<Point> {
    let (x, y) = word.split_once(',')?;
    Some(Point::new(x.parse().ok()?, y.parse().ok()?))
}

fn link(word: &str) -> Result<Link, String> {
    let parse = || {
        let Some((node, map)) = word.split_once('@') else {
            return word.parse().ok().map(Link::to);
        };
        let (symmetry, shift) = map.split_once(',')?;
        let symmetry = symmetry.parse().ok().filter(|&symmetry| symmetry < 8)?;
        let shift = pair(shift)?;
        Some(Link {
            node: node.parse().ok()?,
            map: Map::new(symmetry, shift.x, shift.y),
        })
    };
    match word {
        "" => Err("a link is missing after `=`; is the file cut short?".into()),
        _ => parse().ok_or_else(|| format!("{} is not a link `ID` or `ID@s,dx,dy`", quoted(word))),
    }
}

pub(crate) fn name<T: FromStr<Err: Display>>(word: &str) -> Result<T, String> {
    word.parse().map_err(|cause: T::Err| cause.to_string())
}

pub(crate) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(40).flat_map(char::escape_debug).collect();
    format!("`{start}`")
}
