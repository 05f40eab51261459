//! All verdicts at and below a position, for a file that players' programs read.

use std::collections::{HashSet, VecDeque};

use five_game::{Color, Game, Map, Outcome, Point, Position};
use five_proof::Cursor;
use five_records::{Verdict, Verdicts};

use super::covers::Cover;
use super::reader::Allowance;
use super::view::View;
use crate::error::Error;

/// The moves of a position's own strategy that are exported unless another number is asked for.
pub const EXPORT_DEPTH: usize = 3;
const MAX_POSITIONS: usize = 2_000_000;

struct Gathered {
    start: Position,
    seen: HashSet<Vec<u8>>,
    proved: Vec<Verdict>,
}

impl Gathered {
    /// Tells whether the position is wanted and new.
    fn add(
        &mut self,
        position: Position,
        outcome: Outcome,
        play: Option<Point>,
    ) -> Result<bool, Error> {
        let is_new = position.outcome().is_none()
            && position.holds_image_of(&self.start)
            && self.seen.insert(position.key());
        if is_new && self.proved.len() == MAX_POSITIONS {
            return Err(Error::refused(format!(
                "there are over {MAX_POSITIONS} positions; export what lies below a later one, or less deep"
            )));
        } else if is_new {
            self.proved.push(Verdict {
                position,
                outcome,
                play,
            });
        }
        Ok(is_new)
    }

    /// The positions of a strategy's listed lines, up to `depth` moves from the cursor.
    fn add_lines(&mut self, winner: Color, cursor: Cursor, depth: usize) -> Result<(), Error> {
        let mut waiting = VecDeque::from([(cursor, 0)]);
        while let Some((cursor, plies)) = waiting.pop_front() {
            let position = cursor.position();
            let mut moves = position.five_points(winner);
            moves.extend(
                cursor
                    .winner_move()
                    .into_iter()
                    .chain(cursor.listed_replies()),
            );
            if !self.add(position, Outcome::Won(winner), cursor.winner_move())? || plies == depth {
                continue;
            }
            for cell in moves {
                let mut next = cursor.clone();
                waiting.extend(next.play(cell).then_some((next, plies + 1)));
            }
        }
        Ok(())
    }
}

/// Whether its stones could have come in turn.
fn is_in_turn(position: &Position) -> bool {
    let [black, white] = [Color::Black, Color::White].map(|color| position.stones(color).len());
    black == white + usize::from(position.turn() == Color::White)
}

impl View {
    /// The proved positions that hold the stones of `moves`, with the moves that a pass's proof
    /// covers, and `depth` moves of the position's own strategy. `others` lead to further
    /// positions, which are looked up.
    pub fn verdicts<'a>(
        &self,
        game: Game,
        moves: &[Point],
        depth: usize,
        others: impl Iterator<Item = &'a [Point]>,
    ) -> Result<Verdicts, Error> {
        let survey = self.survey(game, moves)?;
        let mut gathered = Gathered {
            start: survey.position.clone(),
            seen: HashSet::new(),
            proved: Vec::new(),
        };
        let lines = |winner, cursor: Cursor, _: Map| gathered.add_lines(winner, cursor, depth);
        self.in_strategy(&survey, Allowance::UNLIMITED, lines)?
            .transpose()?;
        for (cell, child) in self.whole_answer(survey)?.children {
            if let Some((after, outcome)) = gathered.start.after(cell).zip(child.outcome()) {
                gathered.add(after, outcome, child.play)?;
            }
        }
        let archive = &self.archive;
        for id in (0..archive.proved_limit()).filter(|&id| archive.is_proved(id)) {
            let (task, proof) = archive.proof(id)?;
            let before_pass = task.position.passed();
            if task.position.game() != game {
                continue;
            } else if task.winner != task.position.turn() || !is_in_turn(&before_pass) {
                if task.passes == 0 {
                    gathered.add(task.position, Outcome::Won(task.winner), proof.play)?;
                }
            } else if before_pass.holds_image_of(&gathered.start)
                && let Some(cover) = Cover::of(&before_pass, id, &proof)
            {
                for cell in before_pass.legal_moves().unwrap_or_default() {
                    if let Some((after, answer)) = before_pass.after(cell).zip(cover.answer(cell)) {
                        gathered.add(after, Outcome::Won(task.winner), Some(answer))?;
                    }
                }
            }
        }
        for position in archive.draws_of(game)? {
            let hold = archive.no_wins.hold(&position);
            gathered.add(position, Outcome::Draw, hold)?;
        }
        for line in others {
            let position = Position::from_moves(game, line).map_err(Error::refused)?;
            if position.holds_image_of(&gathered.start) && !gathered.seen.contains(&position.key())
            {
                let verdict = self.verdict(self.survey(game, line)?)?;
                if let Some(outcome) = verdict.outcome() {
                    gathered.add(position, outcome, verdict.play)?;
                }
            }
        }
        Ok(Verdicts {
            game,
            start: moves.to_vec(),
            proved: gathered.proved,
        })
    }
}
