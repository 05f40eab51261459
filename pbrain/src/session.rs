//! Answers the manager's commands.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use five_game::{Color, Point, Position};
use five_opening::EngineJudge;
use five_player::{Engine, Level, Limits};

use crate::board::Board;
use crate::input::{Input, Line};
use crate::opening::{self, Soosyrv};
use crate::output::{quoted, say};
use crate::settings::{MAX_HASH_MB, MAX_THREADS, Settings};
use crate::setup::Setup;
use crate::thinking::Thinking;

/// The cells of the largest board.
const MAX_LISTED: usize = 26 * 26;
/// `START` is on the game's clock, but not on a turn's.
const MAX_START_TIME: Duration = Duration::from_secs(2);
/// Yixin-Board's levels allow half an hour a move, and most steps of an opening show no search meanwhile.
const MAX_OPENING_TIME: Duration = Duration::from_secs(10);

/// An engine, with the settings that it was built from.
type Built = Option<((Option<Level>, usize, usize), Engine)>;

pub struct Session {
    setup: Setup,
    settings: Settings,
    board: Option<Board>,
    engine: Built,
    /// A command that has cut a list short.
    waiting: Option<Line>,
}

impl Session {
    pub fn new(setup: Setup) -> Session {
        Session {
            setup,
            settings: Settings::default(),
            board: None,
            engine: None,
            waiting: None,
        }
    }

    pub fn run(&mut self, input: &Input) -> Result<()> {
        while let Some(line) = self.waiting.take().or_else(|| input.next()) {
            if line.command == "END" {
                break;
            }
            self.settings.speaks_yixin |= line.command.starts_with("YX");
            match self.obey(&line, input) {
                Ok(None) => true,
                Ok(Some(answer)) => say(answer),
                Err(error) => say(format_args!("ERROR {error:#}")),
            };
        }
        self.setup.finish()
    }

    fn obey(&mut self, line: &Line, input: &Input) -> Result<Option<String>> {
        let (command, arguments) = (line.command.as_str(), line.arguments.as_str());
        let number = || {
            arguments
                .parse::<i32>()
                .with_context(|| format!("{command} takes a whole number"))
        };
        Ok(Some(match command {
            "ABOUT" => format!(
                r#"name="five", version="{}", author="the five project", country="""#,
                env!("CARGO_PKG_VERSION")
            ),
            "START" | "RECTSTART" => {
                let earlier = self.board.take();
                self.board = Some(Board::new(arguments)?.keeping_bars(earlier));
                self.restart()?
            }
            "RESTART" => self.restart()?,
            "TAKEBACK" => {
                let board = self.board()?;
                board.take_back(board.cell(arguments)?)?;
                "OK".into()
            }
            "PLAY" => {
                let board = self.board()?;
                let point = board.cell(arguments)?;
                board.play(point)?;
                board.name(point)
            }
            "BEGIN" => {
                ensure!(self.board()?.moves().is_empty(), "the board is not empty");
                self.think(line, |thinking| thinking.play())?
            }
            "TURN" => {
                self.settings.check()?;
                let board = self.board()?;
                board.play(board.cell(arguments)?)?;
                self.think(line, |thinking| thinking.play())?
            }
            "BOARD" => {
                self.read_board(input)?;
                self.think(line, |thinking| thinking.play())?
            }
            "SWAP2BOARD" => {
                let cells = self.read_cells(input)?;
                let mut board = self.board()?.clone();
                board.clear();
                cells.into_iter().try_for_each(|cell| board.play(cell))?;
                self.board = Some(board);
                self.think(line, |thinking| thinking.swap2())?
            }
            "YXNBEST" => {
                let lines = number()?.max(1) as usize;
                self.think(line, |thinking| thinking.list(lines))?
            }
            "YXSEARCHDEFEND" => self.think(line, |thinking| thinking.list(MAX_LISTED))?,
            "YXBALANCEONE" | "YXBALANCETWO" => {
                let (count, aim) = (1 + u32::from(command.ends_with("TWO")), number()?);
                self.think(line, |thinking| thinking.balance(count, aim))?
            }
            "YXSHOWFORBID" => self.forbidden()?,
            "YXSHOWHASHUSAGE" => {
                let load = self
                    .engine
                    .as_ref()
                    .map_or(0.0, |(_, engine)| engine.table_load());
                format!(
                    "MESSAGE the transposition table is {:.1}% full",
                    load * 100.0
                )
            }
            _ => return self.obey_in_silence(line, input),
        }))
    }

    /// The commands that get at most messages, unless they fail.
    fn obey_in_silence(&mut self, line: &Line, input: &Input) -> Result<Option<String>> {
        match line.command.as_str() {
            "INFO" => self.settings.set(&line.arguments),
            "YXSHOWINFO" => {
                self.settings.is_yixin_board = true;
                say(format_args!("MESSAGE INFO MAX_THREAD_NUM {MAX_THREADS}"));
                // As a power of two, in KiB.
                say(format_args!(
                    "MESSAGE INFO MAX_HASH_SIZE {}",
                    (MAX_HASH_MB << 10).ilog2()
                ));
            }
            "YXBOARD" => self.read_board(input)?.infer_turn(),
            command @ ("YXBLOCK" | "YXBLOCKUNDO") => {
                let cells = self.read_cells(input)?;
                let board = self.board()?;
                board.barred.retain(|cell| !cells.contains(cell));
                board
                    .barred
                    .extend(cells.iter().filter(|_| command == "YXBLOCK"));
            }
            "YXBLOCKRESET" => self.board()?.barred.clear(),
            "YXBLOCKPATH" => {
                self.read_list(input)?;
                bail!("a line of moves cannot be barred, only a cell: use `block`")
            }
            "YXFORBID" => bail!("the forbidden cells are the rule's, and cannot be changed"),
            "YXSWAP2STEP1" => self.swap2_step(line, 0)?,
            "YXSWAP2STEP2" => self.swap2_step(line, 3)?,
            "YXSWAP2STEP3" => self.swap2_step(line, 5)?,
            "YXSOOSORVSTEP1" => self.soosyrv_step(line, input, 1)?,
            "YXSOOSORVSTEP2" => self.soosyrv_step(line, input, 2)?,
            "YXSOOSORVSTEP3" => self.soosyrv_step(line, input, 3)?,
            "YXSOOSORVSTEP4" => self.soosyrv_step(line, input, 4)?,
            "YXSOOSORVSTEP5" => self.soosyrv_step(line, input, 5)?,
            "YXSOOSORVSTEP6" => self.soosyrv_step(line, input, 6)?,
            "YXHASHCLEAR" => self.forget(),
            "YXHASHDUMP" | "YXHASHLOAD" => {
                bail!("the transposition table cannot be kept in a file")
            }
            _ if self.settings.is_yixin_board => {}
            _ => return Ok(Some(format!("UNKNOWN command {}", quoted(&line.text())))),
        }
        Ok(None)
    }

    fn board(&mut self) -> Result<&mut Board> {
        self.board
            .as_mut()
            .context("there is no board yet: send START")
    }

    /// The lines up to `DONE`. Another command ends the list too, so that none is left unanswered.
    fn read_list(&mut self, input: &Input) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        loop {
            let line = input.next().context("the list lacks its DONE")?;
            if line.command == "DONE" {
                ensure!(
                    lines.len() <= MAX_LISTED,
                    "the list is longer than any board"
                );
                return Ok(lines);
            }
            if [
                "END",
                "START",
                "RECTSTART",
                "RESTART",
                "BOARD",
                "YXBOARD",
                "BEGIN",
                "TURN",
            ]
            .contains(&line.command.as_str())
            {
                self.waiting = Some(line);
                bail!("the list lacks its DONE");
            }
            if line.command == "INFO" {
                self.settings.set(&line.arguments);
            } else if lines.len() <= MAX_LISTED {
                lines.push(line.text());
            }
        }
    }

    fn read_cells(&mut self, input: &Input) -> Result<Vec<Point>> {
        let lines = self.read_list(input)?;
        let board = self.board()?;
        lines.iter().map(|cell| board.cell(cell)).collect()
    }

    fn read_board(&mut self, input: &Input) -> Result<&mut Board> {
        let (lines, rule) = (self.read_list(input)?, self.settings.rule()?);
        let board = self.board()?;
        *board = board.with_stones(&lines, rule)?;
        Ok(board)
    }

    fn restart(&mut self) -> Result<String> {
        self.board()?.clear();
        // Yixin-Board starts anew before each move, when the turn's clock runs already.
        let is_new_game = !self.settings.is_yixin_board;
        if is_new_game {
            self.settings.restart_clock();
        }
        // A limit that comes later could be broken by then.
        if self.settings.knows_memory()
            && let Ok(rule) = self.settings.rule()
        {
            let (start, game) = (Instant::now(), self.board()?.game(rule));
            let time = match is_new_game {
                true => self.settings.limits().aim.unwrap_or(MAX_START_TIME),
                false => Duration::ZERO,
            };
            engine(&mut self.engine, &self.setup, &self.settings)?
                .prepare(&Position::empty(game), time.min(MAX_START_TIME));
            self.settings.charge(start.elapsed());
        }
        Ok("OK".into())
    }

    fn forget(&mut self) {
        self.engine
            .iter_mut()
            .for_each(|(_, engine)| engine.forget());
    }

    /// The first step comes without a board, and the others after `YXBOARD`.
    fn swap2_step(&mut self, line: &Line, stones: usize) -> Result<()> {
        if stones == 0 {
            self.board()?.clear();
            self.settings.restart_clock();
        }
        let found = self.board()?.moves().len();
        ensure!(
            found == stones,
            "{} takes {stones} stones, not {found}",
            line.command
        );
        let moves = self.decide(line, |mut thinking| {
            thinking.limits = for_opening(thinking.limits);
            thinking.swap2()
        })?;
        say_all(opening::swap2(self.board()?, stones, &moves));
        Ok(())
    }

    fn soosyrv_step(&mut self, line: &Line, input: &Input, step: u8) -> Result<()> {
        let start = Instant::now();
        let cells = if step == 1 {
            Vec::new()
        } else {
            self.read_cells(input)?
        };
        if step <= 2 {
            self.settings.restart_clock();
        }
        let rule = self.settings.check()?;
        let asked = Soosyrv::new(self.board()?.game(rule), step, &line.arguments, &cells)?;
        // The judge has tables of its own, and the memory limit has room for one engine.
        self.engine = None;
        let options = self.setup.options(&self.settings);
        let limits = for_opening(self.settings.limits()).divided(asked.decisions());
        let judge = EngineJudge::new(options.clone(), limits).stopped_by(Arc::clone(&line.stop));
        say_all(asked.answer(self.board()?, judge, options.seed)?);
        self.settings.end_turn(start.elapsed());
        Ok(())
    }

    fn forbidden(&mut self) -> Result<String> {
        let rule = self.settings.rule()?;
        let board = self.board()?;
        let position = board.position(rule)?;
        let cells = position.forbidden_points().into_iter();
        let digits = cells
            .filter(|_| position.turn() == Color::Black)
            .map(|cell| {
                let (x, y) = board.coordinates(cell);
                format!("{x:02}{y:02}")
            });
        Ok(format!("FORBID {}.", digits.collect::<String>()))
    }

    /// Plays the moves that `decide` gives, and names them.
    fn think(
        &mut self,
        line: &Line,
        decide: impl FnOnce(Thinking) -> Result<Vec<Point>>,
    ) -> Result<String> {
        let moves = self.decide(line, decide)?;
        let board = self.board()?;
        let names: Vec<String> = moves.iter().map(|&point| board.name(point)).collect();
        Ok(if names.is_empty() {
            "SWAP".into()
        } else {
            names.join(" ")
        })
    }

    fn decide(
        &mut self,
        line: &Line,
        decide: impl FnOnce(Thinking) -> Result<Vec<Point>>,
    ) -> Result<Vec<Point>> {
        let start = Instant::now();
        let rule = self.settings.check()?;
        let mut board = self.board()?.clone();
        let engine = engine(&mut self.engine, &self.setup, &self.settings)?;
        engine.set_history(&board.moves());
        let mut limits = self.settings.limits();
        limits.time = limits.time.map(|time| time.saturating_sub(start.elapsed()));
        let moves = decide(Thinking {
            engine,
            board: &board,
            settings: &self.settings,
            position: board.position(rule)?,
            limits,
            stop: &line.stop,
        })?;
        moves.iter().try_for_each(|&point| board.play(point))?;
        self.board = Some(board);
        // Yixin-Board's clock stands still during an analysis.
        let is_analysis = ["YXNBEST", "YXSEARCHDEFEND", "YXBALANCE"]
            .iter()
            .any(|name| line.command.starts_with(name));
        if !(is_analysis && self.settings.is_yixin_board) {
            self.settings.end_turn(start.elapsed());
        }
        Ok(moves)
    }
}

fn for_opening(mut limits: Limits) -> Limits {
    limits.time = Some(limits.time.unwrap_or(Duration::MAX).min(MAX_OPENING_TIME));
    limits
}

fn say_all(lines: Vec<String>) {
    for line in lines {
        say(line);
    }
}

/// The engine, built anew if the settings ask for another.
fn engine<'a>(built: &'a mut Built, setup: &Setup, settings: &Settings) -> Result<&'a mut Engine> {
    let kept = built.take().filter(|(from, _)| *from == settings.build());
    let engine = kept.map_or_else(|| setup.engine(settings), |(_, engine)| Ok(engine))?;
    Ok(&mut built.insert((settings.build(), engine)).1)
}
