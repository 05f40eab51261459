//! Where the coordinator's own evaluator has a say in the moves: it keeps a worker from hiding the good
//! ones, and lists them above a ban or a pause, where no worker may search.

use std::time::{Duration, Instant};

use five_game::Point;
use five_protocol::Task;

use super::state::Scheduler;
use crate::estimates::{Colony, MIN_SHARE, UNSEEN_ESTIMATE};
use crate::graph::NodeId;

/// One takes under a millisecond.
const PERIOD: Duration = Duration::from_millis(25);
/// Below this, little has been lost on a list.
const MIN_ANTS: u64 = 1000;
/// Moves with this prior are added if they are missing.
const NEEDED_PRIOR: f32 = 0.1;
/// A search knows more than the evaluator, so its prior may be this far below and above ours, and
/// may always reach `FREE_PRIOR`.
const LEEWAY: (f32, f32) = (0.5, 8.0);
const FREE_PRIOR: f32 = 0.02;
/// In a list that is the evaluator's alone.
const LISTED_MOVES: usize = 32;
const MAX_LISTED_ESTIMATE: f32 = 1e8;

/// A request for the evaluator.
pub struct Vetting {
    pub task: Task,
    /// Whether it wants all moves, even where one is seen to win.
    pub is_listing: bool,
}

impl Scheduler {
    /// Picks the first list on a job's way that needs it, if it is time for one.
    pub(super) fn pick_for_vetting(&mut self, way: &[NodeId], now: Instant) {
        if self.settings.trusts_hints || self.last_vetting.is_some_and(|last| now < last + PERIOD) {
            return;
        }
        let is_due = |&&id: &&NodeId| {
            let estimate = &self.colony[id];
            self.colony.node(id).is_winners_turn()
                && !estimate.is_vetted
                && estimate.ants >= MIN_ANTS
        };
        if let Some(&id) = way.iter().find(is_due) {
            self.last_vetting = Some(now);
            self.unvetted.insert(id);
        }
    }

    pub fn wants_vetting(&self) -> bool {
        !self.unvetted.is_empty()
    }

    pub fn take_vetting(&mut self) -> Option<Vetting> {
        let id = self.unvetted.pop_first()?;
        Some(Vetting {
            task: self.colony.node(id).to_task(),
            is_listing: self.colony.is_above_closure(id),
        })
    }

    /// `priors` are the evaluator's, the highest first.
    pub fn end_vetting(&mut self, vetting: &Vetting, priors: &[(Point, f32)], now: Instant) {
        let found = self.colony.graph().find(&vetting.task);
        let Some((id, _)) = found.filter(|&(id, _)| !self.colony.is_proved(id)) else {
            return;
        };
        let colony = &mut self.colony;
        if vetting.is_listing {
            list(colony, id, priors);
        }
        // An order may have come meanwhile.
        colony[id].is_vetted = vetting.is_listing || !colony.is_above_closure(id);
        if !priors.is_empty() {
            hold_to(colony, id, priors);
        }
        colony.mark_changed(id);
        self.settle(now);
    }
}

fn list(colony: &mut Colony, id: NodeId, priors: &[(Point, f32)]) {
    let ways = (colony.marks(id)).map_or(Vec::new(), |marks| marks.ways_to_closures.clone());
    let best = priors.iter().take(LISTED_MOVES).map(|&(cell, _)| cell);
    // As if a search had found each as costly as the whole.
    let estimate = colony[id].estimate.min(MAX_LISTED_ESTIMATE);
    for cell in best.chain(ways) {
        colony.link(id, Some(cell), estimate);
    }
    if !colony.node(id).is_winners_turn() {
        colony.link(id, None, estimate);
    }
    colony[id].is_listed = true;
}

fn hold_to(colony: &mut Colony, id: NodeId, priors: &[(Point, f32)]) {
    for &(cell, _) in priors.iter().filter(|(_, prior)| *prior >= NEEDED_PRIOR) {
        colony.link(id, Some(cell), UNSEEN_ESTIMATE);
    }
    colony.set_shares(id, |step, share| {
        let Some(step) = step else { return share };
        let own = priors.iter().find(|(cell, _)| *cell == step);
        let own = own.map_or(0.0, |&(_, prior)| prior);
        let (least, most) = (own * LEEWAY.0, own * LEEWAY.1);
        share.clamp(least.max(MIN_SHARE), most.max(FREE_PRIOR))
    });
}
