//! Moves that are proved already: in certificates, or by a coordinator.

use std::sync::Arc;
use std::time::{Duration, Instant};

use five_game::{Color, Map, Point, Position};
use five_proof::{AnyCertificate, Certificate, Cursor, DrawCertificate, FarCertificate};

use crate::analysis::cells_to_consider;
use crate::{Line, ShippedProofs, Source, Verdict};

/// The moves that may be tried in search of an order that a certificate allows.
const MAX_TRIES: usize = 600;

/// A source of verdicts. **Each must rest on a certificate that was checked on this machine.**
pub trait Oracle: Send {
    /// The verdicts on a position's moves, for their player. `moves` lead to it, unless it is a diagram.
    /// One that cannot answer within `time` gives none.
    fn verdicts(
        &mut self,
        position: &Position,
        moves: Option<&[Point]>,
        time: Duration,
    ) -> Vec<(Point, Verdict)>;

    /// One by which the mover's opponent may be unable to win the position last asked about: its own, or
    /// an earlier position's. The engine checks it.
    fn draw(&mut self, _: &Position, _: Option<&[Point]>, _: Duration) -> Option<DrawCertificate> {
        None
    }

    fn source(&self) -> Source {
        Source::Coordinator
    }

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
    pub fn verdicts(self, position: &Position) -> Vec<(Point, Verdict)> {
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
    pub shipped: ShippedProofs,
    /// The latest win that the search has proved.
    pub found: Option<Certificate>,
    pub oracles: Vec<Box<dyn Oracle>>,
    /// What the oracle said ahead of a search, which that search takes.
    ahead: Option<(Position, Vec<Line>)>,
    /// The stones in the order in which they were played, as far as that is known.
    order: Vec<Point>,
}

impl Book {
    pub fn is_empty(&self) -> bool {
        self.given.is_empty()
            && self.far.is_empty()
            && self.shipped.held_mb() == 0
            && self.oracles.is_empty()
    }

    pub fn take_up_shipped(&mut self, position: &Position) {
        self.shipped.keep_only_for(position);
        self.shipped.take_up(position, &self.order);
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
        let mut certificates = self.found.iter().chain(self.given.iter().map(Arc::as_ref));
        let held = certificates.find_map(|certificate| look_up(certificate, position, &self.order));
        let held = held.or_else(|| self.shipped.win_so_far(position, &self.order));
        let far = || (self.far.iter_mut()).find_map(|far| far.look_up(position, &self.order));
        let Some(win) = held.or_else(far) else {
            return self.ask(position, time).unwrap_or_default();
        };
        let line = |(point, verdict)| Line::proved(point, verdict, Source::Certificate);
        let mut lines: Vec<Line> = win.verdicts(position).into_iter().map(line).collect();
        // The other moves of a won position may be known too, but are not worth a wait.
        lines.extend(
            self.ask(position, time.map(|_| Duration::ZERO))
                .unwrap_or_default(),
        );
        lines
    }

    /// The oracles in their order, until one knows a win.
    fn ask(&mut self, position: &Position, time: Option<Duration>) -> Option<Vec<Line>> {
        let (time, start) = (time?, Instant::now());
        let (moves, mut lines) = (self.moves_to(position), Vec::<Line>::new());
        for oracle in &mut self.oracles {
            let is_won = (lines.iter()).any(|line| line.verdict == Some(Verdict::Win));
            let left = time.saturating_sub(start.elapsed()) * u32::from(!is_won);
            let source = oracle.source();
            let verdicts = oracle.verdicts(position, moves.as_deref(), left);
            let line = |(point, verdict)| Line::proved(point, verdict, source);
            lines.extend(verdicts.into_iter().map(line));
        }
        Some(lines)
    }

    pub fn ask_for_draw(&mut self, position: &Position, time: Duration) -> Option<DrawCertificate> {
        let (moves, start) = (self.moves_to(position), Instant::now());
        (self.oracles.iter_mut()).find_map(|it| {
            it.draw(
                position,
                moves.as_deref(),
                time.saturating_sub(start.elapsed()),
            )
        })
    }

    fn moves_to(&self, position: &Position) -> Option<Vec<Point>> {
        let mut sides =
            [Color::Black, Color::White].map(|color| stones_of(color, position, &self.order));
        let moves: Vec<Point> = (0..).map_while(|ply| sides[ply % 2].next()).collect();
        // A diagram may have no order of play.
        (Position::from_moves(position.game(), &moves).ok()? == *position).then_some(moves)
    }
}

/// What a checked certificate proves of a position, if it reaches that or an image of it. `order`
/// has all the position's stones, as far as possible in the order of play.
pub fn look_up(certificate: &Certificate, position: &Position, order: &[Point]) -> Option<Win> {
    let (cursor, map) = find(certificate, position, order)?;
    Some(Win {
        winner: certificate.winner(),
        by: cursor.winner_move().map(|by| map.inverse().apply(by)),
    })
}

/// The certificate of a position that [`look_up`] finds.
pub fn follow(
    certificate: &Certificate,
    position: &Position,
    order: &[Point],
) -> Option<Certificate> {
    let (cursor, map) = find(certificate, position, order)?;
    cursor.certificate()?.mapped(map.inverse()).ok()
}

/// A cursor at an image of the position, and the map to that image.
fn find<'a>(
    certificate: &'a Certificate,
    position: &Position,
    order: &[Point],
) -> Option<(Cursor<'a>, Map)> {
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
            (cursor.winner_move().is_some() == (image.turn() == winner)).then_some((cursor, map))
        })
}

fn stones_of(color: Color, position: &Position, order: &[Point]) -> impl Iterator<Item = Point> {
    (order.iter().copied()).filter(move |&stone| position.at(stone) == Some(color))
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
    let [black, white] = [Color::Black, Color::White].map(|color| {
        let own = stones_of(color, position, order);
        Vec::from_iter(own.take(start.stones(color).len()))
    });
    let early = Position::from_stones(start.game(), &black, &white, start.turn()).ok()?;
    (early.stone_count() == start.stone_count()).then_some(())?;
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
        look_up(self.branch_of(position, order)?, position, order)
    }

    /// Like [`follow`].
    pub(crate) fn certificate(
        &mut self,
        position: &Position,
        order: &[Point],
    ) -> Option<AnyCertificate> {
        if self.certificate.position() == position {
            return Some(self.certificate.clone().into());
        }
        match self.certificate.shifted_to(position) {
            Some(far) => Some(far.into()),
            None => follow(self.branch_of(position, order)?, position, order).map(Into::into),
        }
    }

    fn branch_of(&mut self, position: &Position, order: &[Point]) -> Option<&Certificate> {
        let far = &self.certificate;
        if position.game() != far.start().game() {
            return None;
        }
        let loser = far.start().turn();
        let reply = stones_of(loser, position, order).nth(far.start().stones(loser).len())?;
        let map = *maps_onto(far.start(), position, order)?.first()?;
        let mut after = far.start().clone();
        after.play(map.apply(reply)).ok()?;
        if (self.branch.as_ref()).is_none_or(|branch| *branch.position() != after) {
            self.branch = far.after_reply(map.apply(reply)).ok();
        }
        self.branch.as_ref()
    }
}
