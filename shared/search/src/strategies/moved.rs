//! Copies of plans for another place on the board.

use five_game::Map;
use foldhash::HashMap;

use crate::board::bits::Cell;
use crate::strategies::store::{Answer, Answers, Plan, Store};

/// The plan under `map`, less what falls off a board of this size or does not fit the store.
pub fn moved(store: &Store, plan: Plan, map: Map, size: usize) -> Option<Plan> {
    if map == Map::IDENTITY {
        return Some(plan);
    }
    let mut mover = Mover {
        store,
        map,
        size,
        copies: HashMap::default(),
    };
    mover.plan(plan)
}

struct Mover<'a> {
    store: &'a Store,
    map: Map,
    size: usize,
    copies: HashMap<Answers, Answers>,
}

impl Mover<'_> {
    fn cell(&self, cell: Cell) -> Option<Cell> {
        match cell {
            Cell::NONE => Some(cell),
            _ => Cell::at(self.map.apply(cell.point()), self.size),
        }
    }

    fn plan(&mut self, plan: Plan) -> Option<Plan> {
        Some(Plan {
            play: self.cell(plan.play)?,
            then: self.answers(plan.then)?,
        })
    }

    fn answers(&mut self, answers: Answers) -> Option<Answers> {
        if answers == Answers::NONE {
            return Some(answers);
        }
        if let Some(&copy) = self.copies.get(&answers) {
            return Some(copy);
        }
        let store = self.store;
        let mut list: Vec<Answer> = (store.read(answers))
            .filter_map(|old| Some(Answer::new(self.cell(old.reply())?, self.plan(old.plan())?)))
            .collect();
        let copy = store.keep(&mut list, store.size(answers))?;
        self.copies.insert(answers, copy);
        Some(copy)
    }
}
