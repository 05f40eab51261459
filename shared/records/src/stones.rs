//! A position whose moves can be taken back, in any order that could have been played.

use five_game::{Color, Game, Legality, Outcome, Point, Position, Rule, Square, black_legality};

const DIRECTIONS: [(i32, i32); 4] = [(1, 0), (0, 1), (1, 1), (1, -1)];

/// Stones whose counts fit a game without passes.
#[derive(Clone, Debug)]
pub struct Stones {
    game: Game,
    /// Black's and then White's, each in row order.
    points: Vec<Point>,
    has_five: bool,
}

/// Who plays after so many moves.
pub fn turn_after(moves: usize) -> Color {
    [Color::Black, Color::White][moves % 2]
}

/// Whether turns without a pass lead to so many stones, and to this side's turn.
pub fn is_balanced(position: &Position) -> bool {
    let count = position.stone_count();
    position.stones(Color::White).len() == count / 2 && position.turn() == turn_after(count)
}

impl Stones {
    pub fn of(position: &Position) -> Option<Stones> {
        is_balanced(position).then(|| Stones {
            game: position.game(),
            points: [position.stones(Color::Black), position.stones(Color::White)].concat(),
            has_five: matches!(position.outcome(), Some(Outcome::Won(_))),
        })
    }

    pub fn game(&self) -> Game {
        self.game
    }

    pub fn count(&self) -> usize {
        self.points.len()
    }

    pub fn side(&self, color: Color) -> &[Point] {
        let (black, white) = self.points.split_at(self.count().div_ceil(2));
        [black, white][color as usize]
    }

    pub fn last_mover(&self) -> Color {
        turn_after(self.count()).opponent()
    }

    /// Whether each of the moves, Black's first, has its stone here.
    pub fn holds_line(&self, moves: impl IntoIterator<Item = Point>) -> bool {
        let mut moves = moves.into_iter().enumerate();
        moves.all(|(index, point)| self.holds(turn_after(index), point))
    }

    /// Whether this stone of the last mover was a legal move, in a game that was not over.
    pub fn can_be_last(&self, stone: Point) -> bool {
        let color = self.last_mover();
        let had_five = match self.has_five {
            true => self.has_five_without(stone),
            false => self.game.rule.needs_exact_five(color) && self.lengthens_five(stone),
        };
        !had_five && (color == Color::White || !self.is_foul(stone))
    }

    /// The stone has to pass [`Stones::can_be_last`].
    pub fn take_back(&mut self, stone: Point) {
        self.points.retain(|&point| point != stone);
        self.has_five = false;
    }

    /// Grows with the distance from the centre. Games spread outwards, so far stones came late.
    pub fn remoteness(&self, stone: Point) -> i64 {
        let last = self.game.board.size().map_or(0, |size| i64::from(size) - 1);
        (2 * i64::from(stone.x) - last).pow(2) + (2 * i64::from(stone.y) - last).pow(2)
    }

    fn holds(&self, color: Color, point: Point) -> bool {
        self.side(color).binary_search(&point).is_ok()
    }

    fn has_five_without(&self, stone: Point) -> bool {
        let [black, white] = [Color::Black, Color::White].map(|color| {
            let others = self.side(color).iter().filter(|&&point| point != stone);
            others.copied().collect::<Vec<_>>()
        });
        let before = Position::from_stones(self.game, &black, &white, self.last_mover());
        !before.is_ok_and(|before| before.outcome().is_none())
    }

    /// Whether the stone ends an overline whose other stones are exactly five.
    fn lengthens_five(&self, stone: Point) -> bool {
        let color = self.last_mover();
        let mut ways = DIRECTIONS.iter().flat_map(|&(x, y)| [(x, y), (-x, -y)]);
        ways.any(|(x, y)| {
            let cells = (1..=6).map(|step| Point::new(stone.x + step * x, stone.y + step * y));
            cells.take_while(|&cell| self.holds(color, cell)).count() == 5
        })
    }

    fn is_foul(&self, stone: Point) -> bool {
        let square = |cell| match cell {
            _ if cell == stone => Square::Empty,
            _ if self.holds(Color::Black, cell) => Square::Black,
            _ if self.holds(Color::White, cell) || !self.game.board.contains(cell) => {
                Square::Blocked
            }
            _ => Square::Empty,
        };
        self.game.rule == Rule::Renju && black_legality(&square, stone) == Legality::Forbidden
    }
}
