//! Proofs from a coordinator. Its word tells which certificates to fetch; only the checker gives a verdict.

mod api;

use std::time::{Duration, Instant};

use five_game::{Color, Game, Point, Position};
use five_proof::{Certificate, CheckError, CheckOptions, DrawCertificate, check};

use self::api::{Api, Failure};
use crate::{Options, Oracle, Verdict, Win, look_up};

/// After a failure the engine keeps its time for itself this long.
const REST: Duration = Duration::from_secs(30);
/// For one position, however long the caller would wait.
const MAX_TIME: Duration = Duration::from_secs(600);
/// For the claims alone, so that a silent coordinator costs little.
const MAX_CLAIMS_TIME: Duration = Duration::from_secs(5);
/// The check of a larger certificate takes seconds, and is announced.
const MAX_QUIET_NODES: usize = 200_000;
/// The moves of one position whose certificates are fetched.
const MAX_MOVES: usize = 16;
/// In characters. A warning may quote what the coordinator sent.
const MAX_WARNING: usize = 300;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CoordinatorError(String);

pub struct Coordinator {
    api: Api,
    threads: usize,
    /// For a certificate at its worst, and a quarter as much for its check.
    memory_mb: usize,
    /// The last that was checked, which answers for the rest of its game.
    latest: Option<Certificate>,
    tip: Option<Point>,
    /// The moves last asked about, if a colour was said to be unable to win after them.
    drawn: Option<Vec<Point>>,
    failed_at: Option<Instant>,
    warn: Box<dyn Fn(&str) + Send>,
}

impl Coordinator {
    /// `warn` is told of a long check, and of each failure, after which the engine searches by itself.
    pub fn new(
        address: &str,
        options: &Options,
        warn: impl Fn(&str) + Send + 'static,
    ) -> Result<Coordinator, CoordinatorError> {
        Ok(Coordinator {
            api: Api::new(address).map_err(CoordinatorError)?,
            threads: options.threads.max(1),
            // The engine's tables leave a quarter, and real certificates take half of the worst case.
            memory_mb: options.memory_mb / 2,
            latest: None,
            tip: None,
            drawn: None,
            failed_at: None,
            warn: Box::new(warn),
        })
    }

    /// What it can prove within `time` of the position after `moves`.
    pub fn win(&mut self, game: Game, moves: &[Point], time: Duration) -> Option<Win> {
        let position = Position::from_moves(game, moves).ok()?;
        self.recall(&position, moves).or_else(|| {
            self.attempt(time, |this, time| {
                let start = Instant::now();
                let claims = (this.api).claims(game, moves, start + time.min(MAX_CLAIMS_TIME))?;
                this.drawn = claims.has_draw().then(|| moves.to_vec());
                let win = (claims.winner()).map(|_| this.fetch(&position, moves, start + time));
                win.transpose()
            })?
        })
    }

    /// The checked proof of who cannot win the position that it was last asked about.
    pub fn no_win(&mut self, position: &Position, time: Duration) -> Option<DrawCertificate> {
        let moves = self.drawn.take()?;
        self.attempt(time, |this, time| {
            let deadline = Instant::now() + time;
            let draw =
                (this.api).draw_certificate(position.game(), &moves, this.memory_mb, deadline)?;
            ensure_same(draw.position(), position)?;
            draw.check(&this.check_options(deadline))
                .map_err(failure_of)?;
            Ok(draw)
        })
    }

    fn check_options(&self, deadline: Instant) -> CheckOptions {
        CheckOptions {
            threads: self.threads,
            memory_mb: self.memory_mb / 4,
            deadline: Some(deadline),
            ..CheckOptions::default()
        }
    }

    fn recall(&self, position: &Position, moves: &[Point]) -> Option<Win> {
        look_up(self.latest.as_ref()?, position, moves)
    }

    fn attempt<T>(
        &mut self,
        time: Duration,
        work: impl FnOnce(&mut Coordinator, Duration) -> Result<T, Failure>,
    ) -> Option<T> {
        if time.is_zero() || self.failed_at.is_some_and(|at| at.elapsed() < REST) {
            return None;
        }
        let result = work(self, time.min(MAX_TIME));
        if let Err(failure) = &result {
            (self.warn)(&format!("{:.MAX_WARNING$}", failure.to_string()));
            // A move later the proof is smaller, and may fit.
            if !matches!(failure, Failure::TooLarge(_) | Failure::TooSlow) {
                (self.failed_at, self.tip) = (Some(Instant::now()), None);
            }
        }
        result.ok()
    }

    /// Fetches and checks the certificate of the position that `moves` lead to.
    fn fetch(
        &mut self,
        position: &Position,
        moves: &[Point],
        deadline: Instant,
    ) -> Result<Win, Failure> {
        self.latest = None;
        let certificate =
            (self.api).certificate(position.game(), moves, self.memory_mb, deadline)?;
        ensure_same(certificate.position(), position)?;
        let nodes = certificate.nodes().len();
        if nodes > MAX_QUIET_NODES {
            (self.warn)(&format!(
                "checking the coordinator's proof of {nodes} nodes"
            ));
        }
        check(&certificate, &self.check_options(deadline)).map_err(failure_of)?;
        let (winner, by) = (certificate.winner(), certificate.cursor().winner_move());
        (self.latest, self.tip) = (Some(certificate), None);
        Ok(Win { winner, by })
    }

    /// Adds to `verdicts` as it goes, so that what was checked outlasts a failure.
    fn gather(
        &mut self,
        (position, moves): (&Position, &[Point]),
        time: Duration,
        verdicts: &mut Vec<(Point, Verdict)>,
    ) -> Result<(), Failure> {
        let (start, mover) = (Instant::now(), position.turn());
        let soon = start + (time / 3).min(MAX_CLAIMS_TIME);
        let claims = self.api.claims(position.game(), moves, soon)?;
        self.drawn = claims.has_draw().then(|| moves.to_vec());
        // A win leaves nothing to search for, in this move or later. A loss is worth much less.
        let deadline = |winner| start + if winner == mover { time } else { time / 3 };
        if let Some(winner) = claims.winner() {
            let mut winning = claims.moves().filter(|&(_, after)| after == mover);
            self.tip = winning.next().map(|(point, _)| point);
            *verdicts = self
                .fetch(position, moves, deadline(winner))?
                .verdicts(position);
            return Ok(());
        }
        let mut claimed: Vec<(Point, Color)> = claims.moves().collect();
        claimed.retain(|&(point, _)| position.game().board.contains(point));
        // A win settles the matter, and else the losses that the search is the likeliest to try.
        let gap = |point: Point| {
            let gaps = moves
                .iter()
                .map(|stone| stone.x.abs_diff(point.x).max(stone.y.abs_diff(point.y)));
            gaps.min()
        };
        claimed.sort_by_cached_key(|&(point, winner)| (winner != mover, gap(point)));
        for (point, winner) in claimed.into_iter().take(MAX_MOVES) {
            let mut after = position.clone();
            if after.play(point).is_err() || after.outcome().is_some() {
                continue;
            }
            let win = self.fetch(&after, &[moves, &[point]].concat(), deadline(winner))?;
            if win.winner != winner {
                return Err(Failure::Wrong("it is of the other side's win".into()));
            }
            if winner == mover {
                verdicts.push((point, Verdict::Win));
                break;
            }
            verdicts.push((point, Verdict::Loss));
        }
        Ok(())
    }
}

fn ensure_same(proved: &Position, asked: &Position) -> Result<(), Failure> {
    let wrong = || Failure::Wrong("it is of another position, rule or board".into());
    (proved == asked).then_some(()).ok_or_else(wrong)
}

fn failure_of(error: CheckError) -> Failure {
    match error {
        CheckError::Undecided(_) => Failure::TooSlow,
        CheckError::Rejected { .. } => Failure::Wrong(error.to_string()),
    }
}

impl Oracle for Coordinator {
    fn verdicts(
        &mut self,
        position: &Position,
        moves: Option<&[Point]>,
        time: Duration,
    ) -> Vec<(Point, Verdict)> {
        let Some(moves) = moves else {
            return Vec::new();
        };
        if let Some(win) = self.recall(position, moves) {
            return win.verdicts(position);
        }
        let mut verdicts = Vec::new();
        self.attempt(time, |this, time| {
            this.gather((position, moves), time, &mut verdicts)
        });
        verdicts
    }

    fn draw(
        &mut self,
        position: &Position,
        moves: Option<&[Point]>,
        time: Duration,
    ) -> Option<DrawCertificate> {
        (self.drawn.as_deref() == moves).then(|| self.no_win(position, time))?
    }

    fn take_tip(&mut self) -> Option<Point> {
        self.tip.take()
    }
}
