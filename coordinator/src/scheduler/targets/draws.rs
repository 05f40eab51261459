//! The claims that a colour cannot win a target: which are sought, and what their proofs end.

use std::time::Instant;

use five_draws::Claims;
use five_game::{Color, Position};

use super::list::{Target, TargetId};
use crate::scheduler::leases::Lease;
use crate::scheduler::state::Scheduler;
use crate::tasks::goal;

impl Scheduler {
    /// Seeks all that are in reach and not proved, also those that were given up.
    pub(in crate::scheduler) fn weigh_claims(&mut self, id: TargetId) {
        if let Some(target) = self.targets.get_mut(id) {
            target.cannot_win = self.no_wins.cannot_win(&target.position);
            target.claim_shares = Claims::shares_at(&target.position);
            (target.cannot_win.iter()).for_each(|color| target.claim_shares[color as usize] = 0.0);
        }
    }

    pub fn claims_to_seek(&self) -> Vec<(TargetId, Color, Position)> {
        let targets = self.targets.listed();
        let open = targets
            .filter(|target| !target.sought_claims().is_empty() && self.gets_jobs(target.id));
        let claims = |target: &Target| {
            let (id, position) = (target.id, target.position.clone());
            (target.sought_claims().iter()).map(move |color| (id, color, position.clone()))
        };
        open.flat_map(claims).collect()
    }

    /// Until its terms change, or the coordinator starts again.
    pub fn give_up_claim(&mut self, id: TargetId, color: Color) {
        if let Some(target) = self.targets.get_mut(id) {
            target.claim_shares[color as usize] = 0.0;
        }
    }

    /// Ends the work on the wins that a position's stored claims rule out.
    pub(in crate::scheduler) fn note_no_win(&mut self, position: &Position, now: Instant) {
        let node = self.colony.graph().find(&goal(position, Color::Black));
        let id = node.and_then(|(node, _)| Some(self.targets.with_goal(node)?.id));
        let Some(target) = id.and_then(|id| self.targets.get_mut(id)) else {
            return;
        };
        target.cannot_win = self.no_wins.cannot_win(position);
        for color in target.cannot_win.iter() {
            target.claim_shares[color as usize] = 0.0;
            let goal = target.goals[color as usize];
            let is_for_it =
                |lease: &Lease| lease.ancestors.first().or(lease.ends.first()) == Some(&goal);
            self.leases.recall_if(is_for_it, now);
        }
    }

    /// Its wins' jobs earn it that. Once it has none, it takes their turns.
    pub(in crate::scheduler) fn is_refutation_due(&self, target: &Target) -> bool {
        let has_no_wins = (target.open_goals().iter()).all(|&goal| self.colony[goal].is_given_up());
        target.claim_credit >= 0.0 || has_no_wins && self.targets.is_in_turn(target)
    }
}
