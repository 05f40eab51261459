//! The requests that are open, and the latest that have ended.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use five_game::{Game, Point, Position, format_moves};
use five_migrations::schema::{self, REQUEST};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Error;
use crate::storage::{Changes, Stored};

const MAX_ENDED: usize = 10_000;

#[derive(Clone)]
pub struct Request {
    pub game: Game,
    pub moves: Vec<Point>,
    pub position: Position,
    pub is_map: bool,
    /// Stands for an address.
    pub asker: u64,
    pub used: Duration,
    /// Once it has ended, whether it was solved.
    pub is_solved: Option<bool>,
}

/// `spent` has ended without a verdict, or with open moves. It was out of budget, or the operator ended it.
#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RequestState {
    Waiting,
    Running,
    Solved,
    Spent,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Request)]
pub struct RequestStatus {
    /// Null if the answer was known, so that no request was made.
    pub id: Option<u32>,
    rule: String,
    board: String,
    moves: String,
    map: bool,
    state: RequestState,
    /// While it waits, about its place in the queue, from 1. Each turn is one job.
    place: Option<usize>,
    cpu_seconds: f64,
    budget_seconds: f64,
}

#[derive(Default)]
pub struct Requests {
    all: BTreeMap<u32, Request>,
    /// By the position's key, and whether it is for a map.
    open: HashMap<(Vec<u8>, bool), u32>,
    /// Each asker's open ones in the order of their turns.
    queues: HashMap<u64, BTreeSet<(Duration, u32)>>,
    ended: BTreeSet<u32>,
}

impl Request {
    fn key(&self) -> (Vec<u8>, bool) {
        (self.position.key(), self.is_map)
    }

    /// For one that needs no work.
    pub fn status_if_known(&self, budget: Duration) -> RequestStatus {
        self.status(None, RequestState::Solved, None, budget)
    }

    fn status(
        &self,
        id: Option<u32>,
        state: RequestState,
        place: Option<usize>,
        budget: Duration,
    ) -> RequestStatus {
        RequestStatus {
            id,
            rule: self.game.rule.to_string(),
            board: self.game.board.to_string(),
            moves: format_moves(&self.moves),
            map: self.is_map,
            state,
            place,
            cpu_seconds: self.used.as_millis() as f64 / 1000.0,
            budget_seconds: budget.as_secs_f64(),
        }
    }
}

impl Requests {
    pub fn new(records: Vec<(u32, schema::Request)>) -> Result<Requests, Error> {
        let mut requests = Requests::default();
        for (id, record) in records {
            requests.insert(id, Request::from_record(record)?);
        }
        Ok(requests)
    }

    pub fn get(&self, id: u32) -> Option<&Request> {
        self.all.get(&id)
    }

    /// The oldest first.
    pub fn open_ids(&self) -> Vec<u32> {
        let mut ids = Vec::from_iter(self.open.values().copied());
        ids.sort_unstable();
        ids
    }

    pub fn open_count(&self) -> usize {
        self.open.len()
    }

    pub fn open_of(&self, asker: u64) -> usize {
        self.queues.get(&asker).map_or(0, BTreeSet::len)
    }

    /// An open one for the same, or for a mirror image.
    pub fn twin_of(&self, request: &Request) -> Option<u32> {
        self.open.get(&request.key()).copied()
    }

    pub fn add(&mut self, request: Request, changes: &mut Changes) -> u32 {
        let id = self.all.keys().next_back().map_or(1, |last| last + 1);
        changes.put(REQUEST, id, &request.to_record());
        self.insert(id, request);
        id
    }

    fn insert(&mut self, id: u32, request: Request) {
        if request.is_solved.is_some() {
            self.ended.insert(id);
        } else {
            self.open.insert(request.key(), id);
            (self.queues.entry(request.asker).or_default()).insert((request.used, id));
        }
        self.all.insert(id, request);
    }

    /// Changes one that is open, and tells whether there is such.
    pub fn change(
        &mut self,
        id: u32,
        change: impl FnOnce(&mut Request),
        changes: &mut Changes,
    ) -> bool {
        let Some(mut request) = self.get(id).filter(|it| it.is_solved.is_none()).cloned() else {
            return false;
        };
        self.open.remove(&request.key());
        if let Some(mut queue) = self.queues.remove(&request.asker) {
            queue.remove(&(request.used, id));
            self.queues
                .extend((!queue.is_empty()).then_some((request.asker, queue)));
        }
        change(&mut request);
        changes.put(REQUEST, id, &request.to_record());
        self.insert(id, request);
        if self.ended.len() > MAX_ENDED
            && let Some(oldest) = self.ended.pop_first()
        {
            self.all.remove(&oldest);
            changes.remove(REQUEST, oldest);
        }
        true
    }

    /// `running` are those that a worker has just now.
    pub fn status(
        &self,
        id: u32,
        running: &HashSet<u32>,
        budget: Duration,
    ) -> Option<RequestStatus> {
        let request = self.get(id)?;
        let (state, place) = match request.is_solved {
            Some(true) => (RequestState::Solved, None),
            Some(false) => (RequestState::Spent, None),
            None if running.contains(&id) => (RequestState::Running, None),
            None => (RequestState::Waiting, Some(self.place(id, request))),
        };
        Some(request.status(Some(id), state, place, budget))
    }

    /// The askers take turns, so as many of each other's come before it as of his own.
    fn place(&self, id: u32, request: &Request) -> usize {
        let own = self.queues.get(&request.asker);
        let before = own.map_or(0, |own| own.range(..(request.used, id)).count());
        let ahead = |queue: &BTreeSet<(Duration, u32)>| {
            let is_older = queue
                .iter()
                .nth(before)
                .is_some_and(|&(_, other)| other < id);
            before.min(queue.len()) + usize::from(is_older)
        };
        1 + self.queues.values().map(ahead).sum::<usize>()
    }
}

impl Stored for Request {
    type Record = schema::Request;

    fn to_record(&self) -> schema::Request {
        schema::Request {
            line: (self.game, self.moves.clone()).to_record(),
            is_map: self.is_map,
            asker: self.asker,
            cpu_millis: self.used.as_millis() as u64,
            is_solved: self.is_solved,
        }
    }

    fn from_record(record: schema::Request) -> Result<Request, Error> {
        let (game, moves): (Game, Vec<Point>) = Stored::from_record(record.line)?;
        Ok(Request {
            position: Position::from_moves(game, &moves).map_err(Error::damaged)?,
            game,
            moves,
            is_map: record.is_map,
            asker: record.asker,
            used: Duration::from_millis(record.cpu_millis),
            is_solved: record.is_solved,
        })
    }
}
