//! What the proofs tell the explorer of a position: its verdicts, a line and the zone.

use std::collections::BTreeSet;

use five_game::{Game, Map, Point, Position};
use five_proof::Cursor;

use super::answer::Answer;
use super::covers::Cover;
use super::reader::Allowance;
use super::survey::Survey;
use super::verdict::Verdict;
use super::view::View;
use crate::error::Error;
use crate::names::mapped;

/// In the asker's frame.
pub struct Study {
    pub answer: Answer,
    pub line: Vec<Point>,
    pub zone: Option<Vec<Point>>,
    /// Whether a stored strategy reaches it.
    pub is_proved: bool,
}

impl View {
    /// An answer with all that is known of the position's moves, also where it is won.
    pub fn whole_answer(&self, survey: Survey) -> Result<Answer, Error> {
        let position = survey.position.clone();
        let mut answer = self.answer(survey)?;
        self.complete(&mut answer, &position).map(|()| answer)
    }

    fn complete(&self, answer: &mut Answer, position: &Position) -> Result<(), Error> {
        if position.outcome().is_none() {
            let (canonical, map) = position.canonical();
            answer.list_winning_move();
            answer.add_covers(&self.archive, &canonical, map.inverse())?;
            self.add_stored_moves(answer, position)?;
            answer.add_drawn_moves(&self.archive, position);
        }
        add_mirrors_and_fives(answer, position, &position.symmetries());
        Ok(())
    }

    /// Whether the mover's pass is proved to lose.
    pub fn is_pass_lost(&self, position: &Position) -> Result<bool, Error> {
        Ok(!Cover::all(&self.archive, &position.canonical().0)?.is_empty())
    }

    pub fn study(&self, game: Game, moves: &[Point]) -> Result<Study, Error> {
        let mut survey = self.survey(game, moves)?;
        let mut answer = std::mem::take(&mut survey.answer);
        let position = &survey.position;
        let proved = self.in_strategy(&survey, Allowance::LOOK_UP, |winner, cursor, map| {
            answer.add_strategy(position, winner, &cursor, map);
            let line = mapped(cursor.main_line(), map.inverse());
            (
                line,
                zone_in(cursor).map(|zone| mapped(zone, map.inverse())),
            )
        })?;
        self.complete(&mut answer, position)?;
        let is_proved = proved.is_some();
        let (line, mut zone) = proved.unwrap_or_default();
        if !is_proved {
            let (canonical, map) = position.canonical();
            let cover = Cover::all(&self.archive, &canonical)?.into_iter().next();
            zone = cover.map(|cover| mapped(cover.uncovered(), map.inverse()));
        }
        Ok(Study {
            answer,
            line,
            zone,
            is_proved,
        })
    }
}

/// The empty cells among these and their mirror images.
pub fn with_mirrors(position: &Position, cells: &[Point]) -> Vec<Point> {
    let images = (position.symmetries().into_iter()).flat_map(|map| mapped(cells.to_vec(), map));
    Vec::from_iter(BTreeSet::from_iter(
        images.filter(|&cell| position.at(cell).is_none()),
    ))
}

/// The loser's replies that the answer to his pass does not meet. `None` if the proof has no pass.
fn zone_in(mut cursor: Cursor) -> Option<Vec<Point>> {
    let position = cursor.position();
    let blocks = position.five_points(position.turn().opponent());
    let cells = if blocks.is_empty() {
        cursor.listed_replies()
    } else {
        blocks
    };
    cursor.pass().then_some(cells)
}

fn add_mirrors_and_fives(answer: &mut Answer, position: &Position, symmetries: &[Map]) {
    for (cell, verdict) in answer.children.clone() {
        for &map in symmetries {
            let image = answer.children.entry(map.apply(cell)).or_default();
            image.improve(verdict.mapped(map));
        }
    }
    if position.outcome().is_none() {
        for five in position.five_points(position.turn()) {
            answer
                .children
                .insert(five, Verdict::won(position.turn(), None));
        }
    }
}
