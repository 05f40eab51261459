//! Timing another engine through the Gomocup protocol.

mod order;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use five_arena::gomocup::{self, ENDLESS_MS, Mate, Process, Reply};
use five_game::{Color, Game};
use five_tables::Row;

use super::{memory, ticker};

/// How long after its own limit an engine may take to move before it counts as hung.
const GRACE: Duration = Duration::from_secs(5);

pub struct Peer<'a> {
    pub program: &'a Path,
    pub threads: usize,
    pub memory_mb: u64,
    pub limit: Duration,
}

pub struct Answer {
    /// Whether it announced the win within the limit.
    pub announced: bool,
    /// Up to the announcement; without one, up to its move or the limit.
    pub time: Duration,
    /// The last count that it had reported by then.
    pub nodes: Option<u64>,
    pub peak_bytes: Option<u64>,
}

impl Peer<'_> {
    /// Fails now, and not row by row, if the program is no engine or cannot be given these rows.
    pub fn try_out(&self, rows: &[Row]) -> Result<()> {
        for row in rows {
            board_command(row).with_context(|| row.id.clone())?;
        }
        let game = rows.first().map(|row| row.position.game());
        ticker::during("starting the peer", || self.start(game.unwrap_or_default()))
            .map(drop)
            .with_context(|| format!("the peer {} failed", self.program.display()))
    }

    /// Waits for `winner`'s win to be announced. A new process for each row carries nothing over.
    pub fn ask(&self, row: &Row, winner: Color) -> Result<Answer> {
        let sought = match winner == row.position.turn() {
            true => Mate::ForMover,
            false => Mate::AgainstMover,
        };
        let mut engine = self.start(row.position.game())?;
        let board = board_command(row)?;
        let start = Instant::now();
        engine.send(&board);

        let (mut announced, mut time, mut nodes) = (false, self.limit, None);
        while !announced {
            let Some((at, reply)) = engine.receive(start + self.limit)? else {
                self.await_move(&mut engine, start)?;
                break;
            };
            match reply {
                Reply::Message(message) => {
                    nodes = message.nodes.or(nodes);
                    announced = message.mate == Some(sought);
                    if announced {
                        time = at - start;
                    }
                }
                Reply::Move(..) | Reply::Suggestion(..) => {
                    time = at - start;
                    break;
                }
                Reply::Ok | Reply::Aside => {}
            }
        }
        Ok(Answer {
            announced,
            time,
            nodes,
            peak_bytes: memory::peak_bytes_of(engine.id()),
        })
    }

    /// Engines keep part of their time in reserve. Told of twice the limit, they use all of it.
    fn turn_time(&self) -> Duration {
        self.limit * 2 + Duration::from_secs(1)
    }

    fn start(&self, game: Game) -> Result<Process> {
        let turn_ms = self.turn_time().as_millis().min(ENDLESS_MS);
        let mut engine = Process::spawn(self.program, &[])?;
        engine.send(&[
            // Some engines report on a search in progress only after this.
            "YXSHOWINFO".into(),
            gomocup::rule_command(game.rule),
            format!("INFO thread_num {}", self.threads),
            format!("INFO max_memory {}", self.memory_mb << 20),
            "INFO timeout_match 0".into(),
            format!("INFO timeout_turn {turn_ms}"),
            format!("INFO time_left {ENDLESS_MS}"),
        ]);
        engine.start(board_size(game)?)?;
        Ok(engine)
    }

    /// A hung engine must not pass for one that searched and found nothing.
    fn await_move(&self, engine: &mut Process, start: Instant) -> Result<()> {
        engine.send(&["YXSTOP".into()]);
        let allowed = self.turn_time() + GRACE;
        while let Some((_, reply)) = engine.receive(start + allowed)? {
            if matches!(reply, Reply::Move(..) | Reply::Suggestion(..)) {
                return Ok(());
            }
        }
        bail!("it hung: no move after {} s", allowed.as_secs())
    }
}

fn board_size(game: Game) -> Result<u8> {
    let size = game.board.size();
    size.context("the Gomocup protocol has no unbounded board, so a peer cannot run this row")
}

fn board_command(row: &Row) -> Result<Vec<String>> {
    let size = board_size(row.position.game())?;
    let moves = match &row.moves {
        Some(moves) => moves.clone(),
        None => order::moves_to(&row.position)?,
    };
    Ok(gomocup::board_command(size, &moves))
}
