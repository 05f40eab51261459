//! Answers on the spot: who gets a search where nothing is stored, and what becomes of its proof.

use std::time::Duration;

use five_game::{Color, Position};

use super::app::App;
use super::guard::{Client, FULL_SEARCH};
use super::problem::Problem;
use super::searches::Effort;
use crate::queries::Answer;
use crate::service::{Checked, Spot, search_on_the_spot};

#[derive(Clone, Copy, PartialEq)]
pub enum Tried {
    /// More is known of the position now.
    Proved,
    Failed,
    /// The budget did not allow it just now.
    Skipped,
}

/// Whether a search could add to a stored answer. The workers have tried far harder on a position under study.
pub fn is_worth_a_search(app: &App, position: &Position, answer: &Answer) -> bool {
    let is_on = app.coordinator.settings.spot_time > Duration::ZERO;
    is_on && answer.verdict.is_open() && !answer.is_under_study && position.outcome().is_none()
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
    // A proof that has come on the way since is a reason to try again.
    let on_the_way = answer
        .last_refuted
        .iter()
        .flatten()
        .filter(|it| it.stone_count() < position.stone_count());
    let key = Vec::from_iter(
        [position]
            .into_iter()
            .chain(on_the_way)
            .flat_map(Position::key),
    );
    let coordinator = &app.coordinator;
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
    let (view, answer) = (coordinator.view(), answer.clone());
    let search = (app.spots.threads).run(client, move |stop| {
        let (known, mut earlier) = (answer.verdict.cannot_win, Vec::<(Color, _)>::new());
        for color in (!known).iter() {
            earlier.extend(
                view.draw_on_the_way(&answer, color)?
                    .map(|draw| (color, draw)),
            );
        }
        Ok(search_on_the_spot(
            (&canonical, known),
            earlier,
            time,
            options,
            stop,
        ))
    });
    let Ok(Spot {
        checked,
        is_cut_short,
    }) = search.await
    else {
        return Ok(Tried::Skipped);
    };
    // A win may be kept only for a while, and is then sought again.
    let has_win = checked.iter().any(|it| matches!(it, Checked::Win(..)));
    if !has_win && !is_cut_short {
        app.spots.failures.insert(key, effort);
    }
    if checked.is_empty() {
        return Ok(if is_cut_short {
            Tried::Skipped
        } else {
            Tried::Failed
        });
    }
    let keep = coordinator.blocking(|it| {
        checked
            .into_iter()
            .try_for_each(|one| it.keep_for_visitor(one))
    });
    Ok(keep.await.map(|()| Tried::Proved)?)
}
