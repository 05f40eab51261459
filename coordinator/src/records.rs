//! The values of schema version 1, in bincode. Any change to them needs a migration.

use std::sync::Arc;

use bincode::Options;
use five_game::{Board, Color, Game, Map, Point, Position, Rule};
use five_proof::Zone;
use five_protocol::Task;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::node::{Edge, Node, NodeId, PieceId, Proof, Source};
use crate::state::{Alternative, Target};

/// Something that the store keeps.
pub trait Stored: Sized {
    /// The first byte of the key; a big-endian `u32` counting from 0 follows.
    const PREFIX: u8;
    type Record: Serialize + DeserializeOwned;

    fn to_record(&self) -> Self::Record;
    fn from_record(record: Self::Record) -> Result<Self, Error>;

    fn encode(&self) -> Vec<u8> {
        bincode::options()
            .serialize(&self.to_record())
            .expect("records are plain data")
    }

    fn decode(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_record(
            bincode::options()
                .deserialize(bytes)
                .map_err(Error::damaged)?,
        )
    }
}

type Cell = (i32, i32);
type MapRecord = (u8, i32, i32);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Color")]
enum ColorRecord {
    Black,
    White,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Rule")]
enum RuleRecord {
    Freestyle,
    Standard,
    Renju,
}

#[derive(Serialize, Deserialize)]
pub struct PositionRecord {
    #[serde(with = "RuleRecord")]
    rule: Rule,
    size: Option<u8>,
    stones: [Vec<Cell>; 2],
    #[serde(with = "ColorRecord")]
    turn: Color,
}

#[derive(Serialize, Deserialize)]
pub struct NodeRecord {
    position: PositionRecord,
    #[serde(with = "ColorRecord")]
    winner: Color,
    passes: u8,
    edges: Vec<EdgeRecord>,
    estimate: f32,
    ants: u64,
    proof: Option<ProofRecord>,
}

#[derive(Serialize, Deserialize)]
struct EdgeRecord {
    step: Option<Cell>,
    child: NodeId,
    map: MapRecord,
    share: f32,
}

#[derive(Serialize, Deserialize)]
struct ProofRecord {
    source: SourceRecord,
    zone: Vec<u8>,
    play: Option<Cell>,
    visits: u64,
}

#[derive(Serialize, Deserialize)]
enum SourceRecord {
    Piece {
        piece: PieceId,
        size: u32,
        map: MapRecord,
    },
    Borrowed {
        lender: NodeId,
        map: MapRecord,
    },
    Children(Vec<EdgeRecord>),
}

impl Stored for Node {
    const PREFIX: u8 = b'n';
    type Record = NodeRecord;

    fn to_record(&self) -> NodeRecord {
        NodeRecord {
            position: position_record(self.position()),
            winner: self.task.winner,
            passes: self.task.passes,
            edges: self.edges.iter().map(edge_record).collect(),
            estimate: self.estimate,
            ants: self.ants,
            proof: self.proof.as_ref().map(proof_record),
        }
    }

    fn from_record(record: NodeRecord) -> Result<Node, Error> {
        let task = Task {
            position: position(record.position)?,
            winner: record.winner,
            passes: record.passes,
        };
        Ok(Node {
            edges: record.edges.into_iter().map(edge).collect(),
            ants: record.ants,
            proof: record.proof.map(proof).transpose()?,
            ..Node::new(Arc::new(task), record.estimate)
        })
    }
}

impl Stored for Target {
    const PREFIX: u8 = b't';
    type Record = (PositionRecord, Option<String>, [NodeId; 2]);

    fn to_record(&self) -> Self::Record {
        (
            position_record(&self.position),
            self.moves.clone(),
            self.goals,
        )
    }

    fn from_record((record, moves, goals): Self::Record) -> Result<Target, Error> {
        Ok(Target {
            position: position(record)?,
            moves,
            goals,
        })
    }
}

impl Stored for Alternative {
    const PREFIX: u8 = b'a';
    type Record = (NodeId, PieceId);

    fn to_record(&self) -> Self::Record {
        (self.node, self.piece)
    }

    fn from_record((node, piece): Self::Record) -> Result<Alternative, Error> {
        Ok(Alternative { node, piece })
    }
}

fn cell(point: Point) -> Cell {
    (point.x, point.y)
}

fn point((x, y): Cell) -> Point {
    Point::new(x, y)
}

fn map_record(map: Map) -> MapRecord {
    (map.symmetry(), map.shift().0, map.shift().1)
}

fn map((symmetry, dx, dy): MapRecord) -> Map {
    Map::new(symmetry, dx, dy)
}

fn position_record(position: &Position) -> PositionRecord {
    let side = |color| position.stones(color).iter().copied().map(cell).collect();
    PositionRecord {
        rule: position.game().rule,
        size: position.game().board.size(),
        stones: [Color::Black, Color::White].map(side),
        turn: position.turn(),
    }
}

fn position(record: PositionRecord) -> Result<Position, Error> {
    let board = record
        .size
        .map_or(Ok(Board::UNBOUNDED), Board::bounded)
        .map_err(Error::damaged)?;
    let [black, white] = record
        .stones
        .map(|side| side.into_iter().map(point).collect::<Vec<_>>());
    Position::from_stones(
        Game {
            rule: record.rule,
            board,
        },
        &black,
        &white,
        record.turn,
    )
    .map_err(Error::damaged)
}

fn edge_record(edge: &Edge) -> EdgeRecord {
    EdgeRecord {
        step: edge.step.map(cell),
        child: edge.child,
        map: map_record(edge.map),
        share: edge.share,
    }
}

fn edge(record: EdgeRecord) -> Edge {
    Edge {
        step: record.step.map(point),
        child: record.child,
        map: map(record.map),
        share: record.share,
        is_wanted: false,
    }
}

fn proof_record(proof: &Proof) -> ProofRecord {
    let source = match &proof.source {
        &Source::Piece { piece, size, map } => SourceRecord::Piece {
            piece,
            size,
            map: map_record(map),
        },
        &Source::Borrowed { lender, map } => SourceRecord::Borrowed {
            lender,
            map: map_record(map),
        },
        Source::Children(edges) => SourceRecord::Children(edges.iter().map(edge_record).collect()),
    };
    ProofRecord {
        source,
        zone: proof.zone.to_bytes(),
        play: proof.play.map(cell),
        visits: proof.visits,
    }
}

fn proof(record: ProofRecord) -> Result<Proof, Error> {
    let source = match record.source {
        SourceRecord::Piece {
            piece,
            size,
            map: record,
        } => Source::Piece {
            piece,
            size,
            map: map(record),
        },
        SourceRecord::Borrowed {
            lender,
            map: record,
        } => Source::Borrowed {
            lender,
            map: map(record),
        },
        SourceRecord::Children(edges) => Source::Children(edges.into_iter().map(edge).collect()),
    };
    let zone = Zone::from_bytes(&record.zone).map_err(Error::damaged)?;
    Ok(Proof {
        source,
        zone,
        play: record.play.map(point),
        visits: record.visits,
    })
}
