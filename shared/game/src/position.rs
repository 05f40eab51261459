//! Stones on a board, and the side to move.

use std::fmt;

use crate::point::DIRECTIONS;
use crate::renju::Trial;
use crate::{
    Board, Color, Colors, Foul, Game, Legality, ListError, Map, Point, Rule, Ruling, Square,
};
use crate::{MAX_MOVES, black_legality, parse_moves};

/// How a game ended, or how it ends with best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// By a five, or for White under Renju by Black's forbidden move.
    Won(Color),
    /// The board is full.
    Draw,
}

impl Outcome {
    pub fn winner(self) -> Option<Color> {
        match self {
            Outcome::Won(winner) => Some(winner),
            Outcome::Draw => None,
        }
    }

    pub fn cannot_win(self) -> Colors {
        !Colors::from_iter(self.winner())
    }

    /// `black`, `white`, `draw`, or `unknown` for none.
    pub fn verdict_name(outcome: Option<Outcome>) -> &'static str {
        match outcome {
            Some(Outcome::Won(Color::Black)) => "black",
            Some(Outcome::Won(Color::White)) => "white",
            Some(Outcome::Draw) => "draw",
            None => "unknown",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Outcome::Won(color) => write!(f, "{color} has won"),
            Outcome::Draw => f.write_str("the board is full"),
        }
    }
}

/// Why a stone cannot be placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlayError {
    #[error("{0} is off {board}{hint}", board = .1.describe(), hint = go_hint(*.0, *.1))]
    OffBoard(Point, Board),
    #[error("{0} is played twice")]
    Occupied(Point),
    #[error("{0} comes after the game has ended under the {1} rule ({2})")]
    GameOver(Point, Rule, Outcome),
}

fn go_hint(point: Point, board: Board) -> &'static str {
    match board.size().map(i32::from) {
        Some(size @ 9..26) if point.x == size && (0..size).contains(&point.y) => {
            "; if the letters skip i, as in Go diagrams, write each one after h as the one before it"
        }
        _ => "",
    }
}

/// Why some stones make no position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SetupError {
    #[error("the stone on {}", PlayError::OffBoard(*.0, *.1))]
    OffBoard(Point, Board),
    #[error("{0} is given twice")]
    Doubled(Point),
    #[error("both sides already have five")]
    TwoWinners,
    #[error("a side has more than {MAX_MOVES} stones")]
    TooManyStones,
}

/// A position. Equality looks at the stones and not at the order of the moves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    game: Game,
    /// By colour, each in row order.
    stones: [Vec<Point>; 2],
    turn: Color,
    outcome: Option<Outcome>,
}

impl Position {
    pub fn empty(game: Game) -> Position {
        Position {
            game,
            stones: Default::default(),
            turn: Color::Black,
            outcome: None,
        }
    }

    /// Plays `moves` from the empty board, Black first.
    pub fn from_moves(game: Game, moves: &[Point]) -> Result<Position, ListError> {
        let mut position = Position::empty(game);
        for (index, &point) in moves.iter().enumerate() {
            if let Err(cause) = position.play(point) {
                let last = moves[..index].last();
                let cause = match last.and_then(|&last| Some((last, position.foul(last)?))) {
                    Some((last, foul)) => format!("{cause}: black's {last} is forbidden ({foul})"),
                    None => cause.to_string(),
                };
                return Err(ListError::new("move", index, cause));
            }
        }
        Ok(position)
    }

    /// Reads a move list and plays it.
    pub fn parse(game: Game, text: &str) -> Result<Position, ListError> {
        Position::from_moves(game, &parse_moves(text, game.board)?)
    }

    /// Sets up a diagram. The stone counts need not be reachable in play.
    pub fn from_stones(
        game: Game,
        black: &[Point],
        white: &[Point],
        turn: Color,
    ) -> Result<Position, SetupError> {
        if black.len().max(white.len()) > MAX_MOVES {
            return Err(SetupError::TooManyStones);
        }
        let mut position = Position {
            turn,
            ..Position::empty(game)
        };
        for (color, stones) in [(Color::Black, black), (Color::White, white)] {
            for &point in stones {
                if !game.board.contains(point) {
                    return Err(SetupError::OffBoard(point, game.board));
                }
                if position.at(point).is_some() {
                    return Err(SetupError::Doubled(point));
                }
                position.place(color, point);
            }
        }
        let has_five = |color| {
            position
                .stones(color)
                .iter()
                .any(|&p| position.makes_five(color, p))
        };
        position.outcome = match (has_five(Color::Black), has_five(Color::White)) {
            (true, true) => return Err(SetupError::TwoWinners),
            (true, false) => Some(Outcome::Won(Color::Black)),
            (false, true) => Some(Outcome::Won(Color::White)),
            (false, false) => position.is_full().then_some(Outcome::Draw),
        };
        Ok(position)
    }

    pub fn game(&self) -> Game {
        self.game
    }

    pub fn turn(&self) -> Color {
        self.turn
    }

    /// One side's stones, in row order.
    pub fn stones(&self, color: Color) -> &[Point] {
        &self.stones[color as usize]
    }

    pub fn stone_count(&self) -> usize {
        self.stones[0].len() + self.stones[1].len()
    }

    pub fn at(&self, point: Point) -> Option<Color> {
        [Color::Black, Color::White]
            .into_iter()
            .find(|&color| self.holds(color, point))
    }

    /// `None` while the game goes on.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// Plays for the side to move. Under Renju a forbidden move is played, and loses.
    pub fn play(&mut self, point: Point) -> Result<(), PlayError> {
        if let Some(outcome) = self.outcome {
            return Err(PlayError::GameOver(point, self.game.rule, outcome));
        }
        if !self.game.board.contains(point) {
            return Err(PlayError::OffBoard(point, self.game.board));
        }
        if self.at(point).is_some() {
            return Err(PlayError::Occupied(point));
        }
        let mover = self.turn;
        let is_foul = mover == Color::Black && self.is_forbidden(point);
        self.place(mover, point);
        self.turn = mover.opponent();
        self.outcome = if is_foul {
            Some(Outcome::Won(Color::White))
        } else if self.makes_five(mover, point) {
            Some(Outcome::Won(mover))
        } else {
            self.is_full().then_some(Outcome::Draw)
        };
        Ok(())
    }

    /// Hands the turn to the other side.
    pub fn pass(&mut self) {
        self.turn = self.turn.opponent();
    }

    /// Whether `point` is an empty cell that Black may not play. Only Renju has any.
    pub fn is_forbidden(&self, point: Point) -> bool {
        self.game.rule == Rule::Renju
            && self.square(point) == Square::Empty
            && black_legality(&|cell| self.square(cell), point) == Legality::Forbidden
    }

    /// Black's forbidden cells in row order, whoever is to move.
    pub fn forbidden_points(&self) -> Vec<Point> {
        self.points_in_line_with(Color::Black, 2, |point| self.is_forbidden(point))
    }

    /// The foul that Black would commit on the empty cell `point`. A black stone there is judged as
    /// the last one played, so a game's last move gives the foul that ended it.
    pub fn foul(&self, point: Point) -> Option<Foul> {
        Trial::new(&self.squares_before(point)?).foul(point)
    }

    /// The reasons behind [`Position::foul`]. `None` off the board, on a white stone, and under
    /// any rule but Renju.
    pub fn ruling(&self, point: Point) -> Option<Ruling> {
        Some(Ruling::new(
            &Trial::new(&self.squares_before(point)?),
            point,
        ))
    }

    /// The rulings, in row order, on the empty cells that are forbidden or look as if they were.
    pub fn rulings(&self) -> Vec<Ruling> {
        self.points_in_line_with(Color::Black, 2, |point| self.at(point).is_none())
            .into_iter()
            .filter_map(|point| self.ruling(point))
            .filter(Ruling::looks_forbidden)
            .collect()
    }

    /// The empty cells, in row order, on which `color` would win at once.
    pub fn five_points(&self, color: Color) -> Vec<Point> {
        self.points_in_line_with(color, 1, |point| {
            self.square(point) == Square::Empty && self.makes_five(color, point)
        })
    }

    /// The image of this position. Fails if a stone leaves the board.
    ///
    /// On a bounded board only [`Board::symmetries`] are sure to keep a position's value.
    pub fn mapped(&self, map: Map) -> Result<Position, SetupError> {
        let image = self.image(map);
        match image
            .stones
            .iter()
            .flatten()
            .find(|&&stone| !self.game.board.contains(stone))
        {
            Some(&stone) => Err(SetupError::OffBoard(stone, self.game.board)),
            None => Ok(image),
        }
    }

    /// The image under a map that is known to keep the stones on the board.
    pub(crate) fn image(&self, map: Map) -> Position {
        let stones = self.stones.each_ref().map(|side| {
            let mut side: Vec<Point> = side.iter().map(|&stone| map.apply(stone)).collect();
            side.sort_unstable();
            side
        });
        Position { stones, ..*self }
    }

    fn points_in_line_with(
        &self,
        color: Color,
        reach: i32,
        keep: impl Fn(Point) -> bool,
    ) -> Vec<Point> {
        let mut points = Vec::new();
        for stone in self.stones(color) {
            for direction in DIRECTIONS {
                points.extend((-reach..=reach).map(|distance| stone.step(direction, distance)));
            }
        }
        points.sort_unstable();
        points.dedup();
        points.retain(|&point| keep(point));
        points
    }

    fn holds(&self, color: Color, point: Point) -> bool {
        self.stones(color).binary_search(&point).is_ok()
    }

    fn square(&self, point: Point) -> Square {
        match self.at(point) {
            Some(Color::Black) => Square::Black,
            None if self.game.board.contains(point) => Square::Empty,
            _ => Square::Blocked,
        }
    }

    /// The board before a black move on `point`, if Renju has anything to say about that move.
    fn squares_before(&self, point: Point) -> Option<impl Fn(Point) -> Square> {
        let applies = self.game.rule == Rule::Renju && self.square(point) != Square::Blocked;
        applies.then_some(move |cell| match cell == point {
            true => Square::Empty,
            false => self.square(cell),
        })
    }

    fn place(&mut self, color: Color, point: Point) {
        let side = &mut self.stones[color as usize];
        side.insert(side.partition_point(|&stone| stone < point), point);
    }

    /// Whether a stone of `color` on `point` is, or would be, part of a winning row.
    fn makes_five(&self, color: Color, point: Point) -> bool {
        // Five on one side make an overline already. Counting on would cost a long row its square.
        let is_near = |cell: Point| cell.x.abs_diff(point.x).max(cell.y.abs_diff(point.y)) <= 5;
        DIRECTIONS.iter().any(|&direction| {
            let (behind, ahead) =
                point.run(direction, |cell| is_near(cell) && self.holds(color, cell));
            self.game.rule.wins(color, (behind + 1 + ahead) as usize)
        })
    }

    fn is_full(&self) -> bool {
        self.game
            .board
            .size()
            .is_some_and(|size| self.stone_count() == usize::from(size).pow(2))
    }
}
