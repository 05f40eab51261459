//! The commands that make the engine think.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, bail};
use five_game::{Point, Position};
use five_player::{Analysis, Engine, Limits, Line, Request, Verdict};

use crate::board::Board;
use crate::output::say;
use crate::settings::Settings;

/// The openings of which the most even is offered under Swap2.
const OPENINGS_TRIED: u32 = 4;
/// Under Swap2, a game that is this near to even is handed back with two more stones.
const EVEN: i32 = 25;

/// One request of the manager.
pub struct Thinking<'a> {
    pub engine: &'a mut Engine,
    pub board: &'a Board,
    pub settings: &'a Settings,
    pub position: Position,
    pub limits: Limits,
    pub stop: &'a AtomicBool,
}

impl Thinking<'_> {
    fn allowed(&self, request: Request) -> Request {
        let cells = self.position.game().board.cells().into_iter().flatten();
        request.among(
            cells
                .filter(|cell| !self.board.barred.contains(cell))
                .collect(),
        )
    }

    fn analyse(&mut self, request: Request) -> Result<Line> {
        let (request, detail) = (self.allowed(request), self.settings.detail);
        let name = |&point: &Point| match self.settings.is_yixin_board {
            true => self.board.transposed(point).to_string(),
            false => point.to_string(),
        };
        let mut show_round = |analysis: &Analysis| {
            if detail % 2 == 1 {
                let best = self.board.name(analysis.best().point);
                say(format_args!("MESSAGE REALTIME BEST {best}"));
            }
            if (self.settings.is_yixin_board || detail > 0) && !report(analysis, name) {
                self.stop.store(true, Relaxed);
            }
        };
        let analysis =
            (self.engine).analyse(&self.position, &request, self.stop, &mut show_round)?;
        report(&analysis, name);
        Ok(analysis.best().clone())
    }

    pub fn play(mut self) -> Result<Vec<Point>> {
        Ok(vec![self.analyse(Request::play(self.limits))?.point])
    }

    pub fn list(mut self, lines: usize) -> Result<Vec<Point>> {
        let mut request = Request::best(lines, self.limits);
        request.distinct = !self.settings.lists_mirrors;
        Ok(vec![self.analyse(request)?.point])
    }

    /// One move or two, after which the mover's score is near `aim`.
    pub fn balance(mut self, count: u32, mut aim: i32) -> Result<Vec<Point>> {
        let request = self.allowed(Request::best(1, self.limits.divided(count)));
        let mut moves = Vec::new();
        for _ in 0..count {
            let line = (self.engine).balance(&self.position, &request, aim, self.stop)?;
            self.position.play(line.point)?;
            moves.push(line.point);
            aim = aim.saturating_neg();
        }
        Ok(moves)
    }

    /// No moves stand for `SWAP`.
    pub fn swap2(mut self) -> Result<Vec<Point>> {
        let stones = self.position.stone_count();
        if stones == 0 {
            let (game, limits) = (self.position.game(), self.limits.divided(OPENINGS_TRIED));
            let tries =
                (0..OPENINGS_TRIED).map(|_| self.engine.even_opening(game, 3, limits, self.stop));
            let mut openings = tries.collect::<Result<Vec<_>, _>>()?;
            openings.sort_by_key(|(_, score)| score.abs());
            return Ok(openings.swap_remove(0).0);
        }
        if stones != 3 && stones != 5 {
            bail!("SWAP2BOARD takes 0, 3 or 5 stones, not {stones}");
        }
        self.limits = self.limits.divided(if stones == 3 { 2 } else { 1 });
        match self.analyse(Request::best(1, self.limits))? {
            best if stones == 3 && best.score.abs() <= EVEN => self.balance(2, 0),
            best if best.score < 0 => Ok(Vec::new()),
            best => Ok(vec![best.point]),
        }
    }
}

/// Returns whether the manager is still there.
fn report(analysis: &Analysis, name: impl Fn(&Point) -> String) -> bool {
    let Analysis { depth, nodes, .. } = analysis;
    (1..).zip(&analysis.lines).all(|(rank, line)| {
        let score = match line.score {
            Line::PROVED => "+M* proved".into(),
            score if score == -Line::PROVED => "-M* proved".into(),
            _ if line.verdict == Some(Verdict::Draw) => "0 proved".into(),
            score => score.to_string(),
        };
        let rank = if analysis.lines.len() > 1 {
            format!("({rank}) ")
        } else {
            String::new()
        };
        let (time, moves) = (analysis.time.as_millis(), line.moves.iter().take(16));
        let moves = moves.map(&name).collect::<Vec<_>>().join(" ");
        say(format_args!(
            "MESSAGE {rank}depth {depth} ev {score} n {nodes} tm {time} pv {moves}"
        ))
    })
}
