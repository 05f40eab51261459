//! A ruling in a player's words.

use std::fmt::{self, Display, Formatter};

use super::{Flaw, Line, Ruling, Shape, Verdict};
use crate::Point;

impl Display for Ruling {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl Ruling {
    fn write(&self, f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        write!(f, "{} is {}", self.point, self.verdict)?;
        for (line, shape) in &self.shapes {
            new_line(f, depth + 1)?;
            write!(f, "{line}: {shape}")?;
            match shape {
                Shape::Three {
                    doubt: Some(ruling),
                    ..
                } => {
                    self.start_reason(f, depth + 2)?;
                    ruling.write(f, depth + 2)?;
                }
                Shape::FalseThree(flaws) => {
                    for (four_point, flaw) in flaws {
                        self.start_reason(f, depth + 2)?;
                        flaw.write(f, *four_point, depth + 2)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A three's points are judged with the stone in question on the board.
    fn start_reason(&self, f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        new_line(f, depth)?;
        write!(f, "after {}, ", self.point)
    }
}

impl Flaw {
    fn write(&self, f: &mut Formatter<'_>, four_point: Point, depth: usize) -> fmt::Result {
        match self {
            Flaw::EndMakesOverline(end) => write!(
                f,
                "{four_point} makes no straight four: its end {end} would make an overline"
            ),
            Flaw::MakesFive(line) => write!(f, "{four_point} also makes five: {line}"),
            Flaw::Forbidden(ruling) => ruling.write(f, depth),
        }
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Forbidden(foul) => write!(f, "forbidden: {foul}"),
            Verdict::Five { overrides: None } => f.write_str("legal: it makes five"),
            Verdict::Five {
                overrides: Some(foul),
            } => write!(f, "legal: it makes five, which overrides the {foul}"),
            Verdict::OnlyLooksLike(foul) => write!(f, "legal: it only looks like a {foul}"),
            Verdict::Ordinary => {
                f.write_str("legal: it makes no overline, double four or double three")
            }
        }
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Shape::Five => f.write_str("five"),
            Shape::Overline => f.write_str("more than five"),
            Shape::StraightFour => f.write_str("a straight four"),
            Shape::Four { five_point } => write!(f, "a four; {five_point} makes it five"),
            Shape::FalseFour { overline_point } => {
                write!(f, "no four; {overline_point} would make it an overline")
            }
            Shape::Three { four_point, .. } => {
                write!(f, "a three; {four_point} makes it a straight four")
            }
            Shape::FalseThree(flaws) => {
                let points: Vec<_> = flaws.iter().map(|(point, _)| point.to_string()).collect();
                let points = points.join(" or ");
                write!(f, "a false three; a straight four needs {points}")
            }
        }
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self.direction {
            (_, 0) => "row",
            (0, _) => "column",
            _ => "diagonal",
        })?;
        self.stones
            .iter()
            .try_for_each(|stone| write!(f, " {stone}"))
    }
}

fn new_line(f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
    write!(f, "\n{:indent$}", "", indent = 2 * depth)
}
