//! What the engine's routes have in common.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use five_game::{Point, Position};
use five_player::{Engine, Level, Options, Oracle, Verdict};
use five_proof::DrawCertificate;

use crate::http::app::{App, look_up};
use crate::http::guard::Client;
use crate::http::problem::Problem;

/// For the tables of one request.
pub const MEMORY_MB: usize = 128;

/// A client that may use the engine.
pub struct Visitor(pub Client);

impl FromRequestParts<Arc<App>> for Visitor {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Visitor, Problem> {
        app.engines.threads()?;
        // Another site's page cannot send this type without a preflight request, which is refused.
        let kind = parts.headers.get(header::CONTENT_TYPE);
        let is_json = kind.is_some_and(|kind| {
            kind.as_bytes()
                .to_ascii_lowercase()
                .starts_with(b"application/json")
        });
        let client = parts.extensions.get().copied().filter(|_| is_json);
        client.map(Visitor).ok_or_else(|| {
            let detail = "this route needs the header `Content-Type: application/json`";
            Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, detail)
        })
    }
}

/// The coordinator's verdicts on the moves of one position, looked up before the engine starts.
pub struct Known {
    moves: Vec<Point>,
    verdicts: Vec<(Point, Verdict)>,
    draw: Option<DrawCertificate>,
}

impl Known {
    pub async fn of(app: &App, position: &Position, moves: &[Point]) -> Result<Known, Problem> {
        let (game, mover, moves) = (position.game(), position.turn(), moves.to_vec());
        let known = look_up(app, move |view| {
            let answer = view.whole_answer(view.survey(game, &moves)?)?;
            let verdicts = (answer.children.iter())
                .filter_map(|(&cell, child)| Some((cell, child.for_move_of(mover)?)));
            Ok(Known {
                draw: view.draw_on_the_way(&answer, mover.opponent())?,
                moves,
                verdicts: verdicts.collect(),
            })
        });
        known.await
    }

    pub fn teach(self, engine: &mut Engine) {
        engine.set_history(&self.moves);
        engine.add_oracle(Box::new(self));
    }
}

impl Oracle for Known {
    fn verdicts(
        &mut self,
        _: &Position,
        moves: Option<&[Point]>,
        _: Duration,
    ) -> Vec<(Point, Verdict)> {
        if moves == Some(&self.moves) {
            self.verdicts.clone()
        } else {
            Vec::new()
        }
    }

    fn draw(&mut self, _: &Position, _: Option<&[Point]>, _: Duration) -> Option<DrawCertificate> {
        self.draw.take()
    }
}

pub fn options(level: Level) -> Options {
    Options {
        level,
        memory_mb: MEMORY_MB,
        seed: fastrand::u64(..),
        ..Options::default()
    }
}
