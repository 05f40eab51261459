//! The real game above the blockades, deepened step by step. It is for where blocking alone does not hold.

use five_game::Color;
use five_proof::{Answer, Cell, DrawNode};
use foldhash::HashMap;

use crate::blocker::{Blocker, Failure, Symmetry};
use crate::board::Board;
use crate::cells::{Cells, PerCell};
use crate::windows;

/// The defender's quiet moves that are tried, for each step of depth that is left.
const MOVES_PER_DEPTH: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unheld {
    /// The attacker wins, at least if he may pass and the defender may not.
    Lost,
    TooShallow,
    OutOfNodes,
}

/// By the board's key: the node or why there is none, and the depth that was tried.
pub type Known = HashMap<u64, (Result<u32, Unheld>, usize)>;

pub struct Defence<'a, const N: usize> {
    pub board: &'a mut Board<N>,
    pub blocker: &'a mut Blocker<N>,
    pub symmetries: &'a [&'a Symmetry],
    pub known: &'a mut Known,
    pub attacker: Color,
}

fn fives<const N: usize>(open: &[Cells<N>]) -> Cells<N> {
    (open.iter().filter(|window| window.len() == 1)).fold(Cells::NONE, |all, &it| all | it)
}

impl<const N: usize> Defence<'_, N> {
    fn can_make_five(&self, color: Color) -> bool {
        !fives(&self.board.open_windows(color)).is_empty()
    }

    fn count_position(&mut self) -> Result<(), Unheld> {
        self.blocker
            .take_node()
            .then_some(())
            .ok_or(Unheld::OutOfNodes)
    }

    fn after<T>(
        &mut self,
        cell: Option<Cell>,
        color: Color,
        go_on: impl FnOnce(&mut Self) -> T,
    ) -> T {
        cell.into_iter()
            .for_each(|cell| self.board.toggle(cell, color));
        let result = go_on(self);
        cell.into_iter()
            .for_each(|cell| self.board.toggle(cell, color));
        result
    }

    /// The highest score first.
    fn moves_of(&self, color: Color, scores: &PerCell<f32, N>) -> Vec<Cell> {
        let score = |&cell: &Cell| self.board.set_of(cell).first().map_or(0.0, |it| scores[it]);
        let mut moves = Vec::from_iter(self.board.legal_moves(color));
        moves.sort_by(|a, b| score(b).total_cmp(&score(a)));
        moves
    }

    /// `None` if blocking alone was not found to hold. Black gives up each cell that he might be forbidden.
    fn by_blocking(
        &mut self,
        mut open: Vec<Cells<N>>,
        has_move: bool,
    ) -> Result<Option<Answer>, Unheld> {
        let defender = self.attacker.opponent();
        loop {
            let found = match has_move && !open.is_empty() {
                true => (self.blocker.block(&open, self.symmetries, Cells::NONE))
                    .map(|(cell, it)| (Some(cell), it)),
                false => (self
                    .blocker
                    .blockade(open.clone(), self.symmetries, Cells::NONE))
                .map(|it| (None, it)),
            };
            let (number, blockade) = match found {
                Ok(found) => found,
                Err(Failure::Broken(_)) => return Ok(None),
                Err(Failure::OutOfNodes) => return Err(Unheld::OutOfNodes),
            };
            let (play, then) = (number.map(|it| self.board.layout.cells[it]), blockade.node);
            let is_unsafe = |&cell: &usize| match play.filter(|_| number == Some(cell)) {
                Some(play) => !self.board.is_legal(play, defender),
                None => self.board.is_at_risk(cell, blockade.carrier),
            };
            let mut cells = blockade
                .carrier
                .iter()
                .filter(|_| self.board.has_bans(defender));
            match cells.find(is_unsafe) {
                Some(cell) => open = windows::after_attack(&open, cell),
                None => return Ok(Some(Answer { play, then })),
            }
        }
    }

    /// `depth` counts his free moves that may still be played out.
    pub fn attackers_turn(&mut self, depth: usize) -> Result<u32, Unheld> {
        match self.known.get(&self.board.key) {
            Some(&(Err(Unheld::TooShallow), tried)) if tried < depth => {}
            Some(&(result, _)) => return result,
            None => {}
        }
        self.count_position()?;
        let result = self.against_each_move(depth);
        if result != Err(Unheld::OutOfNodes) {
            self.known.insert(self.board.key, (result, depth));
        }
        result
    }

    fn against_each_move(&mut self, depth: usize) -> Result<u32, Unheld> {
        let (attacker, defender) = (self.attacker, self.attacker.opponent());
        let open = self.board.open_windows(attacker);
        if !fives(&open).is_empty() {
            return Err(Unheld::Lost);
        } else if let Some(answer) = self.by_blocking(open.clone(), false)? {
            return Ok(answer.then);
        }
        let is_free = !self.can_make_five(defender);
        let depth = depth
            .checked_sub(is_free.into())
            .ok_or(Unheld::TooShallow)?;
        let moves = self.moves_of(attacker, &windows::attack_scores(&open));
        let pass = self.board.legal_moves(defender).next().map(|_| None);
        let mut replies = Vec::new();
        for reply in moves.into_iter().map(Some).chain(pass) {
            let answer = self.after(reply, attacker, |it| {
                let is_needed = !it.can_make_five(defender);
                is_needed.then(|| it.defenders_turn(depth)).transpose()
            });
            replies.extend(answer?.map(|answer| (reply, answer)));
        }
        Ok(self.blocker.plans.push(DrawNode::Replies(replies)))
    }

    /// He cannot make five.
    pub fn defenders_turn(&mut self, depth: usize) -> Result<Answer, Unheld> {
        self.count_position()?;
        let (open, defender) = (
            self.board.open_windows(self.attacker),
            self.attacker.opponent(),
        );
        let threats = fives(&open);
        if threats.len() > 1 {
            return Err(Unheld::Lost);
        } else if let Some(answer) = self.by_blocking(open.clone(), true)? {
            return Ok(answer);
        }
        let own = self.board.open_windows(defender).into_iter();
        let fours = (own.filter(|window| window.len() == 2)).fold(Cells::NONE, |all, it| all | it);
        let mut moves = self.moves_of(defender, &windows::defence_scores(&open));
        if moves.is_empty() {
            return (self.attackers_turn(depth)).map(|then| Answer { play: None, then });
        }
        moves.retain(|&cell| threats.is_within(self.board.set_of(cell)));
        let mut failure = Unheld::Lost;
        for (rank, cell) in moves.into_iter().enumerate() {
            let is_forcing = self.board.set_of(cell).meets(fours | threats);
            let held = match is_forcing || rank < depth * MOVES_PER_DEPTH {
                true => self.after(Some(cell), defender, |it| it.attackers_turn(depth)),
                false => Err(Unheld::TooShallow),
            };
            match held {
                Ok(then) => {
                    return Ok(Answer {
                        play: Some(cell),
                        then,
                    });
                }
                Err(Unheld::Lost) => {}
                Err(Unheld::TooShallow) => failure = Unheld::TooShallow,
                Err(Unheld::OutOfNodes) => return Err(Unheld::OutOfNodes),
            }
        }
        Err(failure)
    }

    /// For the starting position.
    pub fn by_blocking_alone(&mut self, turn: Color) -> Result<Option<Answer>, Unheld> {
        let open = self.board.open_windows(self.attacker);
        self.by_blocking(open, turn != self.attacker)
    }

    /// For the starting position.
    pub fn claim(&mut self, turn: Color, depth: usize) -> Result<Answer, Unheld> {
        if turn == self.attacker {
            return (self.attackers_turn(depth)).map(|then| Answer { play: None, then });
        } else if self.can_make_five(turn) {
            let play = fives(&self.board.open_windows(turn)).first();
            return Ok(Answer {
                play: play.map(|number| self.board.layout.cells[number]),
                then: self.blocker.plans.push(DrawNode::EMPTY),
            });
        }
        self.defenders_turn(depth)
    }
}
