//! The first step of each query: what the graph alone tells, and which strategies may reach the position.

use std::sync::Arc;

use five_game::{Color, Game, Map, Point, Position};
use five_proof::Certificate;

use super::answer::Answer;
use super::covers::Cover;
use super::pieces::shipped_pieces;
use super::verdict::Verdict;
use super::view::View;
use crate::error::Error;
use crate::graph::{NodeId, PieceId};
use crate::tasks::MAX_STONES;

/// A whole strategy for a canonical position.
pub enum Strategy {
    /// A node's own proof, with its winner.
    Node(NodeId, Color),
    /// The proof of a pass in place of the last move, and the map from its node's frame.
    Pass(NodeId, Color, Map),
    /// An imported or shipped certificate that the graph does not rest on.
    Alternative(PieceId),
    /// One of format 2.
    Far(PieceId),
    Unstored(Arc<Certificate>),
}

/// A strategy for the position after the first `length` moves.
pub struct Start {
    pub length: usize,
    pub canonical: Position,
    pub to_canonical: Map,
    pub strategy: Strategy,
}

pub struct Survey {
    pub position: Position,
    pub answer: Answer,
    pub(super) moves: Vec<Point>,
    /// The latest first, which has the smallest strategy.
    pub(super) starts: Vec<Start>,
}

impl Survey {
    /// Whether the answer needs no look into a proof, and none at the position's moves one by one.
    pub fn is_complete(&self) -> bool {
        let is_all_there = self.starts.is_empty() && self.answer.is_under_study;
        let verdict = self.answer.verdict;
        is_all_there
            || verdict.winner.and(verdict.play).is_some()
            || self.position.outcome().is_some()
    }

    fn add(&mut self, length: usize, prefix: &(Position, Map), strategies: Vec<Strategy>) {
        self.answer.is_unstored |=
            (strategies.iter()).any(|it| matches!(it, Strategy::Unstored(_)));
        self.starts
            .extend(strategies.into_iter().map(|strategy| Start {
                length,
                canonical: prefix.0.clone(),
                to_canonical: prefix.1,
                strategy,
            }));
    }
}

impl View {
    pub fn survey(&self, game: Game, moves: &[Point]) -> Result<Survey, Error> {
        self.survey_from(&Position::empty(game), moves)
    }

    /// For a position that may be a diagram. `order` has its stones, as far as possible in the order of play.
    pub fn survey_of(&self, position: &Position, order: &[Point]) -> Result<Survey, Error> {
        let survey = match Position::from_moves(position.game(), order).as_ref() == Ok(position) {
            true => self.survey(position.game(), order)?,
            false => self.survey_from(position, &[])?,
        };
        let is_at_end = |survey: &Survey| {
            (survey.starts.first()).is_some_and(|it| it.length == survey.moves.len())
        };
        // Any stone may be the last, and outside the zone of a pass.
        for &last in position.stones(position.turn().opponent()) {
            if !is_at_end(&survey)
                && let Some(before) = position.before(last)
                && let other = self.survey_from(&before, &[last])?
                && is_at_end(&other)
            {
                return Ok(other);
            }
        }
        Ok(survey)
    }

    pub(super) fn survey_from(&self, first: &Position, moves: &[Point]) -> Result<Survey, Error> {
        let mut position = first.clone();
        (moves.iter().try_for_each(|&cell| position.play(cell))).map_err(Error::refused)?;
        let mut survey = Survey {
            position,
            answer: Answer::default(),
            moves: moves.to_vec(),
            starts: Vec::new(),
        };
        match survey.position.outcome() {
            Some(outcome) => survey.answer.verdict = Verdict::of(outcome, None),
            None => self.look_at(&mut survey, first)?,
        }
        Ok(survey)
    }

    fn look_at(&self, survey: &mut Survey, first: &Position) -> Result<(), Error> {
        let (last, count) = (survey.position.canonical(), survey.moves.len());
        (survey.answer).add_graph(&self.archive, &last.0, last.1.inverse())?;
        if survey.answer.verdict.winner.is_some() {
            let strategies = self.strategies(&last.0, &last.0)?;
            survey.add(count, &last, strategies);
            return Ok(());
        }
        let claims = &self.archive.no_wins;
        survey.answer.verdict = Verdict::by_claims(claims, &survey.position);
        if !survey.answer.verdict.is_open() {
            survey.answer.last_refuted = [Some(last.0.clone()), Some(last.0)];
            return Ok(());
        }
        let (mut position, mut prefixes) = (first.clone(), vec![first.canonical()]);
        for &cell in survey.moves.iter().take(MAX_STONES) {
            position.play(cell).map_err(Error::refused)?;
            prefixes.push(position.canonical());
        }
        for (length, prefix) in prefixes.iter().enumerate().rev() {
            for color in claims.cannot_win(&prefix.0).iter() {
                survey.answer.last_refuted[color as usize].get_or_insert_with(|| prefix.0.clone());
            }
            let mut strategies = self.strategies(&prefix.0, &last.0)?;
            if let Some((before, to_before)) = length.checked_sub(1).map(|at| &prefixes[at]) {
                let cell = to_before.apply(survey.moves[length - 1]);
                for cover in Cover::all(&self.archive, before)? {
                    strategies.extend(cover.turn_for(cell).map(|turn| {
                        let to_asker = turn.after(*to_before).inverse();
                        Strategy::Pass(cover.node, cover.winner, prefix.1.after(to_asker))
                    }));
                }
            }
            survey.add(length, prefix, strategies);
        }
        Ok(())
    }

    /// Those of a canonical position on the way to `goal`.
    pub(super) fn strategies(
        &self,
        canonical: &Position,
        goal: &Position,
    ) -> Result<Vec<Strategy>, Error> {
        let (archive, mut strategies) = (&self.archive, Vec::new());
        for id in archive.candidates(canonical) {
            if let Some(task) = (archive.proved_task(id)?).filter(|it| it.position == *canonical) {
                strategies.push(Strategy::Node(id, task.winner));
                strategies
                    .extend((archive.alternatives(id).into_iter()).map(Strategy::Alternative));
            }
        }
        strategies.extend(archive.far_pieces(canonical).into_iter().map(Strategy::Far));
        strategies.extend(self.unstored.of(canonical).map(Strategy::Unstored));
        for (piece, proof) in shipped_pieces().filter(|_| self.uses_shipped_proofs) {
            let is_of = |own: &Position| {
                (own.game(), own.stone_count()) == (canonical.game(), canonical.stone_count())
                    && own.canonical().0 == *canonical
                    && proof.may_reach(goal)
            };
            let is_wanted = is_of(&proof.position) || proof.is_far() && is_of(&proof.start);
            // Without a file, its index would be made again and again.
            if is_wanted && (self.has_disk_room || self.indexes.find(piece)?.is_some()) {
                strategies.push(match proof.is_far() {
                    true => Strategy::Far(piece),
                    false => Strategy::Alternative(piece),
                });
            }
        }
        Ok(strategies)
    }
}
