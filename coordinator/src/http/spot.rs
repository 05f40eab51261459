//! Answers on the spot: who gets a search where nothing is stored, and what becomes of its proof.

use std::time::Duration;

use five_game::Position;

use super::app::App;
use super::guard::{Client, FULL_SEARCH};
use super::problem::Problem;
use super::searches::Effort;
use crate::queries::Answer;
use crate::service::{Spot, search_on_the_spot};

#[derive(Clone, Copy, PartialEq)]
pub enum Tried {
    /// The position has a verdict now.
    Proved,
    Failed,
    /// The budget did not allow it just now.
    Skipped,
}

/// Whether a search could add to a stored answer. The workers have tried far harder on a position under study.
pub fn is_worth_a_search(app: &App, position: &Position, answer: &Answer) -> bool {
    let is_on = app.coordinator.settings.spot_time > Duration::ZERO;
    is_on
        && answer.verdict.winner.is_none()
        && !answer.is_under_study
        && position.outcome().is_none()
}

pub async fn try_on_the_spot(
    app: &App,
    client: Client,
    (position, answer): (&Position, &Answer),
    effort: Effort,
) -> Result<Tried, Problem> {
    if !is_worth_a_search(app, position, answer) {
        return Ok(Tried::Failed);
    }
    let (coordinator, key) = (&app.coordinator, position.key());
    if answer.children.values().any(|child| child.winner.is_some()) {
        let (position, answer) = (position.clone(), answer.clone());
        if coordinator
            .blocking(move |it| it.join_moves_for_visitor(&position, &answer))
            .await?
        {
            return Ok(Tried::Proved);
        }
    }
    if app
        .spots
        .failures
        .get(&key)
        .is_some_and(|failed| failed >= effort)
    {
        return Ok(Tried::Failed);
    }
    let weight = if effort == Effort::Full {
        FULL_SEARCH
    } else {
        1
    };
    if !app.guard.may_search(client, weight) {
        return Ok(Tried::Skipped);
    }
    let time = coordinator.settings.spot_time * weight / FULL_SEARCH;
    let (canonical, options) = (position.canonical().0, coordinator.check_options());
    let search = (app.spots.threads).run(client, move |stop| {
        Ok(search_on_the_spot(&canonical, time, options, stop))
    });
    Ok(match search.await {
        Ok(Spot::Proved(checked)) => {
            coordinator
                .blocking(|it| it.keep_for_visitor(*checked))
                .await?;
            Tried::Proved
        }
        Ok(Spot::Failed) => {
            app.spots.failures.insert(key, effort);
            Tried::Failed
        }
        Ok(Spot::CutShort) | Err(_) => Tried::Skipped,
    })
}
