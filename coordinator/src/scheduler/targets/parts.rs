//! A reply of a far frame that needs a search becomes a *part* of its target, and is worked on like any other.

use std::collections::BTreeMap;

use five_game::Position;

use super::far_frame::{Part, Progress};
use super::list::TargetId;
use super::terms::Stage;
use crate::scheduler::state::Scheduler;

impl Scheduler {
    /// Also drops the parts of all other targets.
    pub fn far_frames_to_seek(&mut self) -> BTreeMap<TargetId, Position> {
        let targets = self.targets.listed().filter(|target| {
            target.has_far_frame()
                && self.targets.is_in_focus(target)
                && !self.stage(target).is_final()
        });
        let due: BTreeMap<_, _> =
            (targets.map(|target| (target.id, target.position.clone()))).collect();
        self.drop_parts(|whole, _| !due.contains_key(&whole));
        due
    }

    pub fn far_frame_progress(&mut self, id: TargetId) -> Option<&mut Progress> {
        Some(&mut self.targets.get_mut(id)?.frame)
    }

    fn drop_parts(&mut self, is_over: impl Fn(TargetId, &Position) -> bool) {
        if self.targets.drop_parts(is_over) {
            self.mark_ways();
        }
    }

    /// Makes the part unless it is there, and drops it once the work on it is over, which it tells.
    pub fn tend_part(&mut self, whole: TargetId, part: &Part) -> bool {
        let known = (self.targets.parts())
            .find(|known| self.targets.whole(known).id == whole && known.position == part.position);
        let Some(known) = known else {
            let goals = self.goals_of(&part.position);
            let new = self.targets.add_part(part.position.clone(), goals);
            (new.part_of, new.model) = (Some((whole, part.moves.clone())), part.model.clone());
            self.mark_ways();
            return self.tend_part(whole, part);
        };
        // Among strangers one that is given up may yet come back.
        let stage = self.stage(known);
        let is_over = stage.is_final() && (stage != Stage::GivenUp || self.settings.trusts_hints);
        if is_over {
            self.drop_parts(|id, position| id == whole && *position == part.position);
        }
        is_over
    }
}
