//! Keeps the engine to a proof that its opponent cannot win.

use std::sync::Arc;
use std::time::Duration;

use five_draws::Claims;
use five_game::{Color, Colors, Point, Position};
use five_proof::{CheckOptions, DrawBook, DrawCertificate, Followed, Proved};

use crate::limits::Meter;
use crate::{Keeper, Line, Source, Verdict};

const ANTS_PER_SECOND: f32 = 20_000.0;
/// Where the search has no limit.
const MAX_ANTS: u64 = 100_000;

pub struct Holder {
    pub given: Vec<Arc<DrawBook>>,
    /// The latest for each colour that cannot win.
    found: [Option<DrawBook>; 2],
    memory_mb: usize,
}

impl Holder {
    /// Without memory it finds nothing.
    pub fn new(memory_mb: usize) -> Holder {
        Holder {
            given: Vec::new(),
            found: Default::default(),
            memory_mb,
        }
    }

    pub fn forget(&mut self) {
        self.found = Default::default();
    }

    fn options(&self, meter: &Meter) -> CheckOptions {
        CheckOptions {
            memory_mb: self.memory_mb,
            deadline: meter.deadline(),
            ..CheckOptions::default()
        }
    }

    pub fn follow(&self, position: &Position, attacker: Color, meter: &Meter) -> Option<Followed> {
        let mut books =
            (self.found[attacker as usize].iter()).chain(self.given.iter().map(Arc::as_ref));
        books.find_map(|book| book.follow(position, attacker, &self.options(meter)))
    }

    /// Checks a certificate, and goes by its claim on `attacker` from now on.
    pub fn take(
        &mut self,
        certificate: DrawCertificate,
        attacker: Color,
        meter: &Meter,
    ) -> Option<&DrawBook> {
        let book = DrawBook::new(certificate, &self.options(meter)).ok()?;
        Some(self.found[attacker as usize].insert(book))
    }

    /// Gives a claim that no book has its share beside wins that get the meter's limits, but no more than those.
    pub fn seek(
        &mut self,
        position: &Position,
        attacker: Color,
        meter: &Meter,
        keeper: Option<&Keeper>,
    ) {
        let claims = Claims::new(position, Colors::from(attacker), self.memory_mb);
        let Some(mut claims) = claims
            .filter(|_| self.memory_mb > 0 && self.follow(position, attacker, meter).is_none())
        else {
            return;
        };
        // The rest is for the check.
        let time = [meter.time_left(), meter.limits.aim]
            .into_iter()
            .flatten()
            .min();
        let time = time.map(|time| time / 3 * 2);
        let by_time = time.map_or(MAX_ANTS, |time: Duration| {
            (time.as_secs_f32() * ANTS_PER_SECOND) as u64
        });
        let share = claims.share(attacker).unwrap_or(0.0).min(1.0);
        let ants = (by_time.min(meter.nodes_left()) as f32 * share) as u64;
        _ = claims.seek(
            attacker,
            five_search::Limits::new(time, Some(ants)),
            meter.stop,
        );
        if let Some(certificate) = claims.certificate(attacker.into())
            && let Some(book) = self.take(certificate, attacker, meter)
        {
            (keeper.iter()).for_each(|keep| keep(Proved::Draw(book.certificate())));
        }
    }

    /// The line of a move, if the opponent cannot win after it. It has a verdict if the mover cannot either.
    fn line_of(&self, position: &Position, point: Point, meter: &Meter) -> Option<Line> {
        let (mover, after) = (position.turn(), position.after(point)?);
        self.follow(&after, mover.opponent(), meter)?;
        Some(match self.follow(&after, mover, meter) {
            Some(_) => Line::proved(point, Verdict::Draw, Source::Certificate),
            None => Line::estimate(point, 0),
        })
    }

    /// One of `moves` that holds, by a book or as one of the `known` lines.
    pub fn hold(
        &self,
        position: &Position,
        moves: &[Point],
        known: &[Line],
        meter: &Meter,
    ) -> Option<Line> {
        let mover = position.turn();
        let by_book = || {
            let named = self.follow(position, mover.opponent(), meter)?.play();
            let images = named.into_iter().flat_map(|cell| {
                position
                    .symmetries()
                    .into_iter()
                    .map(move |map| map.apply(cell))
            });
            let mut tried = images
                .filter(|cell| moves.contains(cell))
                .chain(moves.iter().copied());
            tried.find_map(|point| {
                (!meter.is_late()).then(|| self.line_of(position, point, meter))?
            })
        };
        let drawn = known
            .iter()
            .find(|line| line.verdict == Some(Verdict::Draw));
        drawn.cloned().or_else(by_book)
    }

    /// Marks the lines that are drawn. Unless the best one wins or holds, the hold takes its place.
    pub fn amend(
        &self,
        position: &Position,
        lines: &mut Vec<Line>,
        (hold, is_to_play): (Line, bool),
        meter: &Meter,
    ) {
        let mut is_safe = lines[0].verdict.is_some_and(|it| it != Verdict::Loss)
            || lines[0].score >= Line::DECISIVE;
        for (rank, line) in lines
            .iter_mut()
            .enumerate()
            .filter(|(_, line)| line.verdict.is_none())
        {
            let held = (!meter.is_late())
                .then(|| self.line_of(position, line.point, meter))
                .flatten();
            is_safe |= rank == 0 && held.is_some();
            if let Some(drawn) = held.filter(|held| held.verdict.is_some()) {
                *line = drawn;
            }
        }
        if !is_safe && (is_to_play || hold.verdict.is_some()) {
            let count = lines.len();
            lines.retain(|line| line.point != hold.point);
            lines.insert(0, hold);
            lines.truncate(count);
        }
    }
}
