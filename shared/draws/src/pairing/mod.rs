//! Disjoint pairs of cells, one inside every window.
//!
//! A run of windows on one line can share a pair from their common cells, so this is a matching of runs
//! to cells. Where it fails, a run is split in two, each with more cells to choose from. Last come rings.

mod rings;

use std::ops::Range;

use self::rings::Step;
use crate::cells::Cells;

const MAX_SPLITS: usize = 30;

#[derive(Clone, Copy)]
struct Run<const N: usize> {
    start: usize,
    end: usize,
    common: Cells<N>,
    /// Two cells, or in a ring one beside its corners.
    taken: Cells<N>,
    ring: Option<usize>,
    corners: Cells<N>,
}

/// It only keeps its buffers between calls.
pub struct Pairer<const N: usize> {
    runs: Vec<Run<N>>,
    /// For each ring, the run that does with its corners alone.
    rings: Vec<Option<usize>>,
    /// For each cell that is used, its run.
    owners: Vec<u16>,
    used: Cells<N>,
    avoided: Cells<N>,
    /// No run may take these: the rings' corners, and the cells that are spared.
    fixed: Cells<N>,
    /// The cells and the rings that the last search for a free cell has looked at.
    seen: Cells<N>,
    seen_rings: u64,
    steps: Vec<Step>,
    queue: Vec<usize>,
}

impl<const N: usize> Run<N> {
    fn new(Range { start, end }: Range<usize>, common: Cells<N>) -> Self {
        Run {
            start,
            end,
            common,
            taken: Cells::NONE,
            ring: None,
            corners: Cells::NONE,
        }
    }
}

fn common<const N: usize>(windows: &[Cells<N>]) -> Cells<N> {
    windows.iter().fold(Cells::ALL, |all, &it| all & it)
}

impl<const N: usize> Pairer<N> {
    pub fn new() -> Self {
        Pairer {
            runs: Vec::new(),
            rings: Vec::new(),
            owners: vec![0; N * 64],
            used: Cells::NONE,
            avoided: Cells::NONE,
            fixed: Cells::NONE,
            seen: Cells::NONE,
            seen_rings: 0,
            steps: Vec::new(),
            queue: Vec::new(),
        }
    }

    /// The windows of a line come in order, and each has two cells or more. Returns how many
    /// cells were lacking, up to `most`. Cells that are not `avoided` are taken first.
    pub fn pair(&mut self, windows: &[Cells<N>], avoided: Cells<N>, most: usize) -> usize {
        self.begin(avoided);
        self.list_runs(windows);
        let (mut next, mut splits, mut lack) = (0, 0, 0);
        while next < self.runs.len() {
            if self.lack(next) == 0 {
                next += 1;
            } else if !self.find_cell(next) {
                splits += 1;
                next += usize::from(splits > MAX_SPLITS || !self.split(windows, next));
            }
        }
        for run in 0..self.runs.len() {
            while self.lack(run) > 0 && (self.find_cell(run) || self.add_ring(run)) {}
            lack += self.lack(run);
            if lack >= most {
                return most;
            }
        }
        lack
    }

    /// Tells whether each window has got a pair of its own.
    pub fn pair_each(&mut self, windows: &[Cells<N>], avoided: Cells<N>) -> bool {
        self.begin(avoided);
        (self.runs).extend(windows.iter().map(|&window| Run::new(0..0, window)));
        (0..windows.len()).all(|run| self.find_cell(run) && self.find_cell(run))
    }

    fn begin(&mut self, avoided: Cells<N>) {
        self.runs.clear();
        self.rings.clear();
        (self.used, self.fixed, self.avoided) = (Cells::NONE, Cells::NONE, avoided);
    }

    /// After a call that lacked nothing, gives up as many of the avoided cells as it can.
    pub fn spare(&mut self) {
        self.fixed |= self.avoided - self.used;
        for cell in (self.avoided - self.fixed).iter() {
            let run = self.owners[cell].into();
            (self.seen, self.seen_rings) = (Cells::one(cell), 0);
            if self.augment(run) {
                self.runs[run].taken = self.runs[run].taken.without(cell);
                (self.used, self.fixed) = (self.used.without(cell), self.fixed.with(cell));
            }
        }
    }

    /// Those of that call, beside its rings.
    pub fn pairs(&self) -> impl Iterator<Item = Cells<N>> {
        let plain = self.runs.iter().filter(|run| run.ring.is_none());
        plain.map(|run| run.taken)
    }

    /// As few as can be, and those of one line cut so that none has few cells to choose from.
    fn list_runs(&mut self, windows: &[Cells<N>]) {
        for (at, &window) in windows.iter().enumerate() {
            match self.runs.last_mut() {
                Some(run) if (run.common & window).len() >= 2 => {
                    (run.end, run.common) = (at + 1, run.common & window)
                }
                _ => self.runs.push(Run::new(at..at + 1, window)),
            }
        }
        for at in (1..self.runs.len()).rev() {
            while let [left, right] = &mut self.runs[at - 1..=at]
                && let cut = left.end - 1
                && cut > left.start
                && let second = right.common & windows[cut]
                && second.len() > left.common.len().min(right.common.len())
                && let first = common(&windows[left.start..cut])
                && first.len() > left.common.len().min(right.common.len())
            {
                (*left, *right) = (
                    Run::new(left.start..cut, first),
                    Run::new(cut..right.end, second),
                );
            }
        }
    }

    fn lack(&self, run: usize) -> usize {
        let Run { taken, ring, .. } = self.runs[run];
        ring.map_or(2, |ring| usize::from(self.rings[ring] != Some(run))) - taken.len()
    }

    fn find_cell(&mut self, run: usize) -> bool {
        (self.seen, self.seen_rings) = (Cells::NONE, 0);
        self.augment(run)
    }

    /// Gets a run one more cell, or the right to do without.
    fn augment(&mut self, run: usize) -> bool {
        let Run {
            common,
            taken,
            ring,
            ..
        } = self.runs[run];
        let free = common - self.used - self.fixed;
        let mut found = (free - self.avoided).first().or(free.first());
        if found.is_none() {
            let fresh = common - taken - self.seen - self.fixed;
            self.seen |= common;
            if let Some(ring) = ring.filter(|&ring| self.seen_rings >> ring & 1 == 0) {
                self.seen_rings |= 1 << ring;
                if self.rings[ring].is_none_or(|other| other != run && self.augment(other)) {
                    self.rings[ring] = Some(run);
                    return true;
                }
            }
            found = fresh.iter().find(|&cell| {
                let owner = self.owners[cell].into();
                self.augment(owner) && {
                    self.runs[owner].taken = self.runs[owner].taken.without(cell);
                    true
                }
            });
        }
        let Some(cell) = found else { return false };
        self.used |= Cells::one(cell);
        self.runs[run].taken |= Cells::one(cell);
        self.owners[cell] = run as u16;
        true
    }

    /// Of the runs that compete for too few cells, splits the one whose halves best get out of the way.
    fn split(&mut self, windows: &[Cells<N>], stuck: usize) -> bool {
        let (mut best, mut best_score) = (None, 0);
        for (index, run) in self.runs.iter().enumerate() {
            if index != stuck && !run.taken.meets(self.seen) {
                continue;
            }
            for cut in run.start + 1..run.end {
                let halves = [&windows[run.start..cut], &windows[cut..run.end]].map(common);
                let outside = |of| halves.map(|half| (half - of).len().min(2));
                let ([a, b], [c, d]) = (outside(self.seen), outside(self.used));
                if a + b >= 3 && a + b + c + d > best_score {
                    (best, best_score) = (Some((index, cut, halves)), a + b + c + d);
                }
            }
        }
        let Some((index, cut, [first, second])) = best else {
            return false;
        };
        let run = &mut self.runs[index];
        let end = std::mem::replace(&mut run.end, cut);
        run.common = first;
        self.runs.push(Run::new(cut..end, second));
        true
    }
}
