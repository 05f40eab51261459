//! How a target's two goals share the work.

use std::collections::HashMap;

use super::targets::Target;
use crate::estimates::Colony;
use crate::graph::NodeId;

/// The least work for the colour that looks less likely to win, relative to the other's.
const UNDERDOG_SHARE: f32 = 0.03;
/// Among strangers, costs beyond so many times the work so far, and beyond the least, count as equal.
/// Else a lie that made the winning side look costly would leave too little work to undo it.
const HORIZON: f32 = 10.0;
const MIN_HORIZON: f32 = 1e7;

/// For each favourite, the ants that it and its underdog had when it took the lead. An earlier
/// favourite would else get nothing until the new one had caught up.
#[derive(Default)]
pub struct Rivalries(HashMap<NodeId, [u64; 2]>);

impl Rivalries {
    pub fn retain(&mut self, is_kept: impl Fn(NodeId) -> bool) {
        self.0.retain(|&goal, _| is_kept(goal));
    }

    pub fn note_favourite(&mut self, colony: &Colony, target: &Target) {
        let goals @ [favourite, underdog] = target.goals_by_cost(colony);
        self.0.remove(&underdog);
        (self.0.entry(favourite)).or_insert(goals.map(|goal| colony[goal].ants));
    }

    /// The goals share the work only while their costs are close, since estimates are noisy.
    pub fn is_underdog_due(&self, colony: &Colony, target: &Target, is_trusted: bool) -> bool {
        let goals = target.goals_by_cost(colony);
        let [favourite, underdog] = goals.map(|goal| &colony[goal]);
        let horizon = match is_trusted || underdog.is_given_up() {
            true => f32::INFINITY,
            false => MIN_HORIZON.max(HORIZON * (favourite.ants as f32 + underdog.ants as f32)),
        };
        let ratio = favourite.remaining.min(horizon) / underdog.remaining.min(horizon);
        let share = UNDERDOG_SHARE.max(ratio.powi(2));
        let before = self.0.get(&goals[0]).copied().unwrap_or_default();
        underdog.traffic as f32 <= share * favourite.traffic as f32
            && (underdog.ants.saturating_sub(before[1]) as f32)
                < share * favourite.ants.saturating_sub(before[0]) as f32
    }
}
