//! The text form of format 3.

use std::io::{self, BufRead, BufWriter, Write};

use five_game::{Color, Position};

use super::{Answer, COLORS, Cell, DrawCertificate, DrawNode, DrawNodes};
use super::{cell_of, point_of, size_of_board};
use crate::FormatError;
use crate::text::{Lines, Text, cell, name, quoted, write_position};

impl DrawCertificate {
    /// Writes the text form. Buffers by itself.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let mut output = BufWriter::new(output);
        write_position(&mut output, 3, &self.position)?;
        let size = self.size();
        let at = |cell| Text(point_of(cell, size));
        let or_pass = |cell: Option<Cell>| Text(cell.map(|cell| point_of(cell, size)));
        write!(output, "cannot-win")?;
        for (color, root) in COLORS.into_iter().zip(self.roots) {
            if let Some(Answer { play, then }) = root {
                write!(output, " {color}:{}={then}", or_pass(play))?;
            }
        }
        writeln!(output)?;
        for (id, node) in self.nodes.iter().enumerate() {
            match node {
                DrawNode::All { pairs, parts } => {
                    write!(output, "{id} all")?;
                    (pairs.iter())
                        .try_for_each(|&[a, b]| write!(output, " {}+{}", at(a), at(b)))?;
                    parts.iter().try_for_each(|part| write!(output, " {part}"))
                }
                DrawNode::Any(moves) => {
                    write!(output, "{id} any")?;
                    (moves.iter())
                        .try_for_each(|&(cell, then)| write!(output, " {}={then}", at(cell)))
                }
                DrawNode::Swap([a, b], of) => write!(output, "{id} swap {}+{} {of}", at(a), at(b)),
                DrawNode::Turn(symmetry, of) => write!(output, "{id} turn {symmetry} {of}"),
                DrawNode::Replies(replies) => {
                    write!(output, "{id} replies")?;
                    replies
                        .iter()
                        .try_for_each(|&(reply, Answer { play, then })| {
                            write!(output, " {}:{}={then}", or_pass(reply), or_pass(play))
                        })
                }
            }?;
            writeln!(output)?;
        }
        output.flush()
    }
}

/// Reads what follows the position.
pub(crate) fn read(
    mut lines: Lines<impl BufRead>,
    position: Position,
) -> Result<DrawCertificate, FormatError> {
    let (words, mut nodes) = (Words(size_of_board(&position)?), DrawNodes::default());
    let roots = lines.header("cannot-win", |claims| words.roots(claims))?;
    let parse = |line: &str, expected: usize| match &Vec::from_iter(line.split_whitespace())[..] {
        [id, kind, rest @ ..] if id.parse() == Ok(expected) => words.node(kind, rest),
        _ => Err(format!("expected node {expected}, found {}", quoted(line))),
    };
    while let Some(node) = lines.parse_next(|line| parse(line, nodes.len()))? {
        nodes.push(node);
    }
    DrawCertificate::new(position, roots, nodes)
}

/// With the board's size.
struct Words(u8);

fn split(word: &str, mark: char) -> Result<(&str, &str), String> {
    (word.split_once(mark)).ok_or_else(|| format!("{} has no `{mark}`", quoted(word)))
}

fn link(word: &str) -> Result<u32, String> {
    (word.parse()).map_err(|_| format!("{} is not a node's id", quoted(word)))
}

fn each<T>(words: &[&str], parse: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    words.iter().map(|word| parse(word)).collect()
}

impl Words {
    fn cell(&self, word: &str) -> Result<Cell, String> {
        cell_of(cell(word)?, self.0).ok_or_else(|| format!("{} is off the board", quoted(word)))
    }

    fn cell_or_pass(&self, word: &str) -> Result<Option<Cell>, String> {
        (word != "-").then(|| self.cell(word)).transpose()
    }

    fn pair(&self, word: &str) -> Result<[Cell; 2], String> {
        let (first, second) = split(word, '+')?;
        Ok([self.cell(first)?, self.cell(second)?])
    }

    fn answer(&self, word: &str) -> Result<Answer, String> {
        let (play, then) = split(word, '=')?;
        let (play, then) = (self.cell_or_pass(play)?, link(then)?);
        Ok(Answer { play, then })
    }

    fn node(&self, kind: &str, words: &[&str]) -> Result<DrawNode, String> {
        Ok(match (kind, words) {
            ("all", _) => {
                let (pairs, parts): (Vec<&str>, Vec<&str>) =
                    words.iter().partition(|word| word.contains(','));
                let (pairs, parts) = (each(&pairs, |word| self.pair(word))?, each(&parts, link)?);
                DrawNode::All { pairs, parts }
            }
            ("any", _) => DrawNode::Any(each(words, |word| {
                let (play, then) = split(word, '=')?;
                Ok((self.cell(play)?, link(then)?))
            })?),
            ("swap", [cells, of]) => DrawNode::Swap(self.pair(cells)?, link(of)?),
            ("turn", [symmetry, of]) => DrawNode::Turn(name(symmetry)?, link(of)?),
            ("swap" | "turn", _) => return Err(format!("`{kind}` takes two words")),
            ("replies", _) => DrawNode::Replies(each(words, |word| {
                let (reply, answer) = split(word, ':')?;
                Ok((self.cell_or_pass(reply)?, self.answer(answer)?))
            })?),
            _ => return Err(format!("{} is no kind of node", quoted(kind))),
        })
    }

    fn roots(&self, claims: &str) -> Result<[Option<Answer>; 2], String> {
        let mut roots = [None; 2];
        for word in claims.split_whitespace() {
            let (color, answer) = split(word, ':')?;
            let color: Color = name(color)?;
            if roots[color as usize]
                .replace(self.answer(answer)?)
                .is_some()
            {
                return Err(format!("{color} is named twice"));
            }
        }
        Ok(roots)
    }
}
