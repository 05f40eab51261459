//! Timing another engine through the Gomocup protocol.

mod order;
mod process;
mod reply;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use five_game::{Color, Game, Rule};

use self::process::Process;
use self::reply::{Mate, Reply};
use super::suite::Row;
use super::ticker;

/// Enough to load a large network.
const START_UP: Duration = Duration::from_secs(30);
/// How long after its own limit an engine may take to move before it counts as hung.
const GRACE: Duration = Duration::from_secs(5);
/// The protocol's "no limit", in milliseconds.
const ENDLESS_MS: u128 = i32::MAX as u128;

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
                Reply::Move => {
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
            peak_bytes: engine.peak_bytes(),
        })
    }

    /// Engines keep part of their time in reserve. Told of twice the limit, they use all of it.
    fn turn_time(&self) -> Duration {
        self.limit * 2 + Duration::from_secs(1)
    }

    /// The settings go first, so that `OK` also means that the engine's tables are ready.
    fn start(&self, game: Game) -> Result<Process> {
        let rule = match game.rule {
            Rule::Freestyle => 0,
            Rule::Standard => 1,
            Rule::Renju => 4,
        };
        let turn_ms = self.turn_time().as_millis().min(ENDLESS_MS);
        let mut engine = Process::spawn(self.program)?;
        engine.send(&[
            // Some engines report on a search in progress only after this.
            "YXSHOWINFO".into(),
            format!("INFO rule {rule}"),
            format!("INFO thread_num {}", self.threads),
            format!("INFO max_memory {}", self.memory_mb << 20),
            "INFO timeout_match 0".into(),
            format!("INFO timeout_turn {turn_ms}"),
            format!("INFO time_left {ENDLESS_MS}"),
            format!("START {}", board_size(game)?),
        ]);
        let deadline = Instant::now() + START_UP;
        while let Some((_, reply)) = engine.receive(deadline)? {
            match reply {
                Reply::Ok => return Ok(engine),
                Reply::Move => bail!("it answered START with a move, not with OK"),
                Reply::Message(_) | Reply::Aside => {}
            }
        }
        bail!("it did not answer START within {} s", START_UP.as_secs())
    }

    /// A hung engine must not pass for one that searched and found nothing.
    fn await_move(&self, engine: &mut Process, start: Instant) -> Result<()> {
        engine.send(&["YXSTOP".into()]);
        let allowed = self.turn_time() + GRACE;
        while let Some((_, reply)) = engine.receive(start + allowed)? {
            if reply == Reply::Move {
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

/// The stones in the order of play, with row 0 at the top. 1 marks the mover's own.
fn board_command(row: &Row) -> Result<Vec<String>> {
    let top = i32::from(board_size(row.position.game())?) - 1;
    let moves = match &row.moves {
        Some(moves) => moves.clone(),
        None => order::moves_to(&row.position)?,
    };
    let mut lines = vec!["BOARD".into()];
    for (index, point) in moves.iter().enumerate() {
        let owner = 1 + (moves.len() - index) % 2;
        lines.push(format!("{},{},{owner}", point.x, top - point.y));
    }
    lines.push("DONE".into());
    Ok(lines)
}
