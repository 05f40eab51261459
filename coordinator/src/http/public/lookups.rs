//! The verdicts of many positions in one request.

use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::State;
use axum::{Extension, Json};
use five_game::{Point, Position};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::http::app::{App, Routes, Shared, look_up};
use crate::http::body;
use crate::http::guard::Client;
use crate::http::position_name::PositionName;
use crate::http::problem::Problem;
use crate::http::searches::Effort;
use crate::http::spot::{Tried, is_worth_a_search, try_on_the_spot};
use crate::names::VerdictName;
use crate::queries::{Answer, Verdict};

const MAX_BATCH: usize = 100;
/// A batch starts no further look-up once its others have run for so long.
const LOOK_UP_TIME: Duration = Duration::from_secs(2);
/// And no further search.
const SEARCH_TIME: Duration = Duration::from_secs(5);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Batch {
    #[schema(value_type = Vec<PositionName>, max_items = 100)]
    positions: Vec<body::Object<PositionName>>,
    /// With false, only what is stored is told.
    search: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct Finding {
    verdict: VerdictName,
    /// The colours that are proved unable to win.
    cannot_win: Vec<String>,
    /// The winner's move, if he is to move, or the move that holds a draw.
    r#move: Option<String>,
    error: Option<String>,
    /// Only there, and true, if its search on the spot was left out for lack of budget.
    #[serde(skip_serializing_if = "Option::is_none")]
    ask_again: Option<bool>,
}

impl Finding {
    fn of(verdict: Verdict, error: Option<&str>) -> Finding {
        Finding {
            verdict: verdict.outcome().into(),
            cannot_win: verdict.cannot_win.names(),
            r#move: verdict.play.map(|cell| cell.to_string()),
            error: error.map(str::to_owned),
            ask_again: None,
        }
    }
}

pub fn routes() -> Routes {
    Routes::new().routes(routes!(lookups))
}

/// Verdicts of many positions
///
/// A position that is malformed or illegal gets an `error`, and the others their answers. So do those
/// that are left once the look-ups have taken two seconds. Unknown ones are then searched, for five seconds in all.
#[utoipa::path(post, path = "/api/v1/lookups", tag = "Positions", request_body = Batch, responses(
    (status = 200, description = "An answer for each position, in their order", body = [Finding]),
    (status = 422, description = "There are too many positions"),
))]
async fn lookups(
    State(app): Shared,
    Extension(client): Extension<Client>,
    body: Body,
) -> Result<Json<Vec<Finding>>, Problem> {
    let Batch { positions, search } = body::json(body, "a batch").await?;
    if positions.len() > MAX_BATCH {
        return Err(Problem::refused(format!(
            "a batch may have {MAX_BATCH} positions"
        )));
    }
    let (mut findings, mut open, mut spent) = (Vec::new(), Vec::new(), Duration::ZERO);
    // Each waits its own turn, so that a batch keeps nobody out.
    for body::Object(name) in positions {
        findings.push(match name.parse() {
            Ok(_) if spent > LOOK_UP_TIME => {
                let cause = "the batch has had its time; ask for this position again";
                Finding::of(Verdict::default(), Some(cause))
            }
            Ok((position, moves)) => {
                let (answer, time) = stored(&app, &position, &moves).await?;
                let finding = Finding::of(answer.verdict, None);
                if search != Some(false) && is_worth_a_search(&app, &position, &answer) {
                    open.push((findings.len(), position, moves, answer));
                }
                spent += time;
                finding
            }
            Err(problem) => Finding::of(Verdict::default(), Some(problem.detail())),
        });
    }
    let started = Instant::now();
    for effort in [Effort::Quick, Effort::Full] {
        for (index, position, moves, answer) in &mut open {
            let tried = match started.elapsed() < SEARCH_TIME || !answer.verdict.is_open() {
                true => try_on_the_spot(&app, client, (position, answer), effort).await?,
                false => Tried::Skipped,
            };
            if tried == Tried::Proved {
                (*answer, _) = stored(&app, position, moves).await?;
            }
            findings[*index] = Finding {
                ask_again: (tried == Tried::Skipped).then_some(true),
                ..Finding::of(answer.verdict, None)
            };
        }
    }
    Ok(Json(findings))
}

/// The moves come only with an unknown verdict, which they may settle.
async fn stored(
    app: &App,
    position: &Position,
    moves: &[Point],
) -> Result<(Answer, Duration), Problem> {
    let (position, moves) = (position.clone(), moves.to_vec());
    let found = look_up(app, move |view| {
        let (started, survey) = (Instant::now(), view.survey(position.game(), &moves)?);
        let mut answer = survey.answer.clone();
        answer.verdict = view.verdict(survey)?;
        if answer.verdict.is_open() && !answer.is_under_study {
            view.add_stored_moves(&mut answer, &position)?;
        }
        Ok((answer, started.elapsed()))
    });
    found.await
}
