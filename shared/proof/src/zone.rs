//! Which extra stones of the loser a certificate survives.

use std::cell::RefCell;
use std::collections::BTreeMap;

use five_game::{Color, Legality, Map, Point, Position, Rule, Square, black_legality};

use crate::FormatError;
use crate::certificate::invalid;
use crate::varint::{Reader, Writer};

/// Four stones can make a threat of five anywhere, so no zone promises to survive them.
pub(crate) const TOP_LEVEL: u8 = 4;

/// A line of play with more passes than this leaves no cell safe, however far away.
pub const MAX_PASSES: u8 = TOP_LEVEL;

const VERSION: u8 = 1;

/// A level from 1 to 4 for each empty cell of a position.
///
/// The promise: the certificate stays right, as it stands, with any extra stones of the loser, so long
/// as for every j fewer than j of them are on cells of level j or less.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone {
    far_level: u8,
    /// The cells below the far level.
    cells: BTreeMap<Point, u8>,
}

impl Zone {
    pub(crate) fn new(far_level: u8, cells: impl IntoIterator<Item = (Point, u8)>) -> Zone {
        Zone {
            far_level,
            cells: cells
                .into_iter()
                .filter(|&(_, level)| level < far_level)
                .collect(),
        }
    }

    /// Level 1 on every cell: it promises nothing. It is the zone of a node without `*`.
    pub fn everywhere() -> Zone {
        Zone::new(1, [])
    }

    pub fn level(&self, point: Point) -> u8 {
        self.cells.get(&point).copied().unwrap_or(self.far_level)
    }

    /// The highest level, which all but finitely many cells have.
    pub fn far_level(&self) -> u8 {
        self.far_level
    }

    /// Whether this zone promises all that `other` does.
    pub fn implies(&self, other: &Zone) -> bool {
        let mut cells = self.cells.keys().chain(other.cells.keys());
        self.far_level >= other.far_level
            && cells.all(|&cell| self.level(cell) >= other.level(cell))
    }

    pub fn mapped(&self, map: Map) -> Zone {
        Zone::new(
            self.far_level,
            self.levels().map(|(cell, level)| (map.apply(cell), level)),
        )
    }

    /// The zone of `position`, given this one after the winner's legal move there on `point`.
    pub fn with_winner_move(&self, position: &Position, point: Point) -> Zone {
        let mut zone = self.clone();
        zone.lower_to(point, 1);
        zone.keep_verdict(position, point, Legality::FalseThree);
        zone
    }

    /// The legal replies that the loser's node must list, in row order, if this is the zone of its `*` link.
    /// `position` has the loser to move. `None` if there are infinitely many.
    pub fn open_replies(&self, position: &Position) -> Option<Vec<Point>> {
        let zone = self.behind_star(position);
        let cells: Vec<Point> = match zone.far_level {
            1 => position.game().board.cells()?.collect(),
            _ => zone.cells.keys().copied().collect(),
        };
        Some(
            cells
                .into_iter()
                .filter(|&cell| zone.level(cell) == 1 && position.at(cell).is_none())
                .filter(|&cell| position.turn() == Color::White || !position.is_forbidden(cell))
                .collect(),
        )
    }

    /// The zone of a node at which the loser moves in `position`, from the zones of its `*` link and
    /// of all its listed replies, which must include the [open ones](Zone::open_replies).
    pub fn of_loser_node<'a>(
        position: &Position,
        pass: &Zone,
        replies: impl IntoIterator<Item = &'a Zone>,
    ) -> Zone {
        let lower = |level: u8| (level - 1).max(1);
        let pass = pass.behind_star(position);
        let mut zone = Zone::new(
            lower(pass.far_level),
            pass.levels().map(|(cell, level)| (cell, lower(level))),
        );
        for (cell, _) in pass.levels().filter(|&(_, level)| level == 1) {
            zone.keep_verdict(position, cell, Legality::Forbidden);
        }
        for reply in replies {
            zone = Zone::new(zone.far_level.min(reply.far_level), zone.levels());
            reply
                .levels()
                .for_each(|(cell, level)| zone.lower_to(cell, level));
        }
        zone
    }

    /// A stable encoding, for storage.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer(vec![VERSION, self.far_level]);
        for (cell, level) in self.levels() {
            writer.offset(Point::new(0, 0), cell);
            writer.number(level.into());
        }
        writer.0
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Zone, FormatError> {
        let [VERSION, far_level @ 1..=TOP_LEVEL, ref rest @ ..] = *bytes else {
            return Err(invalid("not a zone of a known version"));
        };
        let mut reader = Reader(rest);
        let mut zone = Zone::new(far_level, []);
        while !reader.0.is_empty() {
            let cell = reader.offset(Point::new(0, 0))?;
            match u8::try_from(reader.number()?) {
                Ok(level) if (1..far_level).contains(&level) => zone.lower_to(cell, level),
                _ => return Err(invalid("a level is out of range")),
            }
        }
        Ok(zone)
    }

    fn levels(&self) -> impl Iterator<Item = (Point, u8)> {
        self.cells.iter().map(|(&cell, &level)| (cell, level))
    }

    fn lower_to(&mut self, cell: Point, level: u8) {
        if level < self.level(cell) {
            self.cells.insert(cell, level);
        }
    }

    /// If Renju's verdict on the mover's move is `verdict`, puts the cells that the rule looked at on
    /// level 1. Stones elsewhere cannot change it.
    fn keep_verdict(&mut self, position: &Position, point: Point, verdict: Legality) {
        let is_black_under_renju =
            (position.game().rule, position.turn()) == (Rule::Renju, Color::Black);
        if !is_black_under_renju || position.at(point).is_some() {
            return;
        }
        let grounds = RefCell::new(Vec::new());
        let square = |cell: Point| match position.at(cell) {
            Some(Color::Black) => Square::Black,
            None if position.game().board.contains(cell) => {
                grounds.borrow_mut().push(cell);
                Square::Empty
            }
            _ => Square::Blocked,
        };
        if black_legality(&square, point) == verdict {
            grounds
                .take()
                .into_iter()
                .for_each(|cell| self.lower_to(cell, 1));
        }
    }

    /// This zone, and what keeps a reply from being a four: that would be blocked, and miss the `*` link.
    fn behind_star(&self, position: &Position) -> Zone {
        let mut zone = self.clone();
        for (window, stones) in windows(position, position.turn()) {
            for cell in window
                .into_iter()
                .filter(|&cell| position.at(cell).is_none())
            {
                zone.lower_to(cell, TOP_LEVEL.saturating_sub(stones).max(1));
            }
        }
        zone
    }
}

/// The five-cell windows that hold stones of `color` alone, each with their number, some more than once.
fn windows(position: &Position, color: Color) -> impl Iterator<Item = ([Point; 5], u8)> {
    let through = |stone: &Point| {
        let Point { x, y } = *stone;
        [(1, 0), (0, 1), (1, 1), (1, -1)]
            .into_iter()
            .flat_map(move |(dx, dy)| {
                (0..5).map(move |back| {
                    [0, 1, 2, 3, 4].map(|i| Point::new(x + dx * (i - back), y + dy * (i - back)))
                })
            })
    };
    let is_open = move |&cell: &Point| {
        position.game().board.contains(cell) && position.at(cell) != Some(color.opponent())
    };
    let open = position
        .stones(color)
        .iter()
        .flat_map(through)
        .filter(move |window| window.iter().all(is_open));
    open.map(|window| {
        (
            window,
            window
                .iter()
                .filter(|&&cell| position.at(cell).is_some())
                .count() as u8,
        )
    })
}
