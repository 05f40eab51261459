//! Moves that are proved already: in certificates, or by a coordinator.

use std::sync::Arc;
use std::time::Duration;

use five_game::{Color, Game, Map, Point, Position};
use five_proof::{Certificate, Cursor, FarCertificate};

use crate::analysis::cells_to_consider;
use crate::{Line, Source, Verdict};

/// The moves that may be tried in search of an order that a certificate allows.
const MAX_TRIES: usize = 600;

/// A source of verdicts. **Each must rest on a certificate that was checked on this machine.**
pub trait Oracle: Send {
    /// The verdicts on the moves that may follow `moves`, for their player. One that cannot answer
    /// within `time` gives none.
    fn verdicts(&mut self, game: Game, moves: &[Point], time: Duration) -> Vec<(Point, Verdict)>;

    /// A move that is said to win the position last asked about, whose proof was beyond the limits.
    fn take_tip(&mut self) -> Option<Point> {
        None
    }
}

/// What is proved of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Win {
    pub winner: Color,
    /// A winning move, if the winner is to move.
    pub by: Option<Point>,
}

impl Win {
    /// The verdicts that follow for the moves of the position.
    pub(crate) fn verdicts(self, position: &Position) -> Vec<(Point, Verdict)> {
        if let Some(point) = self.by {
            return vec![(point, Verdict::Win)];
        }
        let cells = cells_to_consider(position).into_iter();
        let empty = cells.filter(|&cell| position.at(cell).is_none());
        empty.map(|cell| (cell, Verdict::Loss)).collect()
    }
}

#[derive(Default)]
pub struct Book {
    pub given: Vec<Arc<Certificate>>,
    pub far: Vec<FarBook>,
    pub shipped: Option<Arc<Certificate>>,
    /// The latest win that the search has proved.
    pub found: Option<Certificate>,
    pub oracle: Option<Box<dyn Oracle>>,
    /// What the oracle said ahead of a search, which that search takes.
    ahead: Option<(Position, Vec<Line>)>,
    /// The stones in the order in which they were played, as far as that is known.
    order: Vec<Point>,
}

impl Book {
    pub fn is_empty(&self) -> bool {
        self.given.is_empty()
            && self.far.is_empty()
            && self.shipped.is_none()
            && self.oracle.is_none()
    }

    pub fn set_order(&mut self, moves: &[Point]) {
        self.order = moves.to_vec();
    }

    /// Puts new stones last, as the latest moves of a game that goes on.
    pub fn follow(&mut self, position: &Position) {
        let mut known = std::collections::HashSet::new();
        (self.order).retain(|&stone| position.at(stone).is_some() && known.insert(stone));
        let stones = [Color::Black, Color::White].map(|color| position.stones(color));
        (self.order).extend(
            stones
                .concat()
                .iter()
                .filter(|stone| !known.contains(stone)),
        );
    }

    /// Finds the next [`lines`](Self::lines) of this position now.
    pub fn look_ahead(&mut self, position: &Position, time: Option<Duration>) {
        self.ahead = Some((position.clone(), self.lines(position, time)));
    }

    /// The moves of the position last followed that have a verdict. Without `time`, no oracle is asked.
    pub fn lines(&mut self, position: &Position, time: Option<Duration>) -> Vec<Line> {
        if let Some((_, lines)) = self.ahead.take().filter(|(asked, _)| asked == position) {
            return lines;
        }
        let held = self.given.iter().chain(&self.shipped).map(Arc::as_ref);
        let mut certificates = self.found.iter().chain(held);
        let held = certificates.find_map(|certificate| look_up(certificate, position, &self.order));
        let far = || (self.far.iter_mut()).find_map(|far| far.look_up(position, &self.order));
        let (verdicts, source) = match held.or_else(far) {
            Some(win) => (win.verdicts(position), Source::Certificate),
            None => (
                self.ask(position, time).unwrap_or_default(),
                Source::Coordinator,
            ),
        };
        let line = |(point, verdict)| Line::proved(point, verdict, source);
        verdicts.into_iter().map(line).collect()
    }

    fn ask(
        &mut self,
        position: &Position,
        time: Option<Duration>,
    ) -> Option<Vec<(Point, Verdict)>> {
        let (oracle, time) = self.oracle.as_mut().zip(time)?;
        let mut sides = [Color::Black, Color::White].map(|color| {
            let order = self.order.iter().copied();
            order.filter(move |&stone| position.at(stone) == Some(color))
        });
        let moves: Vec<Point> = (0..).map_while(|ply| sides[ply % 2].next()).collect();
        // A diagram may have no order of play.
        (Position::from_moves(position.game(), &moves).ok()? == *position).then_some(())?;
        Some(oracle.verdicts(position.game(), &moves, time))
    }
}

/// What a checked certificate proves of a position, if it reaches that or an image of it. `order`
/// has all the position's stones, as far as possible in the order of play.
pub fn look_up(certificate: &Certificate, position: &Position, order: &[Point]) -> Option<Win> {
    let (start, winner) = (certificate.position(), certificate.winner());
    if start.game() != position.game() {
        return None;
    }
    maps_onto(start, position, order)?
        .into_iter()
        .find_map(|map| {
            let image = position.mapped(map).ok()?;
            let holds =
                |color| (start.stones(color).iter()).all(|&stone| image.at(stone) == Some(color));
            if !holds(Color::Black) || !holds(Color::White) {
                return None;
            }
            let mut rest: Vec<Point> = order.iter().map(|&stone| map.apply(stone)).collect();
            rest.retain(|&stone| start.at(stone).is_none());
            let mut tries = rest.len() + MAX_TRIES;
            let cursor = reach(
                certificate.cursor(),
                start.turn(),
                &image,
                &rest,
                &mut tries,
            )?;
            let by = cursor.winner_move().map(|by| map.inverse().apply(by));
            (by.is_some() == (image.turn() == winner)).then_some(Win { winner, by })
        })
}

/// The maps that may put the position's first stones on those of `start`.
pub(crate) fn maps_onto(
    start: &Position,
    position: &Position,
    order: &[Point],
) -> Option<Vec<Map>> {
    if let Some(maps) = start.game().board.symmetries() {
        return Some(maps.into());
    }
    let first = order.get(..start.stone_count())?.iter().copied();
    let (black, white): (Vec<Point>, Vec<Point>) =
        first.partition(|&stone| position.at(stone) == Some(Color::Black));
    let early = Position::from_stones(start.game(), &black, &white, start.turn()).ok()?;
    let onto = start.canonical().1.inverse().after(early.canonical().1);
    Some(
        start
            .symmetries()
            .iter()
            .map(|map| map.after(onto))
            .collect(),
    )
}

/// Plays the `rest` of the goal's stones in an order that the strategy allows, their own first.
fn reach<'a>(
    cursor: Cursor<'a>,
    turn: Color,
    goal: &Position,
    rest: &[Point],
    tries: &mut usize,
) -> Option<Cursor<'a>> {
    if rest.is_empty() {
        return (turn == goal.turn()).then_some(cursor);
    }
    let is_allowed = |stone| {
        goal.at(stone) == Some(turn) && cursor.winner_move().is_none_or(|play| play == stone)
    };
    for (at, &stone) in rest
        .iter()
        .enumerate()
        .filter(|&(_, &stone)| is_allowed(stone))
    {
        *tries = tries.checked_sub(1)?;
        let mut next = cursor.clone();
        let others = [&rest[..at], &rest[at + 1..]].concat();
        if next.play(stone)
            && let Some(end) = reach(next, turn.opponent(), goal, &others, tries)
        {
            return Some(end);
        }
    }
    None
}

/// Looks positions up in a certificate of format 2. **Its certificate must have passed the checker.**
pub struct FarBook {
    certificate: FarCertificate,
    /// That of the first reply last asked about, since it takes long to make.
    branch: Option<Certificate>,
}

impl FarBook {
    pub fn new(certificate: FarCertificate) -> FarBook {
        FarBook {
            certificate,
            branch: None,
        }
    }

    /// Like [`look_up`].
    pub fn look_up(&mut self, position: &Position, order: &[Point]) -> Option<Win> {
        let (far, winner) = (&self.certificate, self.certificate.winner());
        let (canonical, to_canonical) = position.canonical();
        for (known, play) in [(far.position(), far.play()), (far.start(), None)] {
            let (own, map) = known.canonical();
            if own == canonical {
                let by = play.map(|play| to_canonical.inverse().after(map).apply(play));
                return Some(Win { winner, by });
            }
        }
        if position.game() != far.start().game() {
            return None;
        }
        let reply = *order.get(far.start().stone_count())?;
        let map = *maps_onto(far.start(), position, order)?.first()?;
        let mut after = far.start().clone();
        after.play(map.apply(reply)).ok()?;
        if (self.branch.as_ref()).is_none_or(|branch| *branch.position() != after) {
            self.branch = far.after_reply(map.apply(reply)).ok();
        }
        look_up(self.branch.as_ref()?, position, order)
    }
}
