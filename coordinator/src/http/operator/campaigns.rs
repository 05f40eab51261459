//! The routes on campaigns.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use five_game::format_moves;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::game_files::lines_in;
use super::replies::Id;
use crate::agenda::{Campaign, CampaignStatus, Family, FourthMove};
use crate::http::app::{App, Routes, Shared, look_up};
use crate::http::body;
use crate::http::openapi::Binary;
use crate::http::position_name::{BoardName, PositionName};
use crate::http::problem::Problem;
use crate::http::public::progress::{Paged, Paging};
use crate::http::study::records::{Upload, Uploaded};
use crate::locks::locked;
use crate::names::VerdictName;

const MAX_GAMES_BYTES: usize = 64 << 20;
const DEFAULT_AREA: u8 = 5;
const MAX_NAME_LETTERS: usize = 16;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum CampaignKind {
    Openings,
    Fifths,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewCampaign {
    kind: CampaignKind,
    /// At most 64 bytes.
    name: Option<String>,
    /// For openings `freestyle` (the default), `standard` or `renju`. Fifths are under Renju.
    rule: Option<String>,
    /// A size from 5 to 26; 15 by default.
    board: Option<BoardName>,
    /// For openings, the most stones.
    #[schema(example = 3)]
    stones: Option<u8>,
    /// For fifths, the first three moves.
    moves: Option<String>,
    /// The side of the middle square that holds an opening (5 by default, or 6 on an even board), or the
    /// fourth move (the whole board by default).
    area: Option<u8>,
}

/// What is missing stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CampaignChange {
    name: Option<String>,
    is_paused: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct CampaignPage {
    items: Vec<CampaignPosition>,
    /// The `from` of the next page; null after the last.
    next: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct CampaignPosition {
    rule: String,
    board: String,
    moves: String,
    verdict: VerdictName,
    /// The winner's move, if he is to move, or the move that holds a draw.
    r#move: Option<String>,
}

pub fn public_routes() -> Routes {
    Routes::new()
        .routes(routes!(list))
        .routes(routes!(positions))
        .routes(routes!(fifths))
}

pub fn operator_routes() -> Routes {
    Routes::new()
        .routes(routes!(add_campaign))
        .routes(routes!(add_games))
        .routes(routes!(change_campaign, remove_campaign))
}

fn campaign(app: &App, id: Id) -> Result<Arc<Campaign>, Problem> {
    let (id, mut listed) = (id?.0, app.coordinator.listed_campaigns().into_iter());
    (listed.find(|campaign| campaign.id == id))
        .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "no campaign has this id"))
}

fn not_listed() -> Problem {
    Problem::busy("the campaign's positions are not listed yet")
}

/// The campaigns, and how much of each is settled
#[utoipa::path(get, path = "/api/v1/campaigns", tag = "Progress", responses(
    (status = 200, description = "The oldest first", body = [CampaignStatus]),
))]
async fn list(State(app): Shared) -> Json<Vec<CampaignStatus>> {
    Json(app.coordinator.campaign_statuses())
}

/// A campaign's positions with their verdicts
#[utoipa::path(get, path = "/api/v1/campaigns/{id}/positions", tag = "Progress", params(("id" = u32, Path), Paging), responses(
    (status = 200, description = "A page, in the order in which they are searched", body = CampaignPage),
    (status = 404, description = "No campaign has this id"),
))]
async fn positions(
    State(app): Shared,
    id: Id,
    paging: Paged,
) -> Result<Json<CampaignPage>, Problem> {
    let ((from, limit), campaign) = (paging?.bounds()?, campaign(&app, id)?);
    let positions = campaign.positions().ok_or_else(not_listed)?;
    let end = positions.len().min(from as usize + limit);
    let page = look_up(&app, move |view| {
        let mut items = Vec::new();
        for index in from as usize..end {
            let (game, moves) = positions.line(index);
            let verdict = view.verdict(view.survey(game, moves)?)?;
            (verdict.outcome().into_iter())
                .for_each(|outcome| locked(&campaign.progress).settle(index, outcome));
            items.push(CampaignPosition {
                rule: game.rule.to_string(),
                board: game.board.to_string(),
                moves: format_moves(moves),
                verdict: verdict.outcome().into(),
                r#move: verdict.play.map(|cell| cell.to_string()),
            });
        }
        let next = (end < positions.len()).then_some(end);
        Ok(CampaignPage { items, next })
    });
    page.await.map(Json)
}

/// For each fourth move of a campaign of fifths, the fifth moves that win
#[utoipa::path(get, path = "/api/v1/campaigns/{id}/fifths", tag = "Progress", params(("id" = u32, Path)), responses(
    (status = 200, description = "The fourth moves without mirror images, the nearest to the middle first", body = [FourthMove]),
    (status = 404, description = "No campaign of fifths has this id"),
))]
async fn fifths(State(app): Shared, id: Id) -> Result<Json<Vec<FourthMove>>, Problem> {
    let campaign = campaign(&app, id)?;
    match campaign.status(app.coordinator.settings.job_budget).kind {
        Some("fifths") => look_up(&app, move |_| Ok(campaign.fourth_moves()))
            .await
            .map(Json),
        Some(_) => Err(Problem::new(
            StatusCode::NOT_FOUND,
            "this campaign is not one of fifths",
        )),
        None => Err(not_listed()),
    }
}

impl NewCampaign {
    /// With a name for it.
    fn family(self) -> Result<(Family, String), Problem> {
        let NewCampaign {
            kind,
            mut rule,
            board,
            stones,
            moves,
            area,
            ..
        } = self;
        if matches!(kind, CampaignKind::Fifths) {
            rule.get_or_insert_with(|| "renju".to_owned());
        }
        let (position, moves) = PositionName { rule, board, moves }.parse_short()?;
        let (game, size) = (position.game(), position.game().board.size().unwrap_or(0));
        match (kind, stones) {
            (CampaignKind::Openings, Some(stones)) if moves.is_empty() => {
                let area = area.unwrap_or(DEFAULT_AREA + 1 - size % 2);
                let name = format!(
                    "{} {size}x{size}, {stones} stones within {area}x{area}",
                    game.rule
                );
                Ok((Family::Openings { game, stones, area }, name))
            }
            (CampaignKind::Fifths, None) => {
                let name = format!(
                    "fifth moves after {:.MAX_NAME_LETTERS$}",
                    format_moves(&moves)
                );
                let (opening, area) = ((game, moves), area.unwrap_or(size));
                Ok((Family::Fifths { opening, area }, name))
            }
            _ => Err(Problem::bad_request(
                "openings need `stones` and take no `moves`; fifths take no `stones`",
            )),
        }
    }
}

/// Start a campaign on openings, or on the fifth moves of a Renju opening
#[utoipa::path(post, path = "/api/v1/campaigns", tag = "Operator", request_body = NewCampaign, responses(
    (status = 201, description = "Added and stored", body = CampaignStatus),
    (status = 422, description = "It has no position or over 2 million, or the area does not fit the board"),
))]
async fn add_campaign(State(app): Shared, body: Body) -> Result<impl IntoResponse, Problem> {
    let mut new: NewCampaign = body::json(body, "a campaign").await?;
    let (name, (family, plain_name)) = (new.name.take(), new.family()?);
    let added =
        (app.coordinator).blocking(move |it| it.add_campaign(name.unwrap_or(plain_name), &family));
    Ok((StatusCode::CREATED, Json(added.await?)))
}

/// Start a campaign on every position of a file of games
#[utoipa::path(post, path = "/api/v1/campaigns/games", tag = "Operator", params(Upload),
    request_body(description = "A players' file, or a .tsv or .csv table with the columns rule, size and moves; at most 64 MiB", content = Binary, content_type = "application/octet-stream"),
    responses(
        (status = 201, description = "Added and stored", body = CampaignStatus),
        (status = 422, description = "A game is unreadable, or the file has no position or over 2 million"),
    ),
)]
async fn add_games(
    State(app): Shared,
    upload: Uploaded,
    body: Body,
) -> Result<impl IntoResponse, Problem> {
    let (upload, bytes) = (upload?.0, body::read(body, MAX_GAMES_BYTES, None).await?);
    let options = upload.options()?;
    let added = app.coordinator.blocking(move |coordinator| {
        let family = Family::Games(lines_in(&upload, bytes, options)?);
        let mut name = five_files::printable(upload.name());
        while name.len() > five_protocol::MAX_NAME_BYTES {
            name.pop();
        }
        coordinator.add_campaign(name, &family)
    });
    Ok((StatusCode::CREATED, Json(added.await?)))
}

/// Name, pause or resume a campaign
#[utoipa::path(patch, path = "/api/v1/campaigns/{id}", tag = "Operator", params(("id" = u32, Path)), request_body = CampaignChange, responses(
    (status = 200, description = "Changed and stored", body = CampaignStatus),
    (status = 404, description = "No campaign has this id"),
    (status = 422, description = "The name is too long"),
))]
async fn change_campaign(
    State(app): Shared,
    id: Id,
    body: Body,
) -> Result<Json<CampaignStatus>, Problem> {
    let campaign = campaign(&app, id)?;
    let CampaignChange { name, is_paused } = body::json(body, "a change of a campaign").await?;
    let changed = app.coordinator.blocking(move |coordinator| {
        coordinator.change_campaign(&campaign, |terms| {
            terms.name = name.unwrap_or(std::mem::take(&mut terms.name));
            terms.is_paused = is_paused.unwrap_or(terms.is_paused);
        })
    });
    Ok(Json(changed.await?))
}

/// Remove a campaign, and keep what was proved
#[utoipa::path(delete, path = "/api/v1/campaigns/{id}", tag = "Operator", params(("id" = u32, Path)), responses(
    (status = 204, description = "Removed, and stored"),
    (status = 404, description = "No campaign has this id"),
))]
async fn remove_campaign(State(app): Shared, id: Id) -> Result<StatusCode, Problem> {
    let campaign = campaign(&app, id)?;
    let remove = app
        .coordinator
        .blocking(move |it| it.change_campaign(&campaign, |terms| terms.is_removed = true));
    remove.await?;
    Ok(StatusCode::NO_CONTENT)
}
