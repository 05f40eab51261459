//! One claim of the graph, with its edges.

use std::cell::OnceCell;

use bincode::Options;
use five_game::{Color, Game, Point, Position, Rule};
use five_protocol::Task;

use super::catalogue::Key;
use super::proof::{Edge, NodeId, Proof};

/// A task in a few bytes. Most nodes are leaves, whose stones are never looked at.
#[derive(PartialEq)]
pub(super) struct PackedTask {
    game: Game,
    turn: Color,
    winner: Color,
    passes: u8,
    stone_count: u32,
    stones: Box<[u8]>,
}

impl PackedTask {
    pub fn of(task: &Task) -> PackedTask {
        let position = &task.position;
        let cells = |color| Vec::from_iter(position.stones(color).iter().map(|at| (at.x, at.y)));
        let stones = bincode::options().serialize(&[Color::Black, Color::White].map(cells));
        PackedTask {
            game: position.game(),
            turn: position.turn(),
            winner: task.winner,
            passes: task.passes,
            stone_count: position.stone_count() as u32,
            stones: stones.expect("cells are plain data").into(),
        }
    }

    fn unpack(&self) -> Task {
        let sides: [Vec<(i32, i32)>; 2] =
            (bincode::options().deserialize(&self.stones)).expect("it was packed here");
        let [black, white] =
            sides.map(|cells| Vec::from_iter(cells.into_iter().map(|(x, y)| Point::new(x, y))));
        let position = Position::from_stones(self.game, &black, &white, self.turn);
        Task {
            position: position.expect("it was a position"),
            winner: self.winner,
            passes: self.passes,
        }
    }
}

pub struct Node {
    pub(super) packed: PackedTask,
    task: OnceCell<Box<Task>>,
    key: Key,
    pub(super) edges: Vec<Edge>,
    pub(super) parents: Vec<NodeId>,
    pub(super) is_proved: bool,
    /// A proved node lacks it while it is being fetched.
    pub(super) proof: Option<Box<Proof>>,
}

impl Node {
    pub(super) fn new(packed: PackedTask, key: Key) -> Node {
        Node {
            packed,
            task: OnceCell::new(),
            key,
            edges: Vec::new(),
            parents: Vec::new(),
            is_proved: false,
            proof: None,
        }
    }

    /// The claim to prove, its position in canonical form. This is the node's frame.
    pub fn task(&self) -> &Task {
        self.task.get_or_init(|| Box::new(self.packed.unpack()))
    }

    /// The same, without keeping it at hand.
    pub fn to_task(&self) -> Task {
        (self.task.get()).map_or_else(|| self.packed.unpack(), |task| (**task).clone())
    }

    pub fn position(&self) -> &Position {
        &self.task().position
    }

    pub fn key(&self) -> Key {
        self.key
    }

    pub fn winner(&self) -> Color {
        self.packed.winner
    }

    pub fn is_winners_turn(&self) -> bool {
        self.packed.turn == self.packed.winner
    }

    /// Grows along every edge, so it orders children after their parents.
    pub fn depth(&self) -> u32 {
        let plies = self.packed.stone_count + u32::from(self.packed.passes);
        // A pass may go uncounted, but it always hands the turn to the winner.
        2 * plies + u32::from(self.is_winners_turn())
    }

    /// Whether a reply for every empty cell may stand in for the pass. Below a pass it is
    /// useless, since the zone would be the whole board.
    pub fn may_list_every_reply(&self) -> bool {
        let PackedTask { game, passes, .. } = self.packed;
        passes == 0 && game.rule == Rule::Freestyle && game.board.size().is_some()
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    pub fn edge(&self, step: Option<Point>) -> Option<Edge> {
        self.edges.iter().find(|edge| edge.step == step).copied()
    }

    pub fn parents(&self) -> &[NodeId] {
        &self.parents
    }

    pub fn proof(&self) -> Option<&Proof> {
        self.proof.as_deref()
    }
}
