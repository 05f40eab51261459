//! A board for a playing engine, with a quick look at each position by the prover and the evaluator.

use arrayvec::ArrayVec;
use five_game::{Color, Point, Position};

use crate::board::Side::{Attacker, Defender};
use crate::board::bits::{Bits, Cell};
use crate::board::grid::Grid;
use crate::board::{Board, Fives, Side};
use crate::evaluator::learning::{MAX_TARGETS, Sample};
use crate::evaluator::{Evaluator, Networks, PASS_COUNTS, Purpose};
use crate::strategies::store::{Plan, Store};
use crate::tactics::prover::{Allowance, Proof, Prover};

const STORE_BYTES: usize = 1 << 20;
const PROVER_BYTES: usize = 256 << 10;
/// For the mover's own win, and for the one that he has to prevent.
const ATTACK: Allowance = Allowance {
    visits: 1500,
    threats: 160,
};
const THREAT: Allowance = Allowance {
    visits: 600,
    threats: 60,
};
/// The threat search overlooks fours that make a ban or lift one.
const FOURS: i32 = 60;

/// What a quick look at a position shows, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Assessment {
    /// He wins by this move, with a proof of about so many positions: none for a five.
    Wins(Point, u32),
    /// He cannot stop the five.
    Lost,
    /// He has to block a four.
    Forced(Point),
    Open {
        /// From -1 for a sure loss to 1 for a sure win. Only a board for play has one.
        guess: f32,
        /// The size of the proof by which he loses if he passes.
        threat: Option<u32>,
    },
}

/// A legal move, with the evaluator's logit for it.
pub type Candidate = (Point, f32);

pub struct EngineBoard(AnySize);

enum AnySize {
    Small(Box<OnGrid<4>>),
    Large(Box<OnGrid<16>>),
}

macro_rules! on_grid {
    ($grid:expr, $board:ident => $body:expr) => {
        match $grid {
            AnySize::Small($board) => $body,
            AnySize::Large($board) => $body,
        }
    };
}

impl EngineBoard {
    /// `None` if the board is unbounded or the game is over.
    pub fn new(position: &Position, purpose: Purpose) -> Option<EngineBoard> {
        position.game().board.size()?;
        let grid = Grid::around(position).ok()?;
        Some(EngineBoard(match grid.words() {
            4 => AnySize::Small(Box::new(OnGrid::new(&grid, position, purpose))),
            _ => AnySize::Large(Box::new(OnGrid::new(&grid, position, purpose))),
        }))
    }

    pub(crate) fn adopt(&mut self, networks: &Networks) {
        on_grid!(&mut self.0, board => for evaluator in &mut board.evaluators {
            evaluator.adopt(networks.clone());
        })
    }

    /// `moves` come with their shares, the largest first.
    pub(crate) fn sample(&self, value: f32, moves: &[(Point, f32)]) -> Option<Sample> {
        let moves: ArrayVec<(Cell, f32), MAX_TARGETS> = (moves.iter().take(MAX_TARGETS))
            .map(|&(point, share)| (cell_of(point), share))
            .collect();
        on_grid!(&self.0, board => {
            let board = &board.provers[board.turn as usize].board;
            Sample::new(board, Attacker, PASS_COUNTS as u8, value, &moves).map(Sample::for_play)
        })
    }

    /// Tells apart stones, games and sides to move.
    pub fn key(&self) -> u64 {
        on_grid!(&self.0, board => match board.turn {
            Color::Black => board.provers[0].board.key(),
            Color::White => !board.provers[0].board.key(),
        })
    }

    /// Whether the side to move may play there.
    pub fn is_legal(&self, point: Point) -> bool {
        on_grid!(&self.0, board => {
            let (board, cell) = (&board.provers[board.turn as usize].board, cell_of(point));
            board.can_play(cell) && !board.is_forbidden(Attacker, cell)
        })
    }

    /// The move has to be legal and no five, and to block a four that can be blocked.
    pub fn play(&mut self, point: Point) {
        on_grid!(&mut self.0, board => board.play(cell_of(point)))
    }

    pub fn undo(&mut self) {
        on_grid!(&mut self.0, board => board.undo())
    }

    /// What the fives on the board settle. It costs next to nothing.
    pub fn assess_fives(&self) -> Option<Assessment> {
        on_grid!(&self.0, board => board.assess_fives())
    }

    /// In an open position, `moves` become those that share a window with a stone, less those that
    /// the threat is seen to beat.
    pub fn assess(&mut self, moves: &mut Vec<Candidate>) -> Assessment {
        on_grid!(&mut self.0, board => board.assess(moves))
    }

    /// The same moves in any position, with no regard to threats. Returns the guess.
    pub fn list_moves(&mut self, moves: &mut Vec<Candidate>) -> f32 {
        on_grid!(&mut self.0, board => board.evaluate(Bits::ALL, moves))
    }
}

struct OnGrid<const W: usize> {
    /// By the attacker's colour.
    provers: [Prover<W>; 2],
    store: Store,
    /// By the mover's colour, so that each keeps its first layer up to date.
    evaluators: [Evaluator<W>; 2],
    turn: Color,
    /// The five that the first mover could make.
    five: Fives,
    /// Of the side that is not to move.
    threats: Fives,
    /// Each move, and the threats before it.
    history: Vec<(Cell, Fives)>,
}

fn cell_of(point: Point) -> Cell {
    Cell::new(point.x as usize, point.y as usize)
}

impl<const W: usize> OnGrid<W> {
    fn new(grid: &Grid, position: &Position, purpose: Purpose) -> Self {
        let provers = [Color::Black, Color::White]
            .map(|color| Prover::new(grid.board(position, color), PROVER_BYTES, true));
        let board: &Board<W> = &provers[position.turn() as usize].board;
        OnGrid {
            five: board.all_fives(Attacker),
            threats: board.all_fives(Defender),
            provers,
            store: Store::new(STORE_BYTES),
            evaluators: [purpose; 2].map(Evaluator::serving),
            turn: position.turn(),
            history: Vec::new(),
        }
    }

    /// The mover's side on each prover's board.
    fn sides(&self) -> [Side; 2] {
        match self.turn {
            Color::Black => [Attacker, Defender],
            Color::White => [Defender, Attacker],
        }
    }

    fn play(&mut self, cell: Cell) {
        let sides = self.sides();
        self.history.push((cell, self.threats));
        self.threats = self.provers[0].board.fives_through(sides[0], cell);
        for (prover, side) in self.provers.iter_mut().zip(sides) {
            prover.board.put(side, cell);
        }
        if self.history.len() == 1 && self.five != Fives::None {
            // The five that he has passed over is still there.
            self.threats = self.provers[0].board.all_fives(sides[0]);
        }
        self.turn = self.turn.opponent();
    }

    fn undo(&mut self) {
        let Some((cell, threats)) = self.history.pop() else {
            return;
        };
        (self.turn, self.threats) = (self.turn.opponent(), threats);
        let sides = self.sides();
        for (prover, side) in self.provers.iter_mut().zip(sides) {
            prover.board.take(side, cell);
        }
    }

    fn assess_fives(&self) -> Option<Assessment> {
        if let Fives::One(five) | Fives::Two(five, _) = self.five
            && self.history.is_empty()
        {
            return Some(Assessment::Wins(five.point(), 0));
        }
        let board = &self.provers[self.turn as usize].board;
        match self.threats {
            Fives::None => None,
            Fives::One(block) if !board.is_forbidden(Attacker, block) => {
                Some(Assessment::Forced(block.point()))
            }
            _ => Some(Assessment::Lost),
        }
    }

    fn assess(&mut self, moves: &mut Vec<Candidate>) -> Assessment {
        if let Some(assessment) = self.assess_fives() {
            return assessment;
        }
        if self.store.load() > 0.8 {
            self.store = Store::new(STORE_BYTES);
            self.provers.iter_mut().for_each(Prover::forget);
        }
        if let Some(proof) = self.quick_win(self.turn, ATTACK) {
            return Assessment::Wins(proof.plan.play.point(), proof.size.max(1));
        }
        let threat = self.quick_win(self.turn.opponent(), THREAT);
        let fours = || self.provers[self.turn as usize].board.fours(Attacker);
        let replies = threat.map_or(Bits::ALL, |proof| proof.zone.critical() | fours());
        Assessment::Open {
            guess: self.evaluate(replies, moves),
            threat: threat.map(|proof| proof.size),
        }
    }

    /// With `attacker` to move, and no four on the board.
    fn quick_win(&mut self, attacker: Color, allowance: Allowance) -> Option<Proof<W>> {
        let (prover, store) = (&mut self.provers[attacker as usize], &self.store);
        prover.allowance = allowance;
        let proof = prover.attack(store, Fives::None, Plan::NONE, &[]);
        if proof.is_some() || prover.board.is_freestyle() {
            return proof;
        }
        prover.attack_by_fours(store, Fives::None, FOURS)
    }

    fn evaluate(&mut self, among: Bits<W>, moves: &mut Vec<Candidate>) -> f32 {
        let board = &self.provers[self.turn as usize].board;
        let evaluator = &mut self.evaluators[self.turn as usize];
        let odds = evaluator.evaluate(board, Attacker, PASS_COUNTS as u8);
        let among = among - board.forbidden_among(Attacker, board.empty());
        let legal = (evaluator.moves.iter()).filter(|&&(cell, _)| among.contains(cell));
        moves.clear();
        moves.extend(legal.map(|&(cell, logit)| (cell.point(), logit)));
        (odds / 2.0).tanh()
    }
}
