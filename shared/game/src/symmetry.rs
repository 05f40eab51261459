//! One form and one key for all positions that differ by a symmetry or, unbounded, by a shift.

use crate::{Board, Color, Map, Point, Position, Rule};

impl Board {
    /// The eight maps of a bounded board onto itself, the identity first.
    pub fn symmetries(self) -> Option<[Map; 8]> {
        let last = i32::from(self.size()?) - 1;
        Some(std::array::from_fn(|symmetry| {
            let shift = |bit| if symmetry & bit == 0 { 0 } else { last };
            Map::new(symmetry as u8, shift(1), shift(2))
        }))
    }
}

impl Position {
    /// The form shared by all equivalent positions, and a map from this position to it.
    pub fn canonical(&self) -> (Position, Map) {
        let [first, others @ ..] = self.frames();
        let (mut best, mut image) = ((self.image(first), first), Vec::new());
        // Most images lose on Black's stones, and are never made whole.
        for map in others {
            let mut compare = |color| {
                image.clear();
                image.extend(self.stones(color).iter().map(|&stone| map.apply(stone)));
                image.sort_unstable();
                image[..].cmp(best.0.stones(color))
            };
            if compare(Color::Black)
                .then_with(|| compare(Color::White))
                .is_lt()
            {
                best = (self.image(map), map);
            }
        }
        best
    }

    /// Bytes that two positions share exactly when they have the same game, side to move and
    /// canonical stones. The layout is stable, so stores may keep it: rule, board size (0 when
    /// unbounded), turn, the number of black stones as a big-endian `u32`, then the black and the
    /// white stones as `x, y`, one byte each or, when unbounded, a big-endian `i32` each.
    pub fn key(&self) -> Vec<u8> {
        let (canonical, _) = self.canonical();
        let (black, white) = (
            canonical.stones(Color::Black),
            canonical.stones(Color::White),
        );
        let size = self.game().board.size();
        let rule = match self.game().rule {
            Rule::Freestyle => 0,
            Rule::Standard => 1,
            Rule::Renju => 2,
        };
        let mut key = vec![rule, size.unwrap_or(0), self.turn() as u8];
        key.extend((black.len() as u32).to_be_bytes());
        for coordinate in black
            .iter()
            .chain(white)
            .flat_map(|stone| [stone.x, stone.y])
        {
            match size {
                Some(_) => key.push(coordinate as u8),
                None => key.extend(coordinate.to_be_bytes()),
            }
        }
        key
    }

    /// The maps that keep this position, the identity first.
    /// For the empty unbounded board, which every map keeps, those that fix the origin.
    pub fn symmetries(&self) -> Vec<Map> {
        let frames = self.frames();
        let back = frames[0].inverse();
        let maps = frames.into_iter().map(|frame| back.after(frame));
        maps.filter(|&map| self.image(map) == *self).collect()
    }

    /// Whether some image of `part` has only stones that this position has too.
    pub fn holds_image_of(&self, part: &Position) -> bool {
        let fits = |map: Map| {
            [Color::Black, Color::White].into_iter().all(|color| {
                (part.stones(color).iter()).all(|&stone| self.at(map.apply(stone)) == Some(color))
            })
        };
        if let Some(maps) = self.game().board.symmetries() {
            return maps.into_iter().any(fits);
        }
        let first = |color| Some((color, *part.stones(color).first()?));
        let Some((color, anchor)) = first(Color::Black).or(first(Color::White)) else {
            return true;
        };
        (0..8).any(|symmetry| {
            let turned = Map::new(symmetry, 0, 0).apply(anchor);
            let onto = |stone: &Point| Map::new(symmetry, stone.x - turned.x, stone.y - turned.y);
            self.stones(color).iter().map(onto).any(fits)
        })
    }

    /// For each symmetry, the map that turns the stones by it and puts them in a standard place.
    fn frames(&self) -> [Map; 8] {
        self.game().board.symmetries().unwrap_or_else(|| {
            std::array::from_fn(|symmetry| {
                let turn = Map::new(symmetry as u8, 0, 0);
                // Centring, unlike moving to a corner, keeps every stone within the coordinate range.
                let centre = |axis: fn(Point) -> i32| {
                    let stones = self
                        .stones(Color::Black)
                        .iter()
                        .chain(self.stones(Color::White));
                    let values = stones.map(|&stone| axis(turn.apply(stone)));
                    (values.clone().min().unwrap_or(0) + values.max().unwrap_or(0)).div_euclid(2)
                };
                Map::new(symmetry as u8, -centre(|p| p.x), -centre(|p| p.y))
            })
        })
    }
}
