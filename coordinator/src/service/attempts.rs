//! One try at a position for a request or a campaign: a probe for each claim that is open.

use std::sync::Arc;
use std::time::{Duration, Instant};

use five_draws::Claims;
use five_game::{Colors, Position};
use five_protocol::{Defence, Task};
use tokio::sync::oneshot;

use super::coordinator::Coordinator;
use crate::error::Error;
use crate::scheduler::{Probe, Probed, Queue};
use crate::settings::SHORTEST_JOB;
use crate::tasks::goal;

/// A job that is lost or cut short is given out again, but not for ever: it may be what kills its workers.
const MAX_TRIES: usize = 8;
/// A side whose win looks so many times costlier than the other's gets this part of the budget.
const UNDERDOG_FACTOR: f32 = 8.0;
const UNDERDOG_DIVISOR: u32 = 4;

/// The ants that the mover's win and his opponent's are thought to need; 0 before the first try.
pub type Costs = [f32; 2];

/// On whose behalf probes are made.
pub trait Sponsor: Sync {
    /// What the next probe may have of `budget`, and where it waits. `None` ends the try.
    fn allow(&self, budget: Duration) -> Option<(Duration, Queue)>;

    /// Whether a win that is thought to need so many ants is worth a probe in this try.
    fn is_in_reach(&self, _cost: f32) -> bool {
        true
    }

    fn book(&self, probed: &Probed);
}

impl Coordinator {
    /// Tells whether the position is proved.
    pub(super) async fn attempt(
        self: &Arc<Self>,
        position: &Position,
        costs: &mut Costs,
        budget: Duration,
        sponsor: &impl Sponsor,
    ) -> Result<bool, Error> {
        let (before, mover, shares) = (*costs, position.turn(), Claims::shares_at(position));
        let cannot_win = || self.archive().no_wins.cannot_win(position);
        for color in (!cannot_win())
            .iter()
            .filter(|&it| shares[it as usize] > 0.0)
        {
            // A share is of both wins' time.
            let budget = budget
                .mul_f32(shares[color as usize] * 2.0)
                .min(self.settings.job_budget);
            if budget >= SHORTEST_JOB {
                (self.probe(goal(position, color), Some(Defence::Any), budget, sponsor)).await?;
            }
        }
        if cannot_win() == Colors::BOTH {
            return Ok(true);
        }
        let sides = if before[1] < before[0] {
            [1, 0]
        } else {
            [0, 1]
        };
        for side in (sides.into_iter()).filter(|&side| sponsor.is_in_reach(before[side])) {
            // A worker who calls it hopeless may be wrong, so it still gets its part.
            let budget = match before[side] > before[1 - side] * UNDERDOG_FACTOR {
                true => budget / UNDERDOG_DIVISOR,
                false => budget,
            };
            let task = goal(position, [mover, mover.opponent()][side]);
            let probed = self.probe(task, None, budget, sponsor).await?;
            if probed.is_proved {
                return Ok(true);
            }
            costs[side] = probed.remaining;
        }
        Ok(false)
    }

    pub(super) async fn probe(
        self: &Arc<Self>,
        task: Task,
        defence: Option<Defence>,
        budget: Duration,
        sponsor: &impl Sponsor,
    ) -> Result<Probed, Error> {
        let mut last = Probed::default();
        for _ in 0..MAX_TRIES {
            let Some((budget, queue)) = sponsor.allow(budget) else {
                break;
            };
            let (task, (done, probed)) = (task.clone(), oneshot::channel());
            let probe = Probe {
                task,
                defence,
                budget,
                queue,
                done,
            };
            (self
                .scheduler
                .ask(|scheduler| scheduler.add_probe(probe, Instant::now())))
            .await?;
            self.announce_change();
            if let Ok(probed) = probed.await {
                sponsor.book(&probed);
                last = probed;
            }
            if last.is_proved || last.is_whole {
                break;
            }
        }
        Ok(last)
    }
}
