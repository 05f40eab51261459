//! A referee for the playing page. The coordinator keeps no games: each request brings its own.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use five_game::{Color, Outcome};
use five_opening::{Action, Ask, OpeningRule, Referee, Seat, Terms};
use five_records::Format;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::error::Error;
use crate::http::app::{Routes, Shared, look_up};
use crate::http::body;
use crate::http::position_body::Forbidden;
use crate::http::position_name::{named, opening_name};
use crate::http::problem::Problem;
use crate::names::{VerdictName, cell_names};

/// A game's terms and all that has been done in it.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GameSoFar {
    /// `none` (the default), `competition`, `rif`, `yamaguchi`, `taraguchi-10` or `swap2`.
    #[schema(example = "competition")]
    opening: Option<String>,
    /// By default the opening rule's customary one.
    rule: Option<String>,
    /// A size from 5 to 26 (15 by default), or `unbounded` without Renju and an opening rule.
    board: Option<String>,
    free_start: bool,
    /// N, if it is fixed before the game.
    offers: Option<u8>,
    /// Each by the player on turn: a cell, `stay`, `swap`, `declare N`, `offer CELL`, `keep CELL`,
    /// `offer-ten`, `add-two` or `resign`.
    #[schema(example = json!(["h8", "h9", "i9", "swap"]))]
    actions: Vec<String>,
    /// So many of the actions are those of a saved game, whose offers stand as they do in a record.
    /// Offers of which one was kept always do.
    saved: usize,
    /// For the record: the name of the player who opens.
    first: String,
    second: String,
}

#[derive(Serialize, ToSchema)]
struct GameState {
    moves: Vec<String>,
    history: Vec<Deed>,
    /// The seat, `first` or `second`, that holds Black now.
    black: &'static str,
    /// Null once the game is over.
    request: Option<Due>,
    /// The fifth moves offered, until one is kept.
    offers: Vec<String>,
    forbidden: Vec<Forbidden>,
    opening: Option<String>,
    is_in_opening: bool,
    ending: Option<End>,
}

#[derive(Serialize, ToSchema)]
struct Deed {
    seat: &'static str,
    /// The colour that the player held just before.
    color: String,
    action: String,
}

/// What is asked, and of whom.
#[derive(Serialize, ToSchema)]
struct Due {
    seat: &'static str,
    color: String,
    /// `stone`, `choice`, `count`, `offer` or `keep`.
    kind: &'static str,
    /// For a stone, the side of the central square that must hold it.
    square: Option<u8>,
    /// For an offer, how many are due in all.
    total: Option<u8>,
    /// During the opening, every action that would be taken.
    options: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct End {
    /// `unknown` if nobody has won.
    winner: VerdictName,
    /// For people.
    text: String,
}

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(game_state))
        .routes(routes!(game_record))
}

impl GameSoFar {
    pub fn referee(&self) -> Result<Referee, Problem> {
        let mut terms = Terms::new(named(self.opening.as_deref())?.unwrap_or(OpeningRule::None));
        terms.game.rule = named(self.rule.as_deref())?.unwrap_or(terms.game.rule);
        terms.game.board = named(self.board.as_deref())?.unwrap_or(terms.game.board);
        (terms.free_start, terms.fixed_offers) = (self.free_start, self.offers);
        let mut referee = Referee::new(terms).map_err(Problem::refused)?;
        let actions = self.actions.iter().map(|action| action.parse());
        let actions: Vec<Action> =
            (actions.collect::<Result<_, _>>()).map_err(Problem::bad_request)?;
        let is_kept = (actions.iter()).any(|action| matches!(action, Action::Keep(_)));
        for (index, action) in actions.into_iter().enumerate() {
            let seat = referee
                .request()
                .map_or(Seat::First, |request| request.seat);
            let taken = match is_kept || index < self.saved {
                true => referee.replay(seat, action),
                false => referee.apply(seat, action),
            };
            taken.map_err(Problem::refused)?;
        }
        Ok(referee)
    }
}

fn seat_name(seat: Seat) -> &'static str {
    match seat {
        Seat::First => "first",
        Seat::Second => "second",
    }
}

/// How a game stands, and what is asked next
#[utoipa::path(post, path = "/api/v1/games/state", tag = "Playing", request_body = GameSoFar, responses(
    (status = 200, description = "The state after the last action", body = GameState),
    (status = 422, description = "The terms or an action are refused, for the reason given"),
))]
async fn game_state(State(app): Shared, body: Body) -> Result<Json<GameState>, Problem> {
    let referee = body::json::<GameSoFar>(body, "a game").await?.referee()?;
    look_up(&app, move |_| Ok(GameState::of(&referee)))
        .await
        .map(Json)
}

/// A game's record, with its swaps and offers
#[utoipa::path(post, path = "/api/v1/games/record", tag = "Playing", request_body = GameSoFar, responses(
    (status = 200, description = "SGF", body = String),
    (status = 422, description = "The terms or an action are refused, or the board is unbounded"),
))]
async fn game_record(body: Body) -> Result<String, Problem> {
    let game: GameSoFar = body::json(body, "a game").await?;
    let referee = game.referee()?;
    let name = |color| match referee.seat(color) {
        Seat::First => game.first.clone(),
        Seat::Second => game.second.clone(),
    };
    let mut record = referee.record();
    (record.black, record.white) = (name(Color::Black), name(Color::White));
    let bytes = record.to_bytes(Format::Sgf).map_err(Error::refused)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl GameState {
    fn of(referee: &Referee) -> GameState {
        let history = referee.history().iter().map(|entry| Deed {
            seat: seat_name(entry.seat),
            color: entry.color.to_string(),
            action: entry.action.to_string(),
        });
        let is_kept =
            (referee.history().iter()).any(|entry| matches!(entry.action, Action::Keep(_)));
        GameState {
            moves: cell_names(referee.moves()),
            history: history.collect(),
            black: seat_name(referee.seat(Color::Black)),
            request: Due::of(referee),
            offers: cell_names(if is_kept { &[] } else { referee.offers() }),
            forbidden: Forbidden::all(referee.position(), referee.moves()),
            opening: opening_name(referee.terms().game.board, referee.moves()),
            is_in_opening: referee.is_in_opening(),
            ending: referee.ending().map(|ending| End {
                winner: ending.winner().map(Outcome::Won).into(),
                text: ending.to_string(),
            }),
        }
    }
}

impl Due {
    fn of(referee: &Referee) -> Option<Due> {
        let request = referee.request()?;
        let (kind, square, total) = match request.ask {
            Ask::Stone { square, .. } => ("stone", square, None),
            Ask::Choice(_) => ("choice", None, None),
            Ask::Count { .. } => ("count", None, None),
            Ask::Offer { total, .. } => ("offer", None, Some(total)),
            Ask::Keep => ("keep", None, None),
        };
        let options = if referee.is_in_opening() {
            referee.options()
        } else {
            Vec::new()
        };
        Some(Due {
            seat: seat_name(request.seat),
            color: request.color.to_string(),
            kind,
            square,
            total,
            options: options.iter().map(Action::to_string).collect(),
        })
    }
}
