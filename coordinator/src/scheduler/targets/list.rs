//! The targets, and whose turn it is.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use five_game::{Color, Colors, Point, Position};
use five_migrations::schema::{self, Aim, LEDGER, TARGET, Terms};

use super::far_frame;
use crate::error::Error;
use crate::estimates::Colony;
use crate::graph::NodeId;
use crate::scheduler::history::History;
use crate::scheduler::models::Model;
use crate::storage::{Changes, Stored};

/// From 1, in the order in which targets were added.
pub type TargetId = u32;

const FIRST_PART: TargetId = 1 << 31;
const MAX_SAMPLES: usize = 48;
/// A target that has had no work for long, or is new, catches up by at most so many CPU seconds.
const MAX_ARREARS: f64 = 60.0;

pub struct Target {
    pub id: TargetId,
    /// In the operator's frame, which all jobs below it use too.
    pub position: Position,
    /// The move list that the operator gave, if any.
    pub moves: Option<String>,
    /// The nodes that seek a win for Black and for White.
    pub goals: [NodeId; 2],
    pub terms: Terms,
    /// That of the jobs that were reported, by the coordinator's clock.
    pub cpu_time: Duration,
    pub proofs: u64,
    /// Of its CPU seconds and its proofs.
    pub history: History,

    // The store keeps none of what follows.
    /// A certificate for the position that its jobs follow as far as it holds.
    pub model: Option<Arc<Model>>,
    /// For one reply of a far frame: the whole target, whose terms count, and the moves from there.
    pub part_of: Option<(TargetId, Vec<Point>)>,
    pub frame: far_frame::Progress,
    pub cannot_win: Colors,
    /// By colour, the time for the claim that he cannot win, relative to the wins'. 0 if it is not sought.
    pub claim_shares: [f32; 2],
    /// The seconds that are due to these claims.
    pub claim_credit: f64,
    /// Its CPU seconds over its share, with its running jobs' budgets. The least comes next.
    turn: f64,
}

pub struct Targets {
    /// With the removed ones, which get their ids and their past back if they are added again.
    all: BTreeMap<TargetId, Target>,
    by_goal: HashMap<NodeId, TargetId>,
    pub(super) unsaved: BTreeSet<TargetId>,
    next_part: TargetId,
    /// The turn at which the latest job began.
    clock: f64,
    /// The only target to work on, if there is such.
    pub focus: Option<TargetId>,
}

impl Target {
    fn new(id: TargetId, position: Position, moves: Option<String>, goals: [NodeId; 2]) -> Target {
        Target {
            id,
            position,
            moves,
            goals,
            terms: Terms::default(),
            cpu_time: Duration::ZERO,
            proofs: 0,
            history: History::default(),
            model: None,
            part_of: None,
            frame: far_frame::Progress::default(),
            cannot_win: Colors::NONE,
            claim_shares: [0.0; 2],
            claim_credit: 0.0,
            turn: 0.0,
        }
    }

    pub fn sought_claims(&self) -> Colors {
        Colors::BOTH.filter(|&color| self.claim_shares[color as usize] > 0.0)
    }

    /// The only side whose win the operator wants sought.
    pub fn seek(&self) -> Option<Color> {
        match self.terms.aim {
            Aim::BlackWin => Some(Color::Black),
            Aim::WhiteWin => Some(Color::White),
            Aim::EitherWin | Aim::FarFrame => None,
        }
    }

    /// The side that is left once the other is refuted, or else the operator's.
    pub fn only_winner(&self) -> Option<Color> {
        let refuted = self.cannot_win.iter().next();
        refuted.map(Color::opponent).or(self.seek())
    }

    /// Its goals, with the other's in place of one that is not sought.
    pub fn open_goals(&self) -> [NodeId; 2] {
        match self.only_winner() {
            Some(color) => [self.goals[color as usize]; 2],
            None => self.goals,
        }
    }

    /// Of those, the one that looks cheaper to prove, and the other.
    pub fn goals_by_cost(&self, colony: &Colony) -> [NodeId; 2] {
        let mut goals = self.open_goals();
        goals.sort_by(|&a, &b| colony[a].remaining.total_cmp(&colony[b].remaining));
        goals
    }

    /// Whether it is proved reply by reply, and gets no jobs of its own.
    pub fn has_far_frame(&self) -> bool {
        self.terms.aim == Aim::FarFrame || far_frame::is_needed(&self.position)
    }

    /// `steps` from here, as steps from the whole target.
    pub fn steps_from_whole(&self, steps: &[Option<Point>]) -> Vec<Option<Point>> {
        let lead_in = (self.part_of.iter()).flat_map(|(_, moves)| moves.iter().copied());
        lead_in.map(Some).chain(steps.iter().copied()).collect()
    }

    /// `None` if it has no budget.
    pub fn time_left(&self) -> Option<Duration> {
        let budget = Duration::from_millis(self.terms.budget_millis?);
        Some(budget.saturating_sub(self.cpu_time))
    }
}

impl Targets {
    pub fn new(
        records: Vec<(u32, schema::Target)>,
        ledgers: Vec<(u32, schema::Ledger)>,
    ) -> Result<Targets, Error> {
        let mut all = BTreeMap::new();
        for (index, (position, moves, goals)) in records {
            let position = Position::from_record(position)?;
            all.insert(index + 1, Target::new(index + 1, position, moves, goals));
        }
        for (index, ledger) in ledgers {
            let target = all.get_mut(&(index + 1));
            let target = target.ok_or_else(|| Error::damaged("a target is missing"))?;
            target.cpu_time = Duration::from_millis(ledger.cpu_millis);
            (target.terms, target.proofs) = (ledger.terms, ledger.proofs);
            target.history.samples = ledger.history;
        }
        let goals = |target: &Target| target.goals.map(|goal| (goal, target.id));
        Ok(Targets {
            by_goal: all.values().flat_map(goals).collect(),
            all,
            unsaved: BTreeSet::new(),
            next_part: FIRST_PART,
            clock: 0.0,
            focus: None,
        })
    }

    pub fn save(&mut self, changes: &mut Changes) {
        for id in std::mem::take(&mut self.unsaved) {
            let target = &self.all[&id];
            let record = (target.position.to_record(), &target.moves, target.goals);
            let ledger = schema::Ledger {
                terms: target.terms.clone(),
                cpu_millis: target.cpu_time.as_millis() as u64,
                proofs: target.proofs,
                history: target.history.samples.clone(),
            };
            changes.put(TARGET, id - 1, &record);
            changes.put(LEDGER, id - 1, &ledger);
        }
    }

    /// Those that the operator has ever added, the oldest first.
    pub fn added(&self) -> impl DoubleEndedIterator<Item = &Target> {
        self.all.range(..FIRST_PART).map(|(_, target)| target)
    }

    /// Those of them that he has not removed.
    pub fn listed(&self) -> impl DoubleEndedIterator<Item = &Target> {
        self.added().filter(|target| !target.terms.is_removed)
    }

    /// The listed ones, and their parts.
    pub fn with_parts(&self) -> impl Iterator<Item = &Target> {
        (self.all.values()).filter(|target| !self.whole(target).terms.is_removed)
    }

    pub fn get(&self, id: TargetId) -> Option<&Target> {
        self.all.get(&id)
    }

    /// For what is not stored.
    pub fn get_mut(&mut self, id: TargetId) -> Option<&mut Target> {
        self.all.get_mut(&id)
    }

    /// The added target that has this node among its goals.
    pub fn with_goal(&self, goal: NodeId) -> Option<&Target> {
        self.get(*self.by_goal.get(&goal)?)
    }

    /// The goals whose work ends with the proof of this node.
    pub fn goals_beside(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let part = self.parts().find(|part| part.goals.contains(&id));
        let whole = (self.with_goal(id)).filter(|target| target.terms.aim != Aim::FarFrame);
        whole.or(part).into_iter().flat_map(|target| target.goals)
    }

    pub fn all(&self) -> impl Iterator<Item = &Target> {
        self.all.values()
    }

    pub fn parts(&self) -> impl Iterator<Item = &Target> {
        self.all.range(FIRST_PART..).map(|(_, part)| part)
    }

    /// `is_over` gets a part's whole target and its position. Tells whether any was dropped.
    pub(super) fn drop_parts(&mut self, is_over: impl Fn(TargetId, &Position) -> bool) -> bool {
        let over = self
            .parts()
            .filter(|part| is_over(self.whole(part).id, &part.position));
        let ids: Vec<TargetId> = over.map(|part| part.id).collect();
        ids.iter().for_each(|id| drop(self.all.remove(id)));
        !ids.is_empty()
    }

    /// The target itself, or the one that it is a part of.
    pub fn whole<'a>(&'a self, target: &'a Target) -> &'a Target {
        (target.part_of.as_ref()).map_or(target, |(whole, _)| &self.all[whole])
    }

    pub fn is_in_focus(&self, target: &Target) -> bool {
        self.focus.is_none_or(|id| id == self.whole(target).id)
    }

    /// Lower for a target that is due sooner, as in start-time fair queueing.
    pub fn turn(&self, target: &Target) -> f64 {
        self.whole(target).turn.max(self.clock - MAX_ARREARS)
    }

    /// For a job of a whole target that has been leased. One that was not `in_turn` keeps no other waiting.
    pub fn charge(&mut self, id: TargetId, budget: Duration, in_turn: bool) {
        if let Some(whole) = self.all.get_mut(&id) {
            let turn = whole.turn.max(self.clock - MAX_ARREARS);
            whole.turn = turn + budget.as_secs_f64() / f64::from(whole.terms.share);
            if in_turn {
                self.clock = self.clock.max(turn);
            }
        }
    }

    pub fn is_in_turn(&self, target: &Target) -> bool {
        self.turn(target) <= self.clock
    }

    pub fn charge_refutation(&mut self, id: TargetId, budget: Duration) {
        self.charge(id, budget, false);
        if let Some(whole) = self.all.get_mut(&id) {
            whole.claim_credit = (whole.claim_credit - budget.as_secs_f64()).max(-MAX_ARREARS);
        }
    }

    /// For a job that was reported after it had `used` so much of its budget.
    pub fn book(&mut self, id: TargetId, budget: Duration, used: Duration, is_refutation: bool) {
        self.change_ledger(id, |whole| {
            let earned = match is_refutation {
                true => budget - used,
                false => used.mul_f32(whole.claim_shares.iter().sum()),
            };
            whole.claim_credit = MAX_ARREARS.min(whole.claim_credit + earned.as_secs_f64());
            whole.turn -= (budget - used).as_secs_f64() / f64::from(whole.terms.share);
            whole.cpu_time += used;
        });
    }

    pub fn book_proof(&mut self, id: TargetId) {
        self.change_ledger(id, |whole| whole.proofs += 1);
    }

    fn change_ledger(&mut self, id: TargetId, change: impl FnOnce(&mut Target)) {
        if let Some(whole) = self.all.get_mut(&id) {
            change(whole);
            (whole.history).note((whole.cpu_time.as_secs(), whole.proofs), MAX_SAMPLES);
            self.unsaved.insert(id);
        }
    }

    pub(super) fn add(
        &mut self,
        position: Position,
        moves: Option<String>,
        goals: [NodeId; 2],
    ) -> TargetId {
        let id = self.added().next_back().map_or(1, |last| last.id + 1);
        self.all.insert(id, Target::new(id, position, moves, goals));
        self.by_goal.extend(goals.map(|goal| (goal, id)));
        self.unsaved.insert(id);
        id
    }

    /// Parts are not stored: the search for a far frame makes them anew, and finds their work in the graph.
    pub(super) fn add_part(&mut self, position: Position, goals: [NodeId; 2]) -> &mut Target {
        let id = self.next_part;
        self.next_part += 1;
        (self.all.entry(id)).or_insert(Target::new(id, position, None, goals))
    }
}
