//! A match: each opening is played twice, with the colours swapped.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;

use anyhow::Result;

use crate::referee::{self, Played};
use crate::{Entrant, Openings, Score, Terms};

pub struct Contest {
    pub entrants: [Entrant; 2],
    pub terms: Terms,
    pub openings: Openings,
    pub pairs: usize,
    /// The games that are played at once.
    pub parallel: usize,
    pub seed: u64,
}

impl Contest {
    /// Tells `finished` of each opening's two games, and of the score so far.
    pub fn run(
        &self,
        mut finished: impl FnMut(&[Played; 2], &Score) -> Result<()>,
    ) -> Result<Score> {
        self.terms.size()?;
        let (next, mut score) = (&AtomicUsize::new(0), Score::default());
        std::thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            for _ in 0..self.parallel.clamp(1, self.pairs.max(1)) {
                let sender = sender.clone();
                scope.spawn(move || {
                    let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
                    for number in numbers.take_while(|&number| number < self.pairs) {
                        let pair = self.play_pair(number);
                        let has_failed = pair.is_err();
                        if sender.send(pair).is_err() || has_failed {
                            return;
                        }
                    }
                });
            }
            drop(sender);
            for pair in results {
                let pair = pair?;
                score.add_pair(pair.each_ref().map(Played::half_points_of_first));
                finished(&pair, &score)?;
            }
            Ok(score)
        })
    }

    fn play_pair(&self, number: usize) -> Result<[Played; 2]> {
        let seed = fastrand::Rng::with_seed(self.seed).u64(..) ^ number as u64;
        let opening = self.openings.get(self.terms.game, number, seed)?;
        let play = |black| referee::play(&self.entrants, black, &opening, &self.terms, seed);
        Ok([play(0)?, play(1)?])
    }
}
