//! What all games of one run share: the proofs at hand, and the limits of the search.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
use five_coordinator::Database;
use five_game::{Colors, Game};
use five_player::{Coordinator, FarBook, ShippedProofs, Win, look_up};
use five_proof::{AnyCertificate, Certificate, CheckOptions, DrawBook, Proved};
use five_review::{Review, Reviewer};
use five_search::{Limits, Options};

use crate::proofs::{ProofArgs, SERVER_TIME};

/// Beside the search's tables. Enough for those of the common tournament games together.
const SHIPPED_MB: usize = 640;

pub struct Session {
    options: Options,
    time: Duration,
    certificates: Vec<Certificate>,
    far_books: Vec<FarBook>,
    draws: Vec<DrawBook>,
    shipped: ShippedProofs,
    coordinator: Option<Coordinator>,
    pub database: Option<Database>,
}

impl Session {
    /// `game` is that of the only game, if there is but one. `time` is for each position.
    pub fn new(
        proofs: &ProofArgs,
        game: Option<Game>,
        options: Options,
        time: Duration,
    ) -> Result<Session> {
        let coordinator = proofs.coordinator(&five_player::Options {
            threads: options.threads,
            memory_mb: options.memory_mb,
            ..Default::default()
        })?;
        let (mut certificates, mut far_books) = (Vec::new(), Vec::new());
        let (wins, draws) = proofs.named(game, options.threads)?;
        for certificate in wins {
            match certificate {
                AnyCertificate::Far(far) => far_books.push(FarBook::new(*far)),
                other => certificates.push(other.plain()?),
            }
        }
        Ok(Session {
            shipped: ShippedProofs::new(if proofs.no_shipped_proofs {
                0
            } else {
                SHIPPED_MB
            }),
            database: proofs.data.open()?,
            options,
            time,
            certificates,
            far_books,
            draws,
            coordinator,
        })
    }

    /// `progress` is told the number of moves before each position that is searched.
    pub fn review(
        &mut self,
        mut reviewer: Reviewer,
        progress: &mut dyn FnMut(usize),
    ) -> Result<Review> {
        self.add_proofs(&mut reviewer)?;
        let (limits, stop) = (Limits::new(Some(self.time), None), AtomicBool::new(false));
        let mut keep = |proof: Proved| self.database.iter().for_each(|it| it.keep(proof, false));
        Ok(reviewer.search(self.options.clone(), limits, &stop, progress, &mut keep)?)
    }

    fn add_proofs(&mut self, reviewer: &mut Reviewer) -> Result<()> {
        let going_on = reviewer
            .positions()
            .iter()
            .take_while(|it| it.outcome().is_none());
        let places = going_on
            .enumerate()
            .map(|(index, position)| (position, reviewer.stones_of(index)));
        let stored = match &self.database {
            Some(database) => database.verdicts(places)?,
            None => places.map(|_| Default::default()).collect(),
        };
        for (index, stored) in stored.into_iter().enumerate() {
            let (position, order) = (&reviewer.positions()[index], reviewer.stones_of(index));
            let by = stored.play;
            let win = (stored.winner.map(|winner| Win { winner, by }))
                .or_else(|| {
                    (self.certificates.iter()).find_map(|proof| look_up(proof, position, &order))
                })
                .or_else(|| self.shipped.win(position, &order))
                .or_else(|| {
                    (self.far_books.iter_mut()).find_map(|far| far.look_up(position, &order))
                })
                .or_else(|| {
                    let (moves, time) = (reviewer.moves_to(index)?, self.time.max(SERVER_TIME));
                    self.coordinator
                        .as_mut()?
                        .win(position.game(), &moves, time)
                });
            if let Some(Win { winner, by }) = win {
                reviewer.learn(index, winner, by);
            } else {
                reviewer.learn_no_win(index, stored.cannot_win, stored.play);
                self.add_draws(reviewer, index);
            }
        }
        Ok(())
    }

    fn add_draws(&mut self, reviewer: &mut Reviewer, index: usize) {
        let (position, time) = (
            reviewer.positions()[index].clone(),
            self.time.max(SERVER_TIME),
        );
        for color in Colors::BOTH.iter() {
            let follow = |book: &DrawBook| book.follow(&position, color, &CheckOptions::default());
            if let Some(followed) = self.draws.iter().find_map(follow) {
                reviewer.learn_no_win(index, color.into(), followed.play());
            }
        }
        if let Some(draw) = self
            .coordinator
            .as_mut()
            .and_then(|it| it.no_win(&position, time))
        {
            reviewer.learn_no_win(index, draw.cannot_win(), draw.play());
        }
    }
}
