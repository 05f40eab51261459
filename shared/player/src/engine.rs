//! The engine as its users see it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use five_draws::Claims;
use five_game::{Game, Point, Position};
use five_proof::{Certificate, DrawBook, FarCertificate, Link, Node, Proved};

use crate::book::{Book, FarBook};
use crate::classic::Style;
use crate::full::Full;
use crate::holding::Holder;
use crate::limits::Meter;
use crate::shipped::ShippedProofs;
use crate::window::Window;
use crate::{Analysis, Level, Limits, Line, NoMove, Oracle, Request, ScoreTable, Source, Verdict};

/// An engine given less memory than this takes this much.
pub const MIN_MEMORY_MB: usize = 28;
/// An oracle gets three quarters of the time for a move, and at most this, as it cannot be stopped.
const MAX_ORACLE_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Options {
    pub level: Level,
    /// In place of the level's own, below full strength.
    pub table: Option<ScoreTable>,
    /// For full strength. At most one for each 12 MB of memory.
    pub threads: usize,
    /// The cap on the tables and the certificates together.
    pub memory_mb: usize,
    /// With one thread and no limit on time, equal seeds give equal games.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            level: Level::Full,
            table: None,
            threads: 1,
            memory_mb: 256,
            seed: 0,
        }
    }
}

/// Plays any rule on any board, and keeps what it has learned from move to move.
pub struct Engine {
    options: Options,
    pub(crate) random: fastrand::Rng,
    /// Made at first use.
    full: Option<Full>,
    book: Book,
    holder: Holder,
    keeper: Option<Keeper>,
}

/// Is shown each certificate that the search has found and the checker has accepted.
pub type Keeper = Arc<dyn Fn(Proved) + Send + Sync>;

impl Engine {
    pub fn new(options: Options) -> Engine {
        Engine {
            random: fastrand::Rng::with_seed(options.seed),
            holder: Holder::new(options.memory_mb.max(MIN_MEMORY_MB) / 8),
            options,
            full: None,
            book: Book::default(),
            keeper: None,
        }
    }

    /// Full strength follows it wherever it covers the position. **It must have passed the checker.**
    pub fn add_certificate(&mut self, certificate: Arc<Certificate>) {
        self.book.given.push(certificate);
        self.full = None;
    }

    /// The same for format 2.
    pub fn add_far_certificate(&mut self, certificate: FarCertificate) {
        self.book.far.push(FarBook::new(certificate));
    }

    /// The same for format 3.
    pub fn add_draw_book(&mut self, book: Arc<DrawBook>) {
        self.holder.given.push(book);
    }

    /// Lets full strength play from the proofs that the feature `proofs` builds in, as far as its memory
    /// allows. Returns `false` if that is too little even for the one of freestyle on 15x15.
    pub fn use_shipped_proofs(&mut self) -> bool {
        let room = self.options.memory_mb.saturating_sub(MIN_MEMORY_MB);
        self.book.shipped = ShippedProofs::new(room);
        !(self.book.shipped).lacks_room_for(&Position::empty(Game::default()))
    }

    /// Unpacks the shipped proofs of a position for up to `time`, and the rest in the background.
    /// Otherwise the first moves wait for them.
    pub fn prepare(&mut self, position: &Position, time: Duration) {
        let stop = AtomicBool::new(false);
        self.take_shipped(position, &Meter::start(Limits::time(time), &stop));
    }

    fn take_shipped(&mut self, position: &Position, meter: &Meter) {
        if self.options.level != Level::Full {
            return;
        }
        let before = self.book.shipped.held_mb();
        self.book.take_up_shipped(position);
        if self.book.shipped.held_mb() != before {
            self.full = None;
        }
        self.book.shipped.wait(meter);
    }

    /// Full strength asks its oracles, in their order, about each position that no certificate covers.
    pub fn add_oracle(&mut self, oracle: Box<dyn Oracle>) {
        self.book.oracles.push(oracle);
    }

    pub fn set_keeper(&mut self, keeper: Keeper) {
        self.keeper = Some(keeper);
    }

    /// Asks the oracle for up to `time` now, in place of the short question of the next search.
    pub fn consult(&mut self, position: &Position, request: &Request, time: Duration) {
        if self.options.level == Level::Full {
            self.book.follow(position);
            (self.book).look_ahead(position, needs_oracle(position, request).then_some(time));
        }
    }

    /// The moves that led to the next position, which help to find it in a certificate. An engine
    /// that has been asked for all its moves of a game knows them.
    pub fn set_history(&mut self, moves: &[Point]) {
        self.book.set_order(moves);
    }

    /// Empties the tables, and frees their memory.
    pub fn forget(&mut self) {
        (self.full, self.book.found) = (None, None);
        self.holder.forget();
    }

    /// The share of the transposition table that is in use.
    pub fn table_load(&self) -> f32 {
        self.full.as_ref().map_or(0.0, Full::load)
    }

    /// The move to play. Where there is no choice, its score is no more than a guess.
    pub fn choose(&mut self, position: &Position, limits: Limits) -> Result<Line, NoMove> {
        let stop = AtomicBool::new(false);
        let mut analysis = self.analyse(position, &Request::play(limits), &stop, &mut |_| {})?;
        Ok(analysis.lines.swap_remove(0))
    }

    /// Rates moves until a limit is reached, all that are asked for are proved, or `stop` is set.
    /// At full strength, `progress` is told of each round.
    pub fn analyse(
        &mut self,
        position: &Position,
        request: &Request,
        stop: &AtomicBool,
        progress: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis, NoMove> {
        if position.game().board.size().is_none() {
            return self.analyse_unbounded(position, request, stop, progress);
        }
        let meter = Meter::start(request.limits, stop);
        let (moves, wanted) = (request.moves(position)?, request.lines.max(1));
        let finished = |lines, depth| Analysis {
            lines,
            depth,
            nodes: meter.nodes(),
            time: meter.elapsed(),
        };
        if let Some(style) = Style::of(self.options.level, self.options.table) {
            let (mut lines, depth) = style.rate(position, &moves, wanted, &mut self.random, &meter);
            let fives = position.five_points(position.turn());
            for line in lines.iter_mut().filter(|line| fives.contains(&line.point)) {
                *line = Line::proved(line.point, Verdict::Win, Source::Search);
            }
            block_anyway(position, &moves, &mut lines);
            return Ok(finished(lines, depth));
        }
        // Half of the time, so that the search has some if the proof is not ready.
        self.take_shipped(position, &Meter::start(request.limits.divided(2), stop));
        let has_proofs = !self.book.is_empty() || !self.holder.given.is_empty();
        if position.stone_count() == 0 && request.only_to_play && !has_proofs {
            return Ok(finished(vec![Line::estimate(moves[0], 0)], 0));
        }

        self.book.follow(position);
        let mut known = self
            .book
            .lines(position, oracle_time(position, request, &meter));
        let tip = (self.book.oracles.iter_mut()).find_map(|oracle| oracle.take_tip());
        for win in known
            .iter_mut()
            .filter(|line| line.verdict == Some(Verdict::Win))
        {
            // Of moves that mirror each other, the request may have only one.
            let mut images = position
                .symmetries()
                .into_iter()
                .map(|map| map.apply(win.point));
            if !moves.contains(&win.point)
                && let Some(image) = images.find(|image| moves.contains(image))
            {
                *win = Line::proved(image, Verdict::Win, win.source);
            }
        }
        let mut seen = HashSet::new();
        known.retain(|line| moves.contains(&line.point) && seen.insert(line.point));
        let win = known.iter().find(|line| line.verdict == Some(Verdict::Win));
        if let Some(win) = win.filter(|_| wanted == 1) {
            return Ok(finished(vec![win.clone()], 0));
        }
        let hold = self.find_hold(position, &moves, &known, &meter);
        if request.only_to_play && known.len() == moves.len() && hold.is_none() {
            // The search knows better how to resist than a list of losses does.
            known.clear();
        }
        let memory_mb = self.memory_for_search();
        let full = (self.full).get_or_insert_with(|| Full::new(&self.options, memory_mb));
        full.set_keeper(self.keeper.clone());
        // Another move would leave the proof for good, while after this one it is smaller.
        if let Some(tip) = tip.filter(|tip| request.only_to_play && moves.contains(tip)) {
            let mut limits = request.limits.divided(2);
            limits.time = meter.time_left().map(|left| left / 2);
            let (trial, half) = (Request::best(1, limits), Meter::start(limits, stop));
            let (tried, _) = full.analyse((position, &[tip], Vec::new()), &trial, &half, progress);
            if tried.depth > 0 && tried.best().score > -Line::DECISIVE {
                return Ok(Analysis {
                    time: meter.elapsed(),
                    ..tried
                });
            }
        }
        // Its choice then has to be tested against the hold.
        let shorter = hold.as_ref().map(|_| meter.shortened());
        let own = shorter.as_ref().unwrap_or(&meter);
        let (mut analysis, win) = full.analyse((position, &moves, known), request, own, progress);
        self.book.found = win.or(self.book.found.take());
        if let Some(hold) = hold {
            let hold = (hold, request.only_to_play);
            (self.holder).amend(position, &mut analysis.lines, hold, &meter);
            analysis.time = meter.elapsed();
        }
        Ok(analysis)
    }

    /// A move by which the opponent cannot win. Each side's claim gets at most a quarter of the limits.
    fn find_hold(
        &mut self,
        position: &Position,
        moves: &[Point],
        known: &[Line],
        meter: &Meter,
    ) -> Option<Line> {
        let (holder, keeper, mover) = (&mut self.holder, self.keeper.as_ref(), position.turn());
        let (opponent, quarter) = (mover.opponent(), || meter.part(4));
        let is_in_reach = Claims::shares_at(position)[opponent as usize] > 0.0;
        if is_in_reach && holder.follow(position, opponent, meter).is_none() {
            let quarter = quarter();
            let time = quarter.time_left().map_or(MAX_ORACLE_TIME, |it| it / 2);
            if let Some(stored) = self.book.ask_for_draw(position, time) {
                holder.take(stored, opponent, &quarter);
            }
            holder.seek(position, opponent, &quarter, keeper);
        }
        if holder.follow(position, opponent, meter).is_some() {
            holder.seek(position, mover, &quarter(), keeper);
        }
        holder.hold(position, moves, known, meter)
    }

    /// The rules and the book go by the whole position, and the search by a window on it.
    fn analyse_unbounded(
        &mut self,
        position: &Position,
        request: &Request,
        stop: &AtomicBool,
        progress: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis, NoMove> {
        let (meter, mut moves) = (Meter::start(request.limits, stop), request.moves(position)?);
        let [fives, blocks] =
            [position.turn(), position.turn().opponent()].map(|color| position.five_points(color));
        let five = |&point: &Point| Line::proved(point, Verdict::Win, Source::Search);
        let mut known: Vec<Line> = fives.iter().map(five).collect();
        if known.is_empty() && self.options.level == Level::Full {
            self.take_shipped(position, &Meter::start(request.limits.divided(2), stop));
            self.book.follow(position);
            known = self
                .book
                .lines(position, oracle_time(position, request, &meter));
        }
        let is_win = |line: &Line| line.verdict == Some(Verdict::Win);
        known.retain(|line| {
            (request.among.as_ref()).is_none_or(|among| among.contains(&line.point))
        });
        if moves.iter().any(|cell| blocks.contains(cell)) {
            moves.retain(|cell| blocks.contains(cell));
        }
        let outside = |window: &Window, inside: &Analysis| {
            let rated = inside.lines.iter().map(|line| window.line_outside(line));
            let rated =
                rated.filter_map(
                    |line| match known.iter().find(|it| it.point == line.point) {
                        Some(proved) => (!is_win(proved)).then(|| proved.clone()),
                        None => Some(line),
                    },
                );
            let mut lines: Vec<Line> = known
                .iter()
                .filter(|&line| is_win(line))
                .cloned()
                .chain(rated)
                .collect();
            lines.sort_by_key(|line| -line.score);
            lines.truncate(request.lines.max(1));
            Analysis {
                lines,
                time: meter.elapsed(),
                ..*inside
            }
        };
        let win = known.iter().find(|line| is_win(line)).cloned();
        let window = Window::around(position).filter(|_| win.is_none() || request.lines > 1);
        let searched = window.and_then(|window| {
            let mut inner = request.clone().among(window.cells_within(&moves));
            inner.limits.time = meter.time_left();
            // No certificate or oracle knows the window, and what is found there must not pass for a proof.
            let (book, keeper) = (std::mem::take(&mut self.book), self.keeper.take());
            let holder = std::mem::replace(&mut self.holder, Holder::new(0));
            let mut tell = |inside: &Analysis| progress(&outside(&window, inside));
            let inside = self.analyse(&window.position, &inner, stop, &mut tell);
            (self.book, self.keeper, self.holder) = (book, keeper, holder);
            Some(outside(&window, &inside.ok()?))
        });
        Ok(searched.unwrap_or_else(|| Analysis {
            lines: vec![win.unwrap_or_else(|| Line::estimate(moves[0], 0))],
            depth: 0,
            nodes: 0,
            time: meter.elapsed(),
        }))
    }

    fn memory_for_search(&self) -> usize {
        // With what the allocator adds to each list of replies.
        let bytes = |node: &Node| {
            size_of::<Node>() + node.replies.capacity() * size_of::<(Point, Link)>() + 16
        };
        let nodes = self.book.given.iter().flat_map(|given| given.nodes());
        let held_mb = (nodes.map(bytes).sum::<usize>() >> 20) + self.book.shipped.held_mb();
        (self.options.memory_mb.saturating_sub(held_mb)).max(MIN_MEMORY_MB)
    }
}

/// The rules come first: a five needs no oracle, and neither does a block that is to be played.
fn needs_oracle(position: &Position, request: &Request) -> bool {
    let [fives, blocks] =
        [position.turn(), position.turn().opponent()].map(|color| position.five_points(color));
    fives.is_empty() && (blocks.is_empty() || !request.only_to_play)
}

fn oracle_time(position: &Position, request: &Request, meter: &Meter) -> Option<Duration> {
    let time = meter
        .time_left()
        .map_or(MAX_ORACLE_TIME, |left| left / 4 * 3);
    needs_oracle(position, request).then_some(time.min(MAX_ORACLE_TIME))
}

/// Against two fours all moves score the same, and a block is the one that a player expects.
fn block_anyway(position: &Position, moves: &[Point], lines: &mut [Line]) {
    let fives = position.five_points(position.turn().opponent());
    if let Some(&block) = fives.iter().find(|five| moves.contains(five))
        && lines[0].verdict.is_none()
    {
        match lines.iter().position(|line| line.point == block) {
            Some(at) => lines[..=at].rotate_right(1),
            None => lines[0] = Line::estimate(block, lines[0].score),
        }
    }
}
