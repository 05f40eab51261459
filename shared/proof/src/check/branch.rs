//! A turn of the loser at which the winner threatens no five: the pass, the replies, the spare fours.

use five_game::{Legality, Point, Rule};

use super::SpareFours;
use super::levels::Levels;
use super::plane::{Plane, Row};
use super::spares::{Pair, Spares, clear_of};
use super::walk::{Halt, Walk, Walker, after, halt, reject};
use crate::Link;
use crate::mirrors::{MAX_SYMMETRIC_STONES, earliest_image};

impl<R: Row, const N: usize> Walker<'_, R, N> {
    /// The position has just been surveyed.
    pub(super) fn branch(&mut self, at: Link) -> Walk<Levels<R, N>> {
        let spares = self.grid.spares();
        // A loser who needs exactly five may have spoilt a four of his own.
        let may_be_spoilt = self
            .grid
            .game
            .rule
            .needs_exact_five(self.grid.winner.opponent())
            && !spares.pairs.is_empty();
        let is_as_above = self.grid.windows.upset().is_empty()
            && (spares.cells & !self.grid.empty_cells()).is_empty()
            && !may_be_spoilt;
        if is_as_above || self.team.spare_fours == SpareFours::Played || self.may_omit_mirrors() {
            let pairs = spares.pairs.clone();
            return self.walk_branches(at, &pairs);
        }
        let fours = self.grid.windows.level_one() & self.grid.empty_cells();
        let pairs = self.grid.pairs_among(fours);
        let above = self.grid.set_spares(Spares::new(pairs.clone()));
        self.grid.survey();
        // A pair whose exchange gives the loser a new four would only widen the zone.
        let quiet = self.grid.spares().resting(self.grid.windows.upset());
        if quiet != self.grid.spares().cells {
            let quiet = pairs.iter().filter(|pair| quiet.contains(pair[0]));
            self.grid.set_spares(Spares::new(quiet.copied().collect()));
            self.grid.survey();
        }
        let zone = self.walk_branches(at, &pairs);
        self.grid.set_spares(above);
        zone
    }

    fn may_omit_mirrors(&self) -> bool {
        self.grid.is_bounded() && self.grid.stone_count <= MAX_SYMMETRIC_STONES
    }

    /// Walks the pass, and then every reply that it does not answer.
    fn walk_branches(&mut self, at: Link, pairs: &[Pair]) -> Walk<Levels<R, N>> {
        let pass = self.pass(at)?;
        let mut zone = pass.lowered();
        let mut listed = Plane::EMPTY;
        for &(reply, _) in &self.node(at).replies {
            let cell = at.map.apply(reply);
            if self.grid.has_room(cell) {
                listed.insert(cell);
            } else if !self.grid.is_bounded() {
                return halt(Halt::OutOfRoom);
            }
        }
        let replies = (pass.level_one() | listed) & self.grid.empty_cells();
        if self.may_omit_mirrors() {
            self.walk_replies_by_symmetry(replies, at, &mut zone)?;
        } else if pairs.is_empty() {
            self.walk_replies(replies, at, &mut zone)?;
        } else {
            let exchanges = clear_of(pairs, listed);
            self.walk_replies(replies & !exchanges, at, &mut zone)?;
            zone.planes[0] |=
                (self.grid.spares().cells & !exchanges) | self.grid.conditions_of_spares();
            self.walk_exchanges(exchanges, pairs, at, &mut zone)?;
        }
        Ok(zone)
    }

    /// Plays out those of the unlisted spare fours on `cells` that may matter.
    fn walk_exchanges(
        &mut self,
        cells: Plane<R, N>,
        pairs: &[Pair],
        at: Link,
        zone: &mut Levels<R, N>,
    ) -> Walk {
        let mut left = cells;
        // Cells on which a second exchange is not known to be harmless.
        let mut entangled = Plane::EMPTY;
        loop {
            let due = left & !self.grid.spares().resting(zone.upset());
            let Some(&pair) = pairs.iter().find(|pair| due.contains(pair[0])) else {
                break;
            };
            let both = Plane::from_iter(pair);
            for four in pair {
                let mut below = Levels::TOP;
                self.can_wait = false;
                self.loser_plays(four, at, true, &mut below)?;
                entangled |= below.upset() & !both;
                if self.grid.legality(self.grid.winner.opponent(), four) == Legality::Forbidden {
                    // Further up it may have been legal.
                    entangled |= both;
                }
                zone.join(&below);
            }
            left = left & !both;
        }
        zone.tolerate(clear_of(pairs, entangled) & cells & !left);
        Ok(())
    }

    /// The zone within which a reply may fare otherwise than the pass.
    fn pass(&mut self, at: Link) -> Walk<Levels<R, N>> {
        // Starting from the windows keeps extra stones from making a four, which would be blocked.
        let mut zone = self.grid.windows;
        let (node, rule) = (self.node(at), self.grid.game.rule);
        if node.other.is_none()
            && !node.replies.is_empty()
            && rule == Rule::Freestyle
            && self.grid.is_bounded()
        {
            if self.grid.empty_cells().is_empty() {
                return reject("the board is full", &[]);
            }
            zone.mark_all();
            return Ok(zone);
        }
        self.can_wait = false;
        self.winner_moves(self.other(at), &mut zone)
            .map_err(after(None))?;
        if self.grid.is_bounded() || zone.level(Point::new(0, 0)) > 1 {
            Ok(zone)
        } else {
            reject(
                "from here the loser has four moves to spare, enough for a straight four far away",
                &[],
            )
        }
    }

    /// Threads share work here: each first takes the replies that no other is on, then helps with the rest.
    fn walk_replies(&mut self, replies: Plane<R, N>, at: Link, zone: &mut Levels<R, N>) -> Walk {
        let mut put_off = Vec::new();
        for reply in replies.cells() {
            self.can_wait = true;
            match self.loser_plays(reply, at, true, zone) {
                Err(halt) if matches!(*halt, Halt::Busy) => put_off.push(reply),
                walk => walk?,
            }
        }
        put_off.into_iter().try_for_each(|reply| {
            self.can_wait = false;
            self.loser_plays(reply, at, true, zone)
        })
    }

    /// Leaves out the unlisted replies that mirror an earlier cell, and the listed ones whose links
    /// are mirror images of links that are known to win.
    #[cold]
    fn walk_replies_by_symmetry(
        &mut self,
        replies: Plane<R, N>,
        at: Link,
        zone: &mut Levels<R, N>,
    ) -> Walk {
        let position = self.grid.position();
        let symmetries = position.symmetries();
        let is_omitted = |&reply: &Point| {
            self.listed(at, reply).is_none() && earliest_image(&symmetries, reply).0 < reply
        };
        let is_copy = |&reply: &Point| {
            let Some(link) = self.listed(at, reply) else {
                return false;
            };
            symmetries.iter().any(|&symmetry| {
                let image = symmetry.apply(reply);
                let known = match replies.contains(image) {
                    true => self.listed(at, image).filter(|_| image < reply),
                    false => self.other(at),
                };
                known == Some(link.under(symmetry))
            })
        };
        let omitted: Plane<R, N> = replies.cells().filter(is_omitted).collect();
        let copies: Plane<R, N> = replies.cells().filter(is_copy).collect();
        self.walk_replies(replies & !omitted & !copies, at, zone)?;
        if zone.omits_mirrors {
            // The cells left out further down are the right ones in one orientation only.
            self.walk_replies(copies, at, zone)?;
        } else if !copies.is_empty() {
            zone.join_images(&symmetries, self.grid.empty_cells());
        }
        if !omitted.is_empty() {
            // A stone anywhere might break the symmetry.
            zone.mark_all();
            zone.omits_mirrors = true;
        }
        if zone.omits_mirrors {
            self.team
                .note_omission(position, at, replies.cells().collect());
        }
        Ok(())
    }
}
