//! When the proofs after the loser's replies prove his position lost. With [`Zone::with_winner_move`]
//! this is all that a coordinator's verdicts rest on beside the checker.

use std::collections::BTreeMap;

use five_game::{Color, Point, Position, Rule};

use crate::{Certificate, CheckOptions, Node, Zone, check};

/// What the proof of a position with the loser to move needs.
#[doc(hidden)]
pub struct Demand<'a> {
    position: &'a Position,
    /// The zone of what beats the other replies: the pass's proof, or the five that the winner
    /// threatens. `None` if there are no other replies.
    cover: Option<Zone>,
    replies: Vec<Point>,
}

impl Demand<'_> {
    /// `pass` is the zone of the proved pass, which a position with a five to block does without.
    /// `None` if no set of replies will do.
    pub fn of(position: &Position, pass: Option<Zone>) -> Option<Demand<'_>> {
        let (loser, game) = (position.turn(), position.game());
        if position.outcome().is_some() || !position.five_points(loser).is_empty() {
            return None;
        }
        // Of two fives the first in row order, which is also the one in the checker's zone.
        let (cover, replies) = match (position.five_points(loser.opponent()).first(), pass) {
            (Some(&five), None) => {
                let may_block = loser == Color::White || !position.is_forbidden(five);
                let cover = zone_of_five(position, five)?;
                (Some(cover), Vec::from_iter(may_block.then_some(five)))
            }
            (None, Some(zone)) => {
                let replies = zone.open_replies(position)?;
                (Some(zone), replies)
            }
            (None, None) if game.rule == Rule::Freestyle => {
                let cells = game.board.cells()?;
                (
                    None,
                    cells.filter(|&cell| position.at(cell).is_none()).collect(),
                )
            }
            _ => return None,
        };
        Some(Demand {
            position,
            cover,
            replies,
        })
    }

    /// Those that need proofs of their own.
    pub fn replies(&self) -> &[Point] {
        &self.replies
    }

    /// The position's zone, given those of the proved replies. `None` if one that is needed is missing.
    pub fn met_by(&self, proved: &BTreeMap<Point, Zone>) -> Option<Zone> {
        let is_met = self.replies.iter().all(|cell| proved.contains_key(cell));
        let covered = |cover| Zone::of_loser_node(self.position, cover, proved.values());
        is_met.then(|| self.cover.as_ref().map_or_else(Zone::everywhere, covered))
    }
}

/// The checker's zone for the position in which the loser has passed and the winner makes five.
fn zone_of_five(position: &Position, five: Point) -> Option<Zone> {
    let mut position = position.clone();
    position.pass();
    let nodes = vec![Node {
        play: Some(five),
        ..Node::default()
    }];
    let winner = position.turn();
    let certificate = Certificate::new(position, winner, nodes).ok()?;
    Some(check(&certificate, &CheckOptions::default()).ok()?.zone)
}
