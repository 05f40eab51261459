//! How far the work on one target has come.

use std::time::Duration;

use five_game::{Color, Colors, Map, Outcome, Point, Position};
use five_search::Forecast;

use crate::estimates::policy;
use crate::graph::NodeId;
use crate::scheduler::state::Scheduler;
use crate::scheduler::targets::{Target, far_frame};
use crate::tasks::goal;

/// How far the work on one target has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Standing {
    /// The side with a checked win.
    pub winner: Option<Color>,
    /// The colours that are proved unable to win, if neither is proved to.
    pub cannot_win: Colors,
    /// Whether such a proof is sought.
    pub seeks_draw: bool,
    /// The proofs that the target's jobs have brought.
    pub proofs: u64,
    /// The side whose win is sought: a pin's, or the one that looks cheaper to prove. `None` once the search has given up both.
    pub favourite: Option<Color>,
    /// An estimate of the ants that the favourite's proof still needs.
    pub remaining: f32,
    /// The ants spent on both sides' wins, and the time of the target's reported jobs.
    pub ants: u64,
    pub cpu_time: Duration,
    /// `None` where there is no telling.
    pub forecast: Option<Forecast>,
    /// The favourite's move with the most work, if he is to move, or the move that holds a draw.
    pub best: Option<Point>,
    /// Whether it is a target that is proved, removed or given up.
    pub is_final: bool,
    /// Whether it is a target that is proved reply by reply, in format 2.
    pub has_far_frame: bool,
    /// Once its far reply is proved: the near ones that are, and all of them.
    pub near_replies: Option<(usize, usize)>,
    /// Nodes of the whole graph, and how many of them are proved.
    pub graph_nodes: usize,
    pub proved_nodes: usize,
    /// Jobs reported since the coordinator was opened, and the moves that their searches made.
    pub jobs: u64,
    pub search_nodes: u64,
}

impl Standing {
    pub fn outcome(&self) -> Option<Outcome> {
        let draw = (self.cannot_win == Colors::BOTH).then_some(Outcome::Draw);
        self.winner.map(Outcome::Won).or(draw)
    }

    pub(crate) fn of(scheduler: &Scheduler, position: &Position) -> Standing {
        let node = scheduler.colony.graph().find(&goal(position, Color::Black));
        let target = node.and_then(|(id, _)| scheduler.targets.with_goal(id));
        Standing::at(scheduler, position, target)
    }

    pub(super) fn at(
        scheduler: &Scheduler,
        position: &Position,
        target: Option<&Target>,
    ) -> Standing {
        let (colony, totals) = (&scheduler.colony, &scheduler.totals);
        let mut standing = Standing {
            winner: None,
            cannot_win: scheduler.no_wins.cannot_win(position),
            seeks_draw: target
                .is_some_and(|it| !it.sought_claims().is_empty() && scheduler.gets_jobs(it.id)),
            proofs: target.map_or(0, |target| target.proofs),
            favourite: None,
            remaining: f32::INFINITY,
            ants: (target.iter().flat_map(|target| target.goals))
                .fold(0, |ants, goal| colony[goal].ants.saturating_add(ants)),
            cpu_time: target.map_or(Duration::ZERO, |target| target.cpu_time),
            forecast: None,
            best: None,
            is_final: target.is_some_and(|target| scheduler.stage(target).is_final()),
            has_far_frame: target.is_some_and(Target::has_far_frame),
            near_replies: target.and_then(|target| target.frame.replies),
            graph_nodes: colony.graph().open() + colony.graph().proved(),
            proved_nodes: colony.graph().proved(),
            jobs: totals.counts.jobs - totals.at_start.jobs,
            search_nodes: totals.counts.search_nodes - totals.at_start.search_nodes,
        };
        let pinned = target.and_then(|target| scheduler.pinned_goal(target.id));
        let goals = (!standing.cannot_win).iter();
        let only = target.and_then(Target::only_winner);
        let is_sought = |id: NodeId| {
            only.is_none_or(|color| color == colony.node(id).winner()) && !colony[id].is_given_up()
        };
        let hopeful = (goals.filter_map(|winner| colony.graph().find(&goal(position, winner))))
            .filter(|&(id, _)| is_sought(id) || colony.is_proved(id) || pinned == Some(id));
        let rank = |&(id, _): &(NodeId, Map)| {
            (
                !colony.is_proved(id),
                pinned != Some(id),
                colony[id].remaining as u64,
            )
        };
        if let Some((id, map)) = hopeful.min_by_key(rank) {
            let (goal, leading) = (colony.node(id), || policy::leading_move(colony, id)?.step);
            let play = goal.proof().map_or_else(leading, |proof| proof.play);
            standing.best =
                (play.filter(|_| goal.is_winners_turn())).map(|play| map.inverse().apply(play));
            (standing.favourite, standing.remaining) = (Some(goal.winner()), colony[id].remaining);
            standing.winner = standing.favourite.filter(|_| colony.is_proved(id));
        }
        let is_proved = |&winner: &Color| colony.graph().has_proof_of(&goal(position, winner));
        if standing.winner.is_none()
            && target.is_none()
            && let Some(winner) = [Color::Black, Color::White].into_iter().find(is_proved)
        {
            (standing.winner, standing.favourite) = (Some(winner), Some(winner));
            (standing.best, standing.remaining) = (None, 0.0);
        }
        if standing.winner.is_some() {
            return standing;
        }
        if let Some((winner, best)) = scheduler.far_proofs.verdict(position) {
            (standing.winner, standing.favourite) = (Some(winner), Some(winner));
            (standing.best, standing.remaining) = (best, 0.0);
        } else if standing.cannot_win == Colors::BOTH {
            (standing.best, standing.remaining) = (scheduler.no_wins.hold(position), 0.0);
        } else if standing.has_far_frame {
            standing.favourite = (!standing.is_final).then(|| far_frame::winner(position));
            (standing.best, standing.remaining) = (None, f32::INFINITY);
        } else if standing.cpu_time > Duration::ZERO && !standing.seeks_draw {
            standing.forecast = Forecast::new(standing.cpu_time, standing.ants, standing.remaining);
        }
        standing
    }
}
