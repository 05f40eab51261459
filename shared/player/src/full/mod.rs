//! Full strength: ever longer rounds of tree search, each followed by a turn of the prover.

mod proving;
mod roots;

use std::sync::{Mutex, PoisonError};

use five_game::{Point, Position};
use five_proof::Certificate;
use five_search::By;
use five_search::engine::{EngineBoard, Purpose, Searcher, Tree, WIN, plies_of_proof};

use self::proving::{Finding, Prover};
use self::roots::{Root, Roots};
use crate::limits::Meter;
use crate::{Analysis, Keeper, Line, Options, Request, Source, Verdict};

const FIRST_ROUND_NODES: f64 = 8.0;
/// Each round has so many times the nodes of the one before.
const ROUND_GROWTH: f64 = 1.4;
const MAX_ROUNDS: u32 = 100;
/// A shorter round is over before a thread has started.
const NODES_TO_SHARE: u64 = 40;
/// A walk that only hears from the table takes about this share of a new position's time.
const WALKS_PER_NODE: u64 = 32;
/// The prover's turn is not worth its start with fewer ants.
const FEWEST_ANTS: u64 = 100;
/// For a line that the search has seen to the end, and only the certificate is missing.
const ANTS_TO_CONFIRM: u64 = 2000;
/// An engine board's buffers, and its thread's stack.
const THREAD_MB: usize = 3;
/// Tidying larger tables would take longer than a clock's reserve.
const MAX_PROVER_MB: usize = 512;

/// What lasts from move to move.
pub struct Full {
    tree: Tree,
    prover: Prover,
    threads: usize,
}

impl Full {
    pub fn new(options: &Options, memory_mb: usize) -> Full {
        let threads = options.threads.clamp(1, (memory_mb / 4 / THREAD_MB).max(1));
        // The rest is for certificates and their checks.
        let tables_mb = memory_mb.saturating_sub(threads * THREAD_MB) / 4 * 3;
        let prover_mb = (tables_mb / 2).clamp(five_search::MIN_MEMORY_MB, MAX_PROVER_MB);
        let table_mb = tables_mb.saturating_sub(prover_mb).max(1);
        Full {
            tree: Tree::new(table_mb.saturating_mul(1 << 20)),
            prover: Prover::new(threads, prover_mb, options.seed),
            threads,
        }
    }

    pub fn set_keeper(&mut self, keeper: Option<Keeper>) {
        self.prover.keeper = keeper;
    }

    pub fn load(&self) -> f32 {
        self.tree.load()
    }

    /// Rates `moves`, of which some are `known`. Returns the certificate too if the best one wins.
    pub fn analyse(
        &mut self,
        (position, moves, known): (&Position, &[Point], Vec<Line>),
        request: &Request,
        meter: &Meter,
        progress: &mut dyn FnMut(&Analysis),
    ) -> (Analysis, Option<Certificate>) {
        self.tree.grow_older();
        self.prover.make_room();
        let board = || {
            EngineBoard::new(position, Purpose::Play).expect("the game goes on, on a bounded board")
        };
        let mut searchers: Vec<Searcher> =
            (0..self.threads).map(|_| Searcher::new(board())).collect();
        let mut roots = Roots::new(
            position,
            &mut searchers[0].board,
            moves,
            request.lines.max(1),
        );
        for line in known {
            if let Some((root, verdict)) = roots.find(line.point).zip(line.verdict) {
                root.settle(verdict, WIN - 1 - Line::DECISIVE as i16);
                root.proved.get_or_insert(line);
            }
        }
        roots.sort();
        let mut study = Study {
            tree: &self.tree,
            prover: &mut self.prover,
            position,
            request,
            meter,
            searchers,
            roots,
            rounds: 0,
            win: None,
        };
        study.run(progress);
        (study.analysis(), study.win)
    }
}

/// The search of one position.
struct Study<'a> {
    tree: &'a Tree,
    prover: &'a mut Prover,
    position: &'a Position,
    request: &'a Request,
    meter: &'a Meter<'a>,
    searchers: Vec<Searcher>,
    roots: Roots,
    rounds: u32,
    win: Option<Certificate>,
}

impl Study<'_> {
    fn run(&mut self, progress: &mut dyn FnMut(&Analysis)) {
        let most_rounds = self.meter.limits.depth.unwrap_or(u32::MAX).min(MAX_ROUNDS);
        let (mut proved_at, mut steady_rounds) = (0, 0);
        while self.rounds < most_rounds && !self.is_clear(steady_rounds) {
            let before = (self.roots.moves[0].point(), self.roots.moves[0].score());
            let is_finished = self.search_a_round();
            self.roots.sort();
            if !is_finished {
                return;
            }
            self.rounds += 1;
            let mut ants = self.meter.nodes() - proved_at;
            if self.roots.best().iter().all(Root::is_decided) {
                ants = self.meter.nodes().max(ANTS_TO_CONFIRM);
            }
            if ants >= 4 * FEWEST_ANTS {
                self.prove(ants);
                proved_at = self.meter.nodes();
            }
            let best = &self.roots.moves[0];
            let is_steady = best.point() == before.0 && best.score() > before.1 - 40;
            steady_rounds = if is_steady { steady_rounds + 1 } else { 0 };
            progress(&self.analysis());
        }
    }

    /// Whether more search would be of no use, or not worth the clock's time.
    fn is_clear(&self, steady_rounds: u32) -> bool {
        let (best, moves) = (self.roots.best(), &self.roots.moves);
        // Beside a drawn move, an open one may still win.
        let is_final = |root: &Root| root.proved.is_some() && root.is_decided();
        let is_all_proved = moves.iter().all(|root| root.proved.is_some());
        if self.meter.is_spent() || best.iter().all(is_final) || is_all_proved {
            return true;
        }
        let patience = [1.5, 1.0, 0.8, 0.6][steady_rounds.min(3) as usize];
        let aim = self.meter.limits.aim;
        if aim.is_some_and(|aim| self.meter.elapsed().div_f32(patience) >= aim) {
            return true;
        }
        let is_lost = |root: &Root| root.edge.value.is_lost();
        let has_no_choice = match is_lost(&best[0]) {
            true => self.rounds > 0,
            false => moves[1..].iter().all(is_lost),
        };
        self.request.only_to_play && has_no_choice
    }

    /// On all threads. Returns whether it was finished.
    fn search_a_round(&mut self) -> bool {
        let (tree, meter) = (self.tree, self.meter);
        let nodes = (FIRST_ROUND_NODES * ROUND_GROWTH.powi(self.rounds as i32)) as u64;
        let (end, roots) = (
            meter.nodes().saturating_add(nodes),
            Mutex::new(&mut self.roots),
        );
        let roots = || roots.lock().unwrap_or_else(PoisonError::into_inner);
        let work = |searcher: &mut Searcher| {
            for walks in 1u64.. {
                if meter.nodes() >= end {
                    break;
                }
                if meter.is_spent() {
                    return false;
                }
                let Some(edge) = roots().next() else {
                    break;
                };
                let news = searcher.follow(tree, &edge);
                roots().record(edge.point(), news);
                let nodes = std::mem::take(&mut searcher.nodes);
                meter.count(nodes + u64::from(walks % WALKS_PER_NODE == 0));
            }
            true
        };
        let (first, others) = self.searchers.split_at_mut(1);
        std::thread::scope(|scope| {
            for searcher in others.iter_mut().filter(|_| nodes >= NODES_TO_SHARE) {
                scope.spawn(|| work(searcher));
            }
            work(&mut first[0])
        })
    }

    /// The prover's turn, after a search of so many `nodes`. It works on the side that stands better.
    fn prove(&mut self, nodes: u64) {
        let lead = &self.roots.moves[0];
        if lead.proved.is_none() && lead.score() > 0 {
            let ants = ants_for(lead.score(), nodes);
            let task = (self.position, self.position.turn(), Some(lead.point()));
            let finding = self.prover.seek(task, By::Any, ants, self.meter);
            self.note(None, finding);
        }
        // A refuted move gives way to the next, which then needs a look too.
        let mut seen = Vec::new();
        while let Some(root) = (self.roots.best().iter())
            .find(|root| root.proved.is_none() && !seen.contains(&root.point()))
        {
            let (point, score) = (root.point(), root.score());
            let is_hopeless = self.request.only_to_play && score <= -Line::DECISIVE;
            if self.meter.is_spent() || is_hopeless {
                return;
            }
            seen.push(point);
            let mut after = self.position.clone();
            let winner = match score > 0 && self.roots.best().len() > 1 || score >= Line::DECISIVE {
                true => after.turn(),
                false => after.turn().opponent(),
            };
            let lead = if winner == after.turn() {
                score
            } else {
                -score
            };
            let ants = ants_for(lead, nodes / self.roots.best().len() as u64);
            if ants >= FEWEST_ANTS && after.play(point).is_ok() {
                let finding = self
                    .prover
                    .seek((&after, winner, None), By::Any, ants, self.meter);
                self.note(Some(point), finding);
            }
        }
    }

    /// Takes in a finding about the position, or about the one `after` a move.
    fn note(&mut self, after: Option<Point>, finding: Finding) {
        let (certificate, is_checked) = match finding {
            Finding::Checked(certificate) => (certificate, true),
            Finding::Unchecked(certificate) => (certificate, false),
            Finding::Nothing => return,
        };
        let moves: Vec<Point> = after.into_iter().chain(certificate.main_line()).collect();
        let Some(root) = moves.first().and_then(|&first| self.roots.find(first)) else {
            return;
        };
        let verdict = match certificate.winner() == self.position.turn() {
            true => Verdict::Win,
            false => Verdict::Loss,
        };
        let plies = plies_of_proof(certificate.nodes().len() as u32);
        root.settle(verdict, plies + moves.len() as i16);
        if is_checked {
            let line = Line::proved(root.point(), verdict, Source::Search);
            root.proved = Some(Line { moves, ..line });
            if verdict == Verdict::Win {
                self.win.get_or_insert(certificate);
            }
        }
        self.roots.sort();
    }

    fn analysis(&mut self) -> Analysis {
        let line = |root: &Root| {
            let estimate = Line::estimate(root.point(), root.score());
            match &root.proved {
                Some(line) => line.clone(),
                None if root.is_settled() && root.edge.visits == 0 => estimate,
                None => Line {
                    moves: self.searchers[0].expected_play(self.tree, root.point()),
                    ..estimate
                },
            }
        };
        let mut lines: Vec<Line> = self.roots.best().iter().map(line).collect();
        lines.sort_by_key(|line| -line.score);
        Analysis {
            lines,
            depth: self.rounds,
            nodes: self.meter.nodes(),
            time: self.meter.elapsed(),
        }
    }
}

/// The prover's ants for a side that leads by so much, beside a search of `nodes`.
fn ants_for(lead: i32, nodes: u64) -> u64 {
    match lead {
        Line::DECISIVE.. => nodes.max(ANTS_TO_CONFIRM),
        500.. => nodes,
        300.. => nodes / 2,
        100.. => nodes / 7,
        -100.. => nodes / 20,
        _ => 0,
    }
}
