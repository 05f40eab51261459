//! The positions of a campaign, the cheap ones first.

use std::cmp::Reverse;
use std::collections::HashSet;

use five_game::{Board, Game, Point, Position, Rule};
use five_migrations::schema;

use crate::error::Error;
use crate::storage::Stored;
use crate::tasks::MAX_STONES;

const MAX_POSITIONS: usize = 2_000_000;
const OPENING_STONES: usize = 3;

type Line = (Game, Vec<Point>);

/// An area is the side of a square in the middle of the board.
pub enum Family {
    /// Every opening of up to so many stones within the area.
    Openings { game: Game, stones: u8, area: u8 },
    /// After three moves under Renju, each fourth move within the area, and each fifth move after it.
    Fifths { opening: Line, area: u8 },
    /// Every position of these games, from their ends backwards.
    Games(Vec<Line>),
}

/// No two mirror each other, except among fifth moves after different fourth ones. None is finished.
#[derive(Default)]
pub struct Positions {
    moves: Vec<Point>,
    /// The game, and where its moves start and how many they are.
    items: Vec<(Game, u32, u16)>,
}

impl Positions {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn line(&self, index: usize) -> (Game, &[Point]) {
        let (game, start, length) = self.items[index];
        (game, &self.moves[start as usize..][..length.into()])
    }

    fn push(&mut self, game: Game, moves: &[Point]) {
        (self.items).push((game, self.moves.len() as u32, moves.len() as u16));
        self.moves.extend(moves);
    }
}

fn too_many() -> Error {
    Error::refused(format!("a campaign may have {MAX_POSITIONS} positions"))
}

fn fingerprint(position: &Position) -> [u8; 16] {
    let hash = blake3::hash(&position.key());
    std::array::from_fn(|at| hash.as_bytes()[at])
}

impl Family {
    pub fn kind(&self) -> &'static str {
        match self {
            Family::Openings { .. } => "openings",
            Family::Fifths { .. } => "fifths",
            Family::Games(_) => "games",
        }
    }

    /// Always the same ones, in the same order.
    pub fn positions(&self) -> Result<Positions, Error> {
        let positions = match self {
            &Family::Openings { game, stones, area } => openings(game, stones.into(), area),
            Family::Fifths { opening, area } => fifths(opening, *area),
            Family::Games(lines) => games(lines),
        }?;
        match positions.len() {
            0 => Err(Error::refused("the campaign has no position to solve")),
            _ => Ok(positions),
        }
    }
}

/// The nearest to the middle first.
fn cells_of(board: Board, area: u8) -> Result<Vec<Point>, Error> {
    let size = (board.size()).ok_or_else(|| Error::refused("an area needs a board with a size"))?;
    if area == 0 || area > size || (size - area) % 2 == 1 {
        let parity = if size % 2 == 1 { "odd" } else { "even" };
        return Err(Error::refused(format!(
            "the area has to be {parity} and from 1 to {size}, to lie in the middle of this board"
        )));
    }
    let offset = |at: i32| (2 * at + 1 - i32::from(size)).abs();
    let is_inside = |cell: &Point| offset(cell.x).max(offset(cell.y)) < area.into();
    let mut cells: Vec<Point> = board
        .cells()
        .into_iter()
        .flatten()
        .filter(is_inside)
        .collect();
    cells.sort_by_key(|cell| offset(cell.x).pow(2) + offset(cell.y).pow(2));
    Ok(cells)
}

/// The position after a move, unless that is illegal or ends the game.
fn going_on(position: &Position, cell: Point) -> Option<Position> {
    position
        .after(cell)
        .filter(|after| after.outcome().is_none())
}

fn openings(game: Game, stones: usize, area: u8) -> Result<Positions, Error> {
    let cells = cells_of(game.board, area)?;
    let (mut ways, mut total) = (1.0, 0.0);
    for count in 0..stones.min(cells.len()) {
        ways *= (cells.len() - count) as f64 / (count / 2 + 1) as f64;
        total += ways / 8.0;
    }
    if total > MAX_POSITIONS as f64 {
        return Err(too_many());
    }
    let mut levels: Vec<Vec<Vec<Point>>> = vec![vec![Vec::new()]];
    for level in 0..stones {
        let (mut seen, mut next) = (HashSet::new(), Vec::new());
        for moves in &levels[level] {
            let position = Position::from_moves(game, moves).map_err(Error::refused)?;
            for &cell in &cells {
                if going_on(&position, cell).is_some_and(|it| seen.insert(fingerprint(&it))) {
                    next.push([&moves[..], &[cell]].concat());
                }
            }
        }
        levels.push(next);
    }
    let mut positions = Positions::default();
    // With more stones a position is cheaper, and its verdict may settle those before it.
    (levels[1..].iter().rev().flatten()).for_each(|moves| positions.push(game, moves));
    Ok(positions)
}

fn fifths((game, opening): &Line, area: u8) -> Result<Positions, Error> {
    if game.rule != Rule::Renju || opening.len() != OPENING_STONES {
        return Err(Error::refused(
            "fifth moves are for a Renju opening of three moves",
        ));
    }
    let start = Position::from_moves(*game, opening).map_err(Error::refused)?;
    let mut positions = Positions::default();
    for fourth in start.distinct(cells_of(game.board, area)?) {
        let Some(position) = going_on(&start, fourth) else {
            continue;
        };
        for fifth in position.distinct(position.legal_moves().unwrap_or_default()) {
            positions.push(*game, &[&opening[..], &[fourth, fifth]].concat());
        }
        positions.push(*game, &[&opening[..], &[fourth]].concat());
    }
    Ok(positions)
}

fn games(lines: &[Line]) -> Result<Positions, Error> {
    if lines.iter().map(|(_, moves)| moves.len()).sum::<usize>() > MAX_POSITIONS {
        return Err(too_many());
    }
    let (mut positions, mut seen, mut ranked) = (Positions::default(), HashSet::new(), Vec::new());
    for (game, moves) in lines {
        if game.rule == Rule::Renju && game.board.size().is_none() {
            return Err(Error::refused(five_search::Unsupported::UnboundedRenju));
        }
        let (start, mut position) = (positions.moves.len() as u32, Position::empty(*game));
        positions.moves.extend(moves);
        for (length, &cell) in (1..MAX_STONES).zip(moves) {
            let Some(after) = going_on(&position, cell) else {
                break;
            };
            position = after;
            if seen.insert(fingerprint(&position)) {
                ranked.push((moves.len() - length, (*game, start, length as u16)));
            }
        }
    }
    ranked.sort_by_key(|&(from_end, (_, _, length))| (from_end, Reverse(length)));
    positions.items = ranked.into_iter().map(|(_, item)| item).collect();
    Ok(positions)
}

impl Stored for Family {
    type Record = schema::Family;

    fn to_record(&self) -> schema::Family {
        match self {
            &Family::Openings { game, stones, area } => {
                let start = Position::empty(game).to_record();
                schema::Family::Openings {
                    start,
                    stones,
                    area,
                }
            }
            Family::Fifths { opening, area } => schema::Family::Fifths {
                opening: opening.to_record(),
                area: *area,
            },
            Family::Games(lines) => schema::Family::Games(lines.to_record()),
        }
    }

    fn from_record(record: schema::Family) -> Result<Family, Error> {
        Ok(match record {
            schema::Family::Openings {
                start,
                stones,
                area,
            } => {
                let game = Position::from_record(start)?.game();
                Family::Openings { game, stones, area }
            }
            schema::Family::Fifths { opening, area } => Family::Fifths {
                opening: Stored::from_record(opening)?,
                area,
            },
            schema::Family::Games(lines) => Family::Games(Stored::from_record(lines)?),
        })
    }
}
