//! Finds the stored strategy that reaches a position.

use five_game::{Color, Map, Point, Position};
use five_proof::{AnyCertificate, Certificate, Cursor};
use five_protocol::Task;

use super::answer::Answer;
use super::pieces::is_shipped;
use super::reader::{Allowance, Reader};
use super::survey::{Start, Strategy, Survey};
use super::verdict::Verdict;
use super::view::View;
use crate::error::Error;
use crate::graph::NodeId;
use crate::names::replies_to_list;
use crate::storage::reframed;

/// The moves that may be tried in search of another order that leads to the same position: in one
/// strategy, and in all together.
const MAX_REORDERINGS: usize = 500;
const MAX_REORDERINGS_IN_ALL: usize = 4000;
/// Under format 2, so many of the moves asked about may be taken for the first reply.
const MAX_FIRST_REPLIES: usize = 32;

/// On the unbounded board each stone brings more moves to look at, so the cost is quadratic.
const MAX_STONES_TO_SCAN: usize = 60;

impl Allowance {
    pub const LOOK_UP: Allowance = Allowance {
        nodes: 100_000,
        bytes: 1 << 20,
        refusal: || Error::Unavailable("the proofs on the way are still being indexed".to_owned()),
    };
    pub const PUBLIC_DOWNLOAD: Allowance = Allowance {
        nodes: 2_000_000,
        bytes: 32 << 20,
        refusal: || {
            Error::refused(
                "the certificate has over 2 million nodes; ask for its branches, or send the operator's token",
            )
        },
    };
    pub const UNLIMITED: Allowance = Allowance {
        nodes: usize::MAX,
        bytes: usize::MAX,
        ..Allowance::PUBLIC_DOWNLOAD
    };
}

impl View {
    pub fn answer(&self, mut survey: Survey) -> Result<Answer, Error> {
        let is_complete = survey.is_complete();
        let mut answer = std::mem::take(&mut survey.answer);
        if !is_complete {
            self.in_strategy(&survey, Allowance::LOOK_UP, |winner, cursor, map| {
                answer.add_strategy(&survey.position, winner, &cursor, map)
            })?;
        }
        if answer.verdict.winner.is_none() && !is_complete {
            self.add_stored_moves(&mut answer, &survey.position)?;
        }
        if answer.verdict.winner.is_none() {
            answer.add_drawn_moves(&self.archive, &survey.position);
        }
        answer.list_winning_move();
        Ok(answer)
    }

    /// An answer without the position's moves, which are most of its cost.
    pub fn verdict(&self, survey: Survey) -> Result<Verdict, Error> {
        if !survey.answer.verdict.is_open() {
            return Ok(survey.answer.verdict);
        }
        let read = |winner, cursor: Cursor, map| Verdict::at(&cursor, winner, map);
        let found = self.in_strategy(&survey, Allowance::LOOK_UP, read)?;
        Ok(found.unwrap_or(survey.answer.verdict))
    }

    /// Adds the moves whose positions have proofs of their own, be they linked from here or not.
    pub fn add_stored_moves(&self, answer: &mut Answer, position: &Position) -> Result<(), Error> {
        let is_bounded = position.game().board.size().is_some();
        if !is_bounded && position.stone_count() > MAX_STONES_TO_SCAN {
            return Ok(());
        }
        for cell in replies_to_list(position) {
            let is_known = (answer.children.get(&cell)).is_some_and(|child| child.winner.is_some());
            let Some(after) = (!is_known).then(|| position.after(cell)).flatten() else {
                continue;
            };
            let (canonical, _) = after.canonical();
            if !self.strategies(&canonical, &canonical)?.is_empty() {
                let verdict = self.verdict(self.survey_from(&after, &[])?)?;
                answer.children.entry(cell).or_default().improve(verdict);
            }
        }
        Ok(())
    }

    /// The certificate of a position that some stored strategy reaches.
    pub fn certificate_after(
        &self,
        survey: &Survey,
        allowance: Allowance,
    ) -> Result<Option<AnyCertificate>, Error> {
        let is_whole = |start: &&Start| start.length == survey.moves.len();
        let whole = survey.starts.first().filter(is_whole);
        if let Some(&Strategy::Far(piece)) = whole.map(|start| &start.strategy) {
            if self.indexes.pieces.length_and_tag(piece)?.0 > allowance.bytes {
                return Err((allowance.refusal)());
            }
            return self.far_certificate(piece, &survey.position).map(Some);
        }
        let found = self.in_strategy(survey, allowance, |_, cursor, map| {
            Some(reframed(cursor.certificate()?, map.inverse()).map(Into::into))
        })?;
        found.flatten().transpose()
    }

    /// The certificate after a move that the proof of a pass covers.
    pub fn covered(&self, position: &Position, cell: Point) -> Result<Option<Certificate>, Error> {
        let mut survey = self.survey_from(position, &[cell])?;
        (survey.starts).retain(|start| matches!(start.strategy, Strategy::Pass(..)));
        let certificate = self.certificate_after(&survey, Allowance::PUBLIC_DOWNLOAD)?;
        Ok(certificate.and_then(|certificate| certificate.plain().ok()))
    }

    /// The certificate of a proved node, in its frame.
    pub fn certificate_of_node(
        &self,
        id: NodeId,
        task: &Task,
        allowance: Allowance,
    ) -> Result<Option<Certificate>, Error> {
        let reader = Reader::new(self, allowance);
        let found =
            Cursor::new(&reader, reader.link_to(id), &task.position, task.winner).certificate();
        reader.finish().map(|()| found)
    }

    /// Finds a strategy that starts on the way and reaches the position. Calls `read` with its winner,
    /// a cursor at that position, and the map from the asker's frame to the cursor's.
    pub(super) fn in_strategy<T>(
        &self,
        survey: &Survey,
        allowance: Allowance,
        read: impl FnOnce(Color, Cursor, Map) -> T,
    ) -> Result<Option<T>, Error> {
        let reader = Reader::new(self, allowance);
        let found = find(&reader, survey)?.map(|(winner, cursor, map)| read(winner, cursor, map));
        reader.finish().map(|()| found)
    }
}

/// The moves' own order comes first in every strategy, so that no search for others can crowd it out.
fn find<'a>(
    reader: &'a Reader,
    survey: &'a Survey,
) -> Result<Option<(Color, Cursor<'a>, Map)>, Error> {
    for mut spare in [0, MAX_REORDERINGS_IN_ALL] {
        for start in &survey.starts {
            for symmetry in start.canonical.symmetries() {
                let rest = &survey.moves[start.length..];
                let (winner, cursor, map) = enter(reader, start, symmetry, rest)?;
                let mut rest: Vec<Point> = rest.iter().map(|&cell| map.apply(cell)).collect();
                if spare > 0 && !is_worth_reordering(start, &cursor, &rest) {
                    continue;
                }
                let granted = spare.min(MAX_REORDERINGS);
                let mut tries = granted;
                if let Some(cursor) = reach(cursor, &mut rest, &mut tries, false) {
                    return Ok(Some((winner, cursor, map)));
                }
                spare -= granted - tries;
            }
        }
    }
    Ok(None)
}

/// Most real games hold a shipped proof's first stone, and hardly any long one comes back to it.
fn is_worth_reordering(start: &Start, cursor: &Cursor, moves: &[Point]) -> bool {
    const SHORT_GAME: usize = 12;
    const OPENING: usize = 3;
    let is_shipped = matches!(start.strategy, Strategy::Alternative(piece) | Strategy::Far(piece) if is_shipped(piece));
    let mut cursor = cursor.clone();
    !is_shipped
        || moves.len() <= SHORT_GAME
        || moves[..OPENING].iter().all(|&cell| cursor.play(cell))
}

/// The winner, a cursor at the start, and the map from the asker's frame to the cursor's.
fn enter<'a>(
    reader: &'a Reader,
    start: &'a Start,
    symmetry: Map,
    rest: &[Point],
) -> Result<(Color, Cursor<'a>, Map), Error> {
    let map = symmetry.after(start.to_canonical);
    let piece = match start.strategy {
        Strategy::Node(id, winner) => {
            let cursor = Cursor::new(reader, reader.link_to(id), &start.canonical, winner);
            return Ok((winner, cursor, map));
        }
        Strategy::Pass(id, winner, to_start) => {
            let root = reader.link_to(id).under(to_start);
            return Ok((
                winner,
                Cursor::new(reader, root, &start.canonical, winner),
                map,
            ));
        }
        Strategy::Unstored(ref certificate) => {
            let map = certificate.position().canonical().1.inverse().after(map);
            return Ok((certificate.winner(), certificate.cursor(), map));
        }
        Strategy::Alternative(piece) | Strategy::Far(piece) => piece,
    };
    let claim = reader.claim(piece)?;
    let (position, play) = match &claim.far_start {
        Some((_, after)) if after.turn() == start.canonical.turn() => (after, None),
        far_start => (&claim.position, far_start.as_ref().and_then(|far| far.0)),
    };
    let map = position.canonical().1.inverse().after(map);
    let root = match &claim.far_start {
        None => claim.root,
        Some((_, after)) => {
            let mut replies = replies_to_list(after);
            let asked = rest.iter().take(MAX_FIRST_REPLIES);
            replies.extend(asked.map(|&cell| map.apply(cell)));
            replies.retain(|&cell| after.at(cell).is_none());
            reader.far_root(piece, play, replies)?
        }
    };
    let cursor = Cursor::new(reader, root, position, claim.winner);
    Ok((claim.winner, cursor, map))
}

/// Plays `moves`, whose colours alternate, in any order that the strategy allows: their own first.
/// Once the order `is_changed`, each move takes one of the `tries`.
fn reach<'a>(
    cursor: Cursor<'a>,
    moves: &mut [Point],
    tries: &mut usize,
    is_changed: bool,
) -> Option<Cursor<'a>> {
    if moves.is_empty() {
        return Some(cursor);
    }
    for index in (0..moves.len()).step_by(2) {
        if (cursor.winner_move()).is_some_and(|play| play != moves[index]) {
            continue;
        }
        let is_changed = is_changed || index > 0;
        *tries = tries.checked_sub(is_changed.into())?;
        moves.swap(0, index);
        let mut next = cursor.clone();
        if next.play(moves[0])
            && let Some(end) = reach(next, &mut moves[1..], tries, is_changed)
        {
            return Some(end);
        }
        moves.swap(0, index);
    }
    None
}
