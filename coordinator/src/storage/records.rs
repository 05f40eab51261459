//! Between the coordinator's types and the records of the schema.

use five_game::{Board, Color, Game, Map, Point, Position, Rule};
use five_migrations::schema;
use five_proof::Zone;
use five_protocol::Task;

use crate::error::Error;
use crate::graph::{Edge, FarProof, NoWin, NoWins, PieceId, Proof, Source};

const RULES: [Rule; 3] = [Rule::Freestyle, Rule::Standard, Rule::Renju];
const COLORS: [Color; 2] = [Color::Black, Color::White];

/// Something that has a stored form.
pub trait Stored: Sized {
    type Record;

    fn to_record(&self) -> Self::Record;
    fn from_record(record: Self::Record) -> Result<Self, Error>;
}

impl<T: Stored> Stored for Option<T> {
    type Record = Option<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.as_ref().map(T::to_record)
    }

    fn from_record(record: Self::Record) -> Result<Self, Error> {
        record.map(T::from_record).transpose()
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Record = Vec<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.iter().map(T::to_record).collect()
    }

    fn from_record(record: Self::Record) -> Result<Self, Error> {
        record.into_iter().map(T::from_record).collect()
    }
}

impl Stored for Point {
    type Record = schema::Cell;

    fn to_record(&self) -> schema::Cell {
        (self.x, self.y)
    }

    fn from_record((x, y): schema::Cell) -> Result<Point, Error> {
        Ok(Point::new(x, y))
    }
}

impl Stored for Map {
    type Record = schema::Map;

    fn to_record(&self) -> schema::Map {
        (self.symmetry(), self.shift().0, self.shift().1)
    }

    fn from_record((symmetry, dx, dy): schema::Map) -> Result<Map, Error> {
        Ok(Map::new(symmetry, dx, dy))
    }
}

fn number<T: PartialEq>(all: &[T], value: T) -> u8 {
    let index = all.iter().position(|known| *known == value);
    index.expect("every value is listed") as u8
}

fn numbered<T: Copy>(all: &[T], number: u8) -> Result<T, Error> {
    let value = all.get(usize::from(number)).copied();
    value.ok_or_else(|| Error::damaged("a rule or a colour is unknown"))
}

impl Stored for Color {
    type Record = u8;

    fn to_record(&self) -> u8 {
        number(&COLORS, *self)
    }

    fn from_record(number: u8) -> Result<Color, Error> {
        numbered(&COLORS, number)
    }
}

impl Stored for Position {
    type Record = schema::Position;

    fn to_record(&self) -> schema::Position {
        schema::Position {
            rule: number(&RULES, self.game().rule),
            size: self.game().board.size(),
            stones: COLORS.map(|color| self.stones(color).iter().map(Point::to_record).collect()),
            turn: number(&COLORS, self.turn()),
        }
    }

    fn from_record(record: schema::Position) -> Result<Position, Error> {
        let board = record.size.map_or(Ok(Board::UNBOUNDED), Board::bounded);
        let game = Game {
            rule: numbered(&RULES, record.rule)?,
            board: board.map_err(Error::damaged)?,
        };
        let [black, white] = record.stones.map(Vec::<Point>::from_record);
        Position::from_stones(game, &black?, &white?, numbered(&COLORS, record.turn)?)
            .map_err(Error::damaged)
    }
}

impl Stored for Task {
    type Record = schema::Task;

    fn to_record(&self) -> schema::Task {
        schema::Task {
            position: self.position.to_record(),
            winner: number(&COLORS, self.winner),
            passes: self.passes,
        }
    }

    fn from_record(record: schema::Task) -> Result<Task, Error> {
        Ok(Task {
            position: Position::from_record(record.position)?,
            winner: numbered(&COLORS, record.winner)?,
            passes: record.passes,
        })
    }
}

impl Stored for Edge {
    type Record = schema::Edge;

    fn to_record(&self) -> schema::Edge {
        schema::Edge {
            step: self.step.to_record(),
            child: self.child,
            map: self.map.to_record(),
            share: 0.0,
        }
    }

    fn from_record(record: schema::Edge) -> Result<Edge, Error> {
        Ok(Edge {
            step: Stored::from_record(record.step)?,
            child: record.child,
            map: Map::from_record(record.map)?,
        })
    }
}

impl Stored for Proof {
    type Record = schema::Proof;

    fn to_record(&self) -> schema::Proof {
        let source = match &self.source {
            &Source::Piece { piece, size, map } => schema::Source::Piece {
                piece,
                size,
                map: map.to_record(),
            },
            &Source::Reused { neighbour, map } => schema::Source::Borrowed {
                lender: neighbour,
                map: map.to_record(),
            },
            Source::Children(edges) => schema::Source::Children(edges.to_record()),
        };
        let findings = schema::Findings {
            zone: self.zone.to_bytes(),
            play: self.play.to_record(),
            visits: self.visits,
        };
        schema::Proof { source, findings }
    }

    fn from_record(schema::Proof { source, findings }: schema::Proof) -> Result<Proof, Error> {
        let source = match source {
            schema::Source::Piece { piece, size, map } => Source::Piece {
                piece,
                size,
                map: Map::from_record(map)?,
            },
            schema::Source::Borrowed { lender, map } => Source::Reused {
                neighbour: lender,
                map: Map::from_record(map)?,
            },
            schema::Source::Children(edges) => Source::Children(Vec::from_record(edges)?),
        };
        Ok(Proof {
            source,
            zone: Zone::from_bytes(&findings.zone).map_err(Error::damaged)?,
            play: Stored::from_record(findings.play)?,
            visits: findings.visits,
        })
    }
}

impl Stored for FarProof {
    type Record = schema::FarProof;

    fn to_record(&self) -> schema::FarProof {
        (self.task.to_record(), self.play.to_record(), self.piece)
    }

    fn from_record((task, play, piece): schema::FarProof) -> Result<FarProof, Error> {
        let proof = FarProof::new(Task::from_record(task)?, Option::from_record(play)?, piece);
        proof.ok_or_else(|| Error::damaged("a first move cannot be played"))
    }
}

/// A game, and moves from its empty board.
impl Stored for (Game, Vec<Point>) {
    type Record = schema::Line;

    fn to_record(&self) -> schema::Line {
        (Position::empty(self.0).to_record(), self.1.to_record())
    }

    fn from_record((start, moves): schema::Line) -> Result<Self, Error> {
        Ok((
            Position::from_record(start)?.game(),
            Vec::from_record(moves)?,
        ))
    }
}

/// The position, and who cannot win it.
pub fn no_win_of(claim: &schema::NoWin) -> Result<(Position, Color), Error> {
    Ok((
        Position::from_record(claim.position.clone())?,
        Color::from_record(claim.attacker)?,
    ))
}

/// Lists a claim, and returns its number unless there was one already.
pub fn list_no_win(
    all: &NoWins,
    claim: &schema::NoWin,
    piece: PieceId,
) -> Result<Option<u32>, Error> {
    let ((position, attacker), nodes) = (no_win_of(claim)?, claim.nodes);
    let play = Option::from_record(claim.play)?;
    Ok(all.add(&position, attacker, NoWin { piece, play, nodes }))
}
