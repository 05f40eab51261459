//! Why a cell is forbidden or legal for Black.

mod words;

use crate::point::DIRECTIONS;
use crate::renju::Trial;
use crate::{Foul, Legality, Point, Square};

/// The verdict on a black stone under Renju, with the lines that decide it.
///
/// It displays as indented lines of text for a player. Their wording may change.
#[derive(Clone, Debug)]
pub struct Ruling {
    point: Point,
    verdict: Verdict,
    shapes: Vec<(Line, Shape)>,
}

#[derive(Clone, Copy, Debug)]
enum Verdict {
    Forbidden(Foul),
    Five { overrides: Option<Foul> },
    OnlyLooksLike(Foul),
    Ordinary,
}

/// Black stones along one direction.
#[derive(Clone, Debug)]
struct Line {
    direction: (i32, i32),
    stones: Vec<Point>,
}

#[derive(Clone, Debug)]
enum Shape {
    Five,
    Overline,
    StraightFour,
    Four {
        five_point: Point,
    },
    FalseFour {
        overline_point: Point,
    },
    Three {
        four_point: Point,
        /// Why that point is legal, where a false three of its own is the reason.
        doubt: Option<Ruling>,
    },
    /// With the flaw of every point that seems to make it a straight four.
    FalseThree(Vec<(Point, Flaw)>),
}

#[derive(Clone, Debug)]
enum Flaw {
    EndMakesOverline(Point),
    MakesFive(Line),
    Forbidden(Ruling),
}

impl Ruling {
    pub fn point(&self) -> Point {
        self.point
    }

    /// `None` if the move is legal.
    pub fn foul(&self) -> Option<Foul> {
        match self.verdict {
            Verdict::Forbidden(foul) => Some(foul),
            _ => None,
        }
    }

    pub(crate) fn looks_forbidden(&self) -> bool {
        !matches!(
            self.verdict,
            Verdict::Ordinary | Verdict::Five { overrides: None }
        )
    }

    /// `point` is empty on `before`.
    pub(crate) fn new(before: &Trial<impl Fn(Point) -> Square>, point: Point) -> Ruling {
        let after = before.with(point);
        let mut shapes = Vec::new();
        let mut quiet_directions = Vec::new();
        for direction in DIRECTIONS {
            match fours_and_longer(&after, point, direction) {
                found if found.is_empty() => quiet_directions.push(direction),
                found => shapes.extend(found),
            }
        }
        // Threes are the costly part, and cannot matter beside another foul.
        if foul_among(&shapes).is_none() {
            let threes = quiet_directions.into_iter();
            shapes.extend(threes.filter_map(|direction| three(&after, point, direction)));
        }
        let verdict = verdict(&shapes);
        if let Verdict::Forbidden(foul)
        | Verdict::Five {
            overrides: Some(foul),
        } = verdict
        {
            shapes.retain(|(_, shape)| matches!(shape, Shape::Five) || shape.counts_for(foul));
        }
        shapes.sort_by_key(|(_, shape)| !matches!(shape, Shape::Five));
        Ruling {
            point,
            verdict,
            shapes,
        }
    }
}

impl Shape {
    fn counts_for(&self, foul: Foul) -> bool {
        matches!(
            (self, foul),
            (Shape::Overline, Foul::Overline)
                | (Shape::StraightFour | Shape::Four { .. }, Foul::DoubleFour)
                | (Shape::Three { .. }, Foul::DoubleThree)
        )
    }

    fn seems_to_count_for(&self, foul: Foul) -> bool {
        self.counts_for(foul)
            || matches!(
                (self, foul),
                (Shape::FalseFour { .. }, Foul::DoubleFour)
                    | (Shape::FalseThree(_), Foul::DoubleThree)
            )
    }
}

impl Line {
    /// The unbroken row that a black stone on `point` is part of.
    fn through(
        board: &Trial<impl Fn(Point) -> Square>,
        point: Point,
        direction: (i32, i32),
    ) -> Line {
        let (behind, ahead) = board.run(point, direction);
        let stones = (-behind..=ahead).map(|distance| point.step(direction, distance));
        Line {
            direction,
            stones: stones.collect(),
        }
    }

    /// The stones that one on the empty cell `gap` would join.
    fn around(board: &Trial<impl Fn(Point) -> Square>, gap: Point, direction: (i32, i32)) -> Line {
        let mut line = Line::through(board, gap, direction);
        line.stones.retain(|&stone| stone != gap);
        line
    }
}

fn verdict(shapes: &[(Line, Shape)]) -> Verdict {
    let foul = foul_among(shapes);
    if shapes.iter().any(|(_, shape)| matches!(shape, Shape::Five)) {
        return Verdict::Five { overrides: foul };
    }
    match (foul, first_foul(shapes, Shape::seems_to_count_for)) {
        (Some(foul), _) => Verdict::Forbidden(foul),
        (None, Some(foul)) => Verdict::OnlyLooksLike(foul),
        (None, None) => Verdict::Ordinary,
    }
}

fn foul_among(shapes: &[(Line, Shape)]) -> Option<Foul> {
    first_foul(shapes, Shape::counts_for)
}

fn first_foul(shapes: &[(Line, Shape)], counts: fn(&Shape, Foul) -> bool) -> Option<Foul> {
    let count = |foul| {
        shapes
            .iter()
            .filter(|(_, shape)| counts(shape, foul))
            .count()
    };
    [
        (Foul::Overline, 1),
        (Foul::DoubleFour, 2),
        (Foul::DoubleThree, 2),
    ]
    .into_iter()
    .find_map(|(foul, needed)| (count(foul) >= needed).then_some(foul))
}

/// A line that holds any of these holds no three.
fn fours_and_longer(
    board: &Trial<impl Fn(Point) -> Square>,
    stone: Point,
    direction: (i32, i32),
) -> Vec<(Line, Shape)> {
    let unbroken = |shape| vec![(Line::through(board, stone, direction), shape)];
    match board.length(stone, direction) {
        5 => return unbroken(Shape::Five),
        6.. => return unbroken(Shape::Overline),
        _ if board.is_straight_four(stone, direction) => return unbroken(Shape::StraightFour),
        _ => {}
    }
    let ends = || board.ends(stone, direction);
    let completed = |end, shape| (Line::around(board, end, direction), shape);
    let fours: Vec<_> = ends()
        .filter(|&end| board.length(end, direction) == 5)
        .map(|five_point| completed(five_point, Shape::Four { five_point }))
        .collect();
    if !fours.is_empty() {
        return fours;
    }
    ends()
        .find(|&end| board.length(end, direction) > 5)
        .map(|overline_point| completed(overline_point, Shape::FalseFour { overline_point }))
        .into_iter()
        .collect()
}

/// The row through `stone`, if one more stone makes it four in a row with both ends empty.
fn three(
    board: &Trial<impl Fn(Point) -> Square>,
    stone: Point,
    direction: (i32, i32),
) -> Option<(Line, Shape)> {
    let four_points = board.ends(stone, direction).filter(|&end| {
        board.length(end, direction) == 4 && board.ends(end, direction).count() == 2
    });
    let mut flaws = Vec::new();
    for four_point in four_points {
        if let Some(flaw) = flaw(board, four_point, direction) {
            flaws.push((four_point, flaw));
            continue;
        }
        let is_doubtful = board.legality(four_point) == Legality::FalseThree;
        let doubt = is_doubtful.then(|| Ruling::new(board, four_point));
        let line = Line::around(board, four_point, direction);
        return Some((line, Shape::Three { four_point, doubt }));
    }
    let line = Line::around(board, flaws.first()?.0, direction);
    Some((line, Shape::FalseThree(flaws)))
}

fn flaw(
    board: &Trial<impl Fn(Point) -> Square>,
    four_point: Point,
    direction: (i32, i32),
) -> Option<Flaw> {
    let after = board.with(four_point);
    let mut ends = after.ends(four_point, direction);
    if let Some(end) = ends.find(|&end| after.length(end, direction) > 5) {
        return Some(Flaw::EndMakesOverline(end));
    }
    let mut directions = DIRECTIONS.into_iter();
    if let Some(across) = directions.find(|&across| board.length(four_point, across) == 5) {
        return Some(Flaw::MakesFive(Line::through(board, four_point, across)));
    }
    (board.legality(four_point) == Legality::Forbidden)
        .then(|| Flaw::Forbidden(Ruling::new(board, four_point)))
}
