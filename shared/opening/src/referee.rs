//! The state of one game, from the first stone to the end.

use std::fmt;

use five_game::{Color, Foul, Map, Outcome, PlayError, Point, Position};

use crate::named::centre;
use crate::script::{self, Step};
use crate::{Action, Ask, Entry, Opening, Refusal, Request, Seat, Terms, TermsError, shape};

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// This colour made a winning row.
    Five(Color),
    /// Black played this forbidden move.
    Forbidden(Point, Foul),
    FullBoard,
    /// This colour resigned.
    Resigned(Color),
}

impl Ending {
    pub fn winner(self) -> Option<Color> {
        match self {
            Ending::Five(color) => Some(color),
            Ending::Forbidden(..) => Some(Color::White),
            Ending::FullBoard => None,
            Ending::Resigned(color) => Some(color.opponent()),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Five(color) => write!(f, "{color} has won with five in a row"),
            Ending::Forbidden(point, foul) => {
                write!(f, "white has won, as black's {point} is forbidden ({foul})")
            }
            Ending::FullBoard => f.write_str("a draw, as the board is full"),
            Ending::Resigned(color) => {
                write!(f, "{} has won, as {color} resigned", color.opponent())
            }
        }
    }
}

/// One game under an opening rule. Its terms and its history determine it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Referee {
    terms: Terms,
    history: Vec<Entry>,
    /// What is left of the opening rule.
    steps: Vec<Step>,
    black: Seat,
    moves: Vec<Point>,
    position: Position,
    offer_count: Option<u8>,
    offers: Vec<Point>,
    ending: Option<Ending>,
}

impl Referee {
    pub fn new(terms: Terms) -> Result<Referee, TermsError> {
        terms.check()?;
        Ok(Referee::start(terms))
    }

    fn start(terms: Terms) -> Referee {
        Referee {
            terms,
            history: Vec::new(),
            steps: script::steps(terms),
            black: Seat::First,
            moves: Vec::new(),
            position: Position::empty(terms.game),
            offer_count: terms.fixed_offers,
            offers: Vec::new(),
            ending: None,
        }
    }

    pub fn terms(&self) -> Terms {
        self.terms
    }

    /// Every action so far.
    pub fn history(&self) -> &[Entry] {
        &self.history
    }

    /// The stones in the order of play. An offer is one of them only once it is kept.
    pub fn moves(&self) -> &[Point] {
        &self.moves
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The fifth moves offered so far. They stay listed after one is kept.
    pub fn offers(&self) -> &[Point] {
        &self.offers
    }

    /// The named opening that the first three stones make, if they make one.
    pub fn opening(&self) -> Option<Opening> {
        Opening::of_moves(self.terms.game.board, &self.moves)
    }

    /// Who holds `color` now.
    pub fn seat(&self, color: Color) -> Seat {
        match color {
            Color::Black => self.black,
            Color::White => self.black.other(),
        }
    }

    /// The colour that `seat` holds now.
    pub fn color(&self, seat: Seat) -> Color {
        if seat == self.black {
            Color::Black
        } else {
            Color::White
        }
    }

    /// Whether the opening rule still has something to ask.
    pub fn is_in_opening(&self) -> bool {
        self.ending.is_none() && !self.steps.is_empty()
    }

    /// `None` while the game goes on.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// Whose turn it is, and what is asked. `None` once the game is over.
    pub fn request(&self) -> Option<Request> {
        self.pending().ok()
    }

    /// How many fifth moves are to be offered, once that is known.
    pub fn offer_count(&self) -> Option<u8> {
        let by_rule = self.steps.iter().find_map(|step| match step {
            Step::Offer(count) => *count,
            _ => None,
        });
        by_rule.or(self.offer_count)
    }

    /// Every action that the player on turn could take, but for resigning. Black's forbidden moves
    /// are among them: they are taken, and lose. On the unbounded board no stone is listed.
    pub fn options(&self) -> Vec<Action> {
        let Some(request) = self.request() else {
            return Vec::new();
        };
        let cells = self.terms.game.board.cells().into_iter().flatten();
        let mut actions: Vec<Action> = match request.ask {
            Ask::Stone { .. } => cells.map(Action::Place).collect(),
            Ask::Choice(actions) => actions.to_vec(),
            Ask::Count { most } => (1..=most).map(Action::Declare).collect(),
            Ask::Offer { .. } => cells.map(Action::Offer).collect(),
            Ask::Keep => self.offers.iter().copied().map(Action::Keep).collect(),
        };
        actions.retain(|&action| self.check(request.seat, action).is_ok());
        actions
    }

    /// What [`Referee::apply`] would answer.
    pub fn check(&self, seat: Seat, action: Action) -> Result<(), Refusal> {
        let request = self.pending()?;
        match (request.ask, action) {
            (_, Action::Resign) => Ok(()),
            _ if seat != request.seat => Err(Refusal::OutOfTurn(seat, request)),
            (Ask::Stone { square, .. }, Action::Place(point)) => self.check_stone(point, square),
            (Ask::Choice(actions), _) if actions.contains(&action) => Ok(()),
            (Ask::Count { most }, Action::Declare(offers)) => (1..=most)
                .contains(&offers)
                .then_some(())
                .ok_or(Refusal::Count { offers, most }),
            (Ask::Offer { .. }, Action::Offer(point)) => self.check_offer(point),
            (Ask::Keep, Action::Keep(point)) => (self.offers.contains(&point))
                .then_some(())
                .ok_or(Refusal::NotOffered(point)),
            _ => Err(Refusal::NotAsked(action, request)),
        }
    }

    /// Takes an action, or says why not.
    pub fn apply(&mut self, seat: Seat, action: Action) -> Result<(), Refusal> {
        self.check(seat, action)?;
        self.take(seat, action);
        Ok(())
    }

    /// Like [`Referee::apply`], for an action of a saved game. An offer that was accepted there
    /// stands unless a symmetry of the whole board repeats it, as some referees ask no more.
    pub fn replay(&mut self, seat: Seat, action: Action) -> Result<(), Refusal> {
        match self.check(seat, action) {
            Err(Refusal::Symmetrical { point, .. }) => {
                self.check_images(point, &self.position.symmetries())?
            }
            checked => checked?,
        }
        self.take(seat, action);
        Ok(())
    }

    /// Takes back the last action, whoever's it was.
    pub fn undo(&mut self) -> Option<Entry> {
        let last = self.history.pop()?;
        let earlier = std::mem::replace(self, Referee::start(self.terms)).history;
        for entry in earlier {
            self.take(entry.seat, entry.action);
        }
        Some(last)
    }

    pub(crate) fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// As [`request`](Self::request), with the reason why there is none.
    pub fn pending(&self) -> Result<Request, Refusal> {
        if let Some(ending) = self.ending {
            return Err(Refusal::GameOver(self.terms.game.rule, ending));
        }
        let turn = self.position.turn();
        let step = self.steps.first().copied();
        let (color, ask) = match step.unwrap_or(Step::Stone(turn, None)) {
            Step::Stone(color, square) => {
                let stone = Ask::Stone {
                    number: self.moves.len() + 1,
                    color: turn,
                    square,
                };
                (color, stone)
            }
            Step::MaySwap(color) => (color, Ask::Choice(&[Action::Stay, Action::Swap])),
            Step::Fork(color, actions, _) => (color, Ask::Choice(actions)),
            Step::Declare(color) => {
                let most = self.terms.opening_rule.most_offers();
                let most = most.expect("a rule that declares N limits it");
                (color, Ask::Count { most })
            }
            Step::Offer(_) => {
                let number = self.offers.len() as u8 + 1;
                let total = self.offer_count().expect("N comes before the offers");
                (Color::Black, Ask::Offer { number, total })
            }
            Step::Keep => (Color::White, Ask::Keep),
        };
        let seat = self.seat(color);
        Ok(Request { seat, color, ask })
    }

    fn check_stone(&self, point: Point, square: Option<u8>) -> Result<(), Refusal> {
        let board = self.terms.game.board;
        if !board.contains(point) {
            return Err(Refusal::OffBoard(PlayError::OffBoard(point, board)));
        }
        if self.position.at(point).is_some() {
            return Err(Refusal::Occupied(point));
        }
        match square.zip(centre(board)) {
            Some((side, centre)) if distance(point, centre) > u32::from(side / 2) => {
                Err(Refusal::OutsideSquare { point, side })
            }
            _ => Ok(()),
        }
    }

    fn check_offer(&self, point: Point) -> Result<(), Refusal> {
        self.check_stone(point, None)?;
        if self.offers.contains(&point) {
            return Err(Refusal::AlreadyOffered(point));
        }
        self.check_images(point, &shape::symmetries(&self.position))
    }

    fn check_images(&self, point: Point, symmetries: &[Map]) -> Result<(), Refusal> {
        let mut images = symmetries.iter().map(|map| map.apply(point));
        match images.find(|image| self.offers.contains(image)) {
            Some(offered) => Err(Refusal::Symmetrical { point, offered }),
            None => Ok(()),
        }
    }

    /// Carries out an action that has been checked.
    fn take(&mut self, seat: Seat, action: Action) {
        let color = self.color(seat);
        self.history.push(Entry {
            seat,
            color,
            action,
        });
        match action {
            Action::Place(point) | Action::Keep(point) => self.play(point),
            Action::Swap => self.black = self.black.other(),
            Action::Declare(offers) => self.offer_count = Some(offers),
            Action::Offer(point) => {
                self.offers.push(point);
                self.offer_count = self.offer_count();
                if self.offer_count != Some(self.offers.len() as u8) {
                    return;
                }
            }
            Action::Resign => self.ending = Some(Ending::Resigned(color)),
            Action::Stay | Action::OfferTen | Action::AddTwo => {}
        }
        self.steps = match self.steps.as_slice() {
            [Step::Fork(_, [.., other], branch), ..] if action == *other => branch.to_vec(),
            [_, rest @ ..] => rest.to_vec(),
            [] => Vec::new(),
        };
    }

    fn play(&mut self, point: Point) {
        let mover = self.position.turn();
        self.position.play(point).expect("the cell was checked");
        self.moves.push(point);
        self.ending = self.position.outcome().map(|outcome| match outcome {
            Outcome::Draw => Ending::FullBoard,
            Outcome::Won(winner) if winner == mover => Ending::Five(winner),
            Outcome::Won(_) => {
                let foul = self.position.foul(point);
                Ending::Forbidden(point, foul.expect("only a foul loses at once"))
            }
        });
    }
}

/// In king's moves.
pub(crate) fn distance(a: Point, b: Point) -> u32 {
    a.x.abs_diff(b.x).max(a.y.abs_diff(b.y))
}
