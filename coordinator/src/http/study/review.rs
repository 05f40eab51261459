//! The mistakes of a game.

use std::time::{Duration, Instant};

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use five_game::Game;
use five_records::Record;
use five_review::{EXTRA_SEARCHES, Reviewer};
use five_search::{Limits, Options};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::findings::Findings;
use super::visitor::{MEMORY_MB, Visitor};
use crate::error::Error;
use crate::http::app::{App, Shared, look_up};
use crate::http::body;
use crate::http::position_name::PositionName;
use crate::http::problem::Problem;
use crate::names::VerdictName;

/// After this long, no further position of a game is looked up among the stored proofs.
const MAX_LOOKUP_TIME: Duration = Duration::from_secs(10);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReviewRequest {
    #[serde(default)]
    #[schema(value_type = PositionName)]
    position: body::Object<PositionName>,
    /// For the whole game: 1 by default, and cut to the status's `engine_seconds`.
    #[schema(exclusive_minimum = 0, example = 0.1)]
    seconds: Option<f64>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Review)]
pub struct ReviewBody {
    /// In the order of play.
    mistakes: Vec<Mistake>,
    /// After 0, 1, 2 and so on moves.
    verdicts: Vec<VerdictName>,
    /// The positions for which the time gave no verdict.
    unknown: usize,
    /// Where the game was lost, for people.
    summary: String,
}

#[derive(Serialize, ToSchema)]
struct Mistake {
    /// The move's number, from 1.
    number: usize,
    /// Whether the opponent's win is proved after it, and the last position known before it was not his.
    loses: bool,
    /// Whether it loses from an unknown position, so that the game may have been lost already.
    at_the_latest: bool,
    /// A move that would have won.
    missed: Option<String>,
    /// Whether its side is proved unable to win after it.
    throws_away_win: bool,
    /// For people.
    text: String,
}

/// The moves of a game that provably lost, and the wins that were missed
#[utoipa::path(post, path = "/api/v1/engine/review", tag = "Engine", request_body = ReviewRequest, responses(
    (status = 200, description = "The review", body = ReviewBody),
    (status = 422, description = "The game is Renju on the unbounded board"),
))]
pub async fn review(
    State(app): Shared,
    Visitor(client): Visitor,
    body: Body,
) -> Result<Json<ReviewBody>, Problem> {
    let asked: ReviewRequest = body::json(body, "a request for a review").await?;
    let (position, moves) = asked.position.0.parse_short()?;
    let searches = moves.len() as u32 + 1 + EXTRA_SEARCHES;
    let limits = Limits::new(Some(app.engines.time(asked.seconds)? / searches), None);
    let game = position.game();
    let reviewer = Reviewer::new(&Record::from_moves(game, &moves), game.rule, moves.len());
    let mut reviewer = reviewer.map_err(Problem::refused)?;
    add_stored_proofs(&app, game, &mut reviewer).await?;
    let findings = Findings::new(&app);
    let keep = findings.keeper();
    let review = app.engines.threads()?.run(client, move |stop| {
        let options = Options {
            threads: 1,
            memory_mb: MEMORY_MB,
            ..Options::default()
        };
        (reviewer.search(options, limits, stop, &mut |_| {}, &mut |proof| keep(proof)))
            .map_err(Error::refused)
    });
    let review = review.await?;
    findings.keep(&app).await?;
    let mistakes = review.mistakes.iter().map(|mistake| Mistake {
        number: mistake.number,
        loses: mistake.loses,
        at_the_latest: mistake.at_the_latest,
        missed: mistake.miss.map(|miss| miss.by.to_string()),
        throws_away_win: mistake.miss.is_some_and(|miss| miss.is_thrown_away),
        text: mistake.to_string(),
    });
    Ok(Json(ReviewBody {
        mistakes: mistakes.collect(),
        verdicts: (review.standings.iter())
            .map(|standing| standing.outcome().into())
            .collect(),
        unknown: review.unknown(),
        summary: review.summary(),
    }))
}

/// Each position waits its own turn, so that a long game keeps nobody out.
async fn add_stored_proofs(app: &App, game: Game, reviewer: &mut Reviewer) -> Result<(), Problem> {
    let start = Instant::now();
    for index in 0..reviewer.positions().len() {
        let in_time = start.elapsed() < MAX_LOOKUP_TIME;
        let Some(moves) = reviewer.moves_to(index).filter(|_| in_time) else {
            break;
        };
        let verdict = look_up(app, move |view| view.verdict(view.survey(game, &moves)?));
        let verdict = verdict.await?;
        match verdict.winner {
            Some(winner) => reviewer.learn(index, winner, verdict.play),
            None => reviewer.learn_no_win(index, verdict.cannot_win, verdict.play),
        }
    }
    Ok(())
}
