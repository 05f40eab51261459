//! The records of the current schema: those of the store, and the entries of the journal.
//!
//! Version 3 only adds kinds of records and entries to version 2, whose own must keep their bytes.

use serde::{Deserialize, Serialize};

pub const TARGET: u8 = b't';
pub const ALTERNATIVE: u8 = b'a';
/// Beside the [`Target`] of the same number, unless that is from version 2 and has had no work since.
pub const LEDGER: u8 = b'l';
pub const FAR_PROOF: u8 = b'f';
/// Its value is a [`NoWin`], and its entry's offset in the journal.
pub const NO_WIN: u8 = b'x';
/// Its value is a list of encoded [`Node`]s. From version 3 on, an empty one stands for a free id.
pub const PAGE: u8 = b'g';
pub const ACCOUNT: u8 = b'w';
/// The milliseconds that a worker has searched, beside its [`Account`] unless that is from version 2.
pub const SEARCH_TIME: u8 = b'm';
/// Its value is an `Option` of an [`Order`]: one that was undone keeps its number.
pub const ORDER: u8 = b's';
/// Its value, if it is there, is a list of [`Sample`]s of the graph's nodes and the proved ones.
pub const HISTORY: &[u8] = b"history";
/// Its value, if it is there, lists the ranges of the journal's bytes that are damaged, and without
/// which an audit found the store sound.
pub const PASSED_DAMAGE: &[u8] = b"damage";
/// Its value, if it is there, is the [`Totals`].
pub const TOTALS: &[u8] = b"counts";
/// Its value is the offset of the campaign's entry in the journal.
pub const CAMPAIGN: u8 = b'k';
pub const CAMPAIGN_TERMS: u8 = b'o';
/// Missing before the campaign's first job.
pub const SWEEP: u8 = b'n';
pub const REQUEST: u8 = b'r';
/// With the hash of a source's name. Its value is the mark of the last entry that was taken from there.
pub const SOURCE: u8 = b'u';
/// Its value, if it is there, is the bytes that were stored at strangers' wish.
pub const PUBLIC_BYTES: &[u8] = b"public";
pub const CHECKPOINT: &[u8] = b"checkpoint";
/// Sled's memory grows with its keys, so nodes share them. Siblings then mostly come in one read.
pub const NODES_A_PAGE: usize = 8;

/// Added to the ply of a library's move that only leads to others.
pub const NO_HINT: u16 = 1 << 15;

pub type Cell = (i32, i32);
/// A symmetry and a shift.
pub type Map = (u8, i32, i32);
/// The position, its move list, and the nodes that seek a win for Black and for White.
pub type Target = (Position, Option<String>, [u32; 2]);
/// A node, and a further piece that proves it.
pub type Alternative = (u32, u64);
/// A certificate of format 2: its claim, the winner's first move, and its entry's offset in the journal.
pub type FarProof = (Task, Option<Cell>, u64);

#[derive(Clone, Hash, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// Freestyle, standard or Renju, from 0.
    pub rule: u8,
    pub size: Option<u8>,
    pub stones: [Vec<Cell>; 2],
    /// Black is 0.
    pub turn: u8,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    pub position: Position,
    pub winner: u8,
    pub passes: u8,
}

#[derive(Serialize, Deserialize)]
pub struct Edge {
    pub step: Option<Cell>,
    pub child: u32,
    pub map: Map,
    pub share: f32,
}

#[derive(Serialize, Deserialize)]
pub struct Proof {
    pub source: Source,
    pub findings: Findings,
}

/// What the checker learned of a proof, in its node's frame.
#[derive(Clone, Serialize, Deserialize)]
pub struct Findings {
    #[serde(with = "serde_bytes")]
    pub zone: Vec<u8>,
    pub play: Option<Cell>,
    pub visits: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Source {
    Piece { piece: u64, size: u32, map: Map },
    Borrowed { lender: u32, map: Map },
    Children(Vec<Edge>),
}

/// The first fields of a [`Node`], which are all that opening a store reads of most.
pub type NodeStart = (NodeHead, Vec<(Edge, bool)>);

#[derive(Serialize, Deserialize)]
pub struct NodeHead {
    pub task: Task,
    /// The worker whose hints the node holds.
    pub author: Option<u32>,
    pub is_proved: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    pub head: NodeHead,
    /// Each with whether it is wanted.
    pub edges: Vec<(Edge, bool)>,
    /// Empty from version 3 on: the edges tell.
    pub parents: Vec<u32>,
    pub is_listed: bool,
    pub estimate: f32,
    pub remaining: f32,
    pub ants: u64,
    /// A piece is named by its entry's offset in the journal.
    pub proof: Option<Proof>,
}

/// Written with every batch.
#[derive(Default, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The store holds all that the journal says before this offset.
    pub applied: u64,
    /// Proofs before this offset go through the checker when they are applied.
    pub recheck_until: u64,
    pub next_job: u64,
    pub next_worker: u32,
    /// Nodes whose `remaining` has to be derived again.
    pub stale: Vec<u32>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Account {
    pub token_hash: [u8; 32],
    pub name: String,
    pub is_barred: bool,
    pub strikes: f32,
    /// Good reports since the last offence.
    pub streak: u32,
    /// Reports whose hints a search of the coordinator has confirmed, since the last offence.
    pub confirmed: u32,
    pub jobs: u64,
    /// What their budgets should have been enough for.
    pub ants: u64,
    pub proofs: u64,
    /// What the checks of those proofs took.
    pub visits: u64,
    /// The latest jobs that it has reported, in order.
    pub reported: Vec<u64>,
    /// The latest that it has not.
    pub unreported: Vec<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Entry {
    Target {
        position: Position,
        moves: Option<String>,
    },
    Piece(Piece),
    Borrowed {
        task: Task,
        lender: Task,
        map: Map,
        findings: Findings,
    },
    /// The proved children after these steps prove the task.
    Derived {
        task: Task,
        steps: Vec<Option<Cell>>,
    },
    /// Later names are in the store alone.
    Worker {
        id: u32,
        token_hash: [u8; 32],
        name: String,
    },
    Bar {
        worker: u32,
        is_barred: bool,
    },
    /// Without an order, the one of this number is undone.
    Order {
        id: u32,
        order: Option<Order>,
    },
    FarProof {
        task: Task,
        play: Option<Cell>,
        #[serde(with = "serde_bytes")]
        certificate: Vec<u8>,
    },
    /// They replace those of the target at this position.
    Terms {
        position: Position,
        terms: Terms,
    },
    Campaign {
        id: u32,
        family: Family,
        terms: CampaignTerms,
    },
    CampaignTerms {
        id: u32,
        terms: CampaignTerms,
    },
    Refutation(Refutation),
}

/// The claim that `attacker` cannot win a canonical position.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NoWin {
    pub position: Position,
    pub attacker: u8,
    /// The defender's move, if he is to move and needs one.
    pub play: Option<Cell>,
    /// With those of its parts.
    pub nodes: u64,
}

/// A checked certificate of format 3 with one claim, in the frame of that.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Refutation {
    pub claim: NoWin,
    /// If it is a blockade, the words of what that promises.
    pub promise: Option<Vec<u64>>,
    /// Its first nodes stand in for the earlier blockades of these positions, against the same attacker.
    pub parts: Vec<Position>,
    /// Who is credited, and with how many visits.
    pub worker: Option<(u32, u64)>,
    #[serde(with = "serde_bytes")]
    pub certificate: Vec<u8>,
}

/// The empty board of a game, and the moves from there.
pub type Line = (Position, Vec<Cell>);

/// The positions of a campaign.
#[derive(Clone, Serialize, Deserialize)]
pub enum Family {
    /// On this empty board, those of up to so many stones within the middle square of `area` cells a side.
    Openings {
        start: Position,
        stones: u8,
        area: u8,
    },
    /// After these three moves, each fourth move within that square, and each fifth move after it.
    Fifths { opening: Line, area: u8 },
    /// Those on the way of these games.
    Games(Vec<Line>),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CampaignTerms {
    pub name: String,
    pub is_paused: bool,
    pub is_removed: bool,
}

/// How far a campaign has gone through its positions.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Sweep {
    /// The budget of the last round that was finished.
    pub done_millis: u64,
    /// The positions before this one have had their turn in the round after it.
    pub next: u32,
    pub cpu_millis: u64,
}

/// Somebody's wish to have a position, or each of its moves, solved.
#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub line: Line,
    pub is_map: bool,
    /// A keyed hash of his address.
    pub asker: u64,
    pub cpu_millis: u64,
    /// Once it has ended, whether it was solved.
    pub is_solved: Option<bool>,
}

/// What the operator has set for a target.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub name: String,
    pub is_paused: bool,
    pub is_removed: bool,
    pub share: f32,
    pub budget_millis: Option<u64>,
    pub aim: Aim,
}

/// What a target's jobs seek.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Aim {
    EitherWin,
    /// The loss of the side to move, reply by reply.
    FarFrame,
    BlackWin,
    WhiteWin,
}

impl Default for Terms {
    fn default() -> Terms {
        Terms {
            name: String::new(),
            is_paused: false,
            is_removed: false,
            share: 1.0,
            budget_millis: None,
            aim: Aim::EitherWin,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    pub terms: Terms,
    pub cpu_millis: u64,
    pub proofs: u64,
    /// Of its CPU seconds and its proofs.
    pub history: Vec<Sample>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Totals {
    pub jobs: u64,
    pub search_nodes: u64,
    pub accepted: u64,
    pub refused: u64,
    pub check_micros: u64,
}

/// What the operator has asked of the scheduler, at the position after `moves`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    /// The empty board of its game.
    pub start: Position,
    pub moves: Vec<Cell>,
    pub wish: Wish,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Wish {
    Pin(Cell),
    Ban(Cell),
    Raise,
    Pause,
    /// A tree of moves, parents first, each with the number of moves before it.
    Library {
        name: String,
        moves: Vec<(u16, Cell)>,
    },
}

/// Seconds since 1970, and two counts.
pub type Sample = (u64, u64, u64);

#[derive(Clone, Serialize, Deserialize)]
pub struct Piece {
    pub task: Task,
    /// A way to the task: where it starts, and its steps, each in the frame of the node before it.
    pub line: Option<(Task, Vec<Option<Cell>>)>,
    /// Who is credited; nobody for an import.
    pub worker: Option<u32>,
    pub size: u32,
    pub map: Map,
    pub findings: Findings,
    #[serde(with = "serde_bytes")]
    pub certificate: Vec<u8>,
}
