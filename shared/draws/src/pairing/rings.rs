//! Runs that cross each other in a *ring* need one cell less than pairs do. Whichever cell the attacker
//! takes, the defender blocks two runs at a corner, and the others still have pairs.
//! The idea is that of Uiterwijk's "set matching" (2017). The certificate spells each ring out.

use super::{Pairer, Run};
use crate::cells::Cells;

const MAX_LENGTH: usize = 8;
const SHORT: usize = 3;
const MAX_RINGS: usize = u64::BITS as usize;

/// How the search for a ring came to a run.
#[derive(Clone, Copy, Default)]
pub struct Step {
    before: usize,
    /// The run's own, which the one before could use too.
    cell: usize,
    depth: usize,
    /// The first run on the way.
    branch: usize,
}

/// Two ways from one run meet where `run` could use the `cell` of another.
struct Meeting {
    length: usize,
    run: usize,
    cell: usize,
}

impl<const N: usize> Pairer<N> {
    /// Each as windows of two or three cells.
    pub fn rings(&self) -> impl Iterator<Item = Vec<Cells<N>>> {
        (0..self.rings.len()).map(|ring| {
            let members = self.runs.iter().filter(|run| run.ring == Some(ring));
            members.map(|run| run.taken | run.corners).collect()
        })
    }

    /// Makes a short one of the runs that have just left `stuck` without a cell.
    pub(super) fn add_ring(&mut self, stuck: usize) -> bool {
        let plain = self.runs.iter().filter(|run| run.ring.is_none());
        let loose = plain.fold(Cells::NONE, |all, run| all | run.taken);
        let (mut best, mut longest) = (None, MAX_LENGTH);
        for start in (stuck..self.runs.len()).chain(0..stuck) {
            let Run { taken, ring, .. } = self.runs[start];
            if ring.is_none()
                && (start == stuck || taken.meets(self.seen))
                && let Some(Meeting { length, .. }) = self.find_ring(start, loose, longest)
            {
                (best, longest) = (Some(start), length - 1);
                if length <= SHORT {
                    break;
                }
            }
        }
        let Some(start) = best.filter(|_| self.rings.len() < MAX_RINGS) else {
            return false;
        };
        let Meeting { run, cell, .. } =
            (self.find_ring(start, loose, longest + 1)).expect("it was just found");
        // Where the ways meet, both of a run's cells become corners.
        let last = usize::from(self.owners[cell]);
        self.rings.push((last != start).then_some(last));
        self.add_corner(run, cell);
        for mut end in [run, last] {
            while end != start {
                let Step { before, cell, .. } = self.steps[end];
                self.add_corner(before, cell);
                end = before;
            }
        }
        let taken = &mut self.runs[start].taken;
        if let Some(cell) = taken.first().filter(|_| taken.len() == 2) {
            (*taken, self.used) = (taken.without(cell), self.used.without(cell));
        }
        true
    }

    /// Of the latest ring, between a run and the cell's owner.
    fn add_corner(&mut self, run: usize, cell: usize) {
        self.fixed |= Cells::one(cell);
        for run in [run, self.owners[cell].into()] {
            let run = &mut self.runs[run];
            run.ring = Some(self.rings.len() - 1);
            (run.corners, run.taken) = (run.corners.with(cell), run.taken.without(cell));
        }
    }

    /// Goes breadth first from each run to the owners of the `loose` cells that it could use.
    fn find_ring(&mut self, start: usize, loose: Cells<N>, longest: usize) -> Option<Meeting> {
        self.steps.resize(self.runs.len(), Step::default());
        self.steps[start] = Step {
            before: start,
            cell: usize::MAX,
            depth: 0,
            branch: start,
        };
        self.queue.clear();
        self.queue.push(start);
        let (mut next, mut reached) = (0, self.runs[start].taken);
        while let Some(&run) = self
            .queue
            .get(next)
            .filter(|&&run| self.steps[run].depth < longest)
        {
            let (Step { depth, branch, .. }, Run { common, taken, .. }) =
                (self.steps[run], self.runs[run]);
            for cell in ((common & loose) - taken).iter() {
                let owner = usize::from(self.owners[cell]);
                let other = self.steps[owner];
                if !reached.has(cell) {
                    reached |= self.runs[owner].taken;
                    self.steps[owner] = Step {
                        before: run,
                        cell,
                        depth: depth + 1,
                        branch: if run == start { owner } else { branch },
                    };
                    self.queue.push(owner);
                } else if other.branch != branch
                    && other.cell != cell
                    && depth + other.depth < longest
                {
                    let length = depth + other.depth + 1;
                    return Some(Meeting { length, run, cell });
                }
            }
            next += 1;
        }
        None
    }
}
