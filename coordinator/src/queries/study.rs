//! All that the explorer shows of a position: its verdicts, the line, the zone and the ants' weights.

use std::collections::{BTreeMap, BTreeSet};

use five_game::{Color, Game, Map, Point, Position};
use five_proof::Cursor;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Allowance, Answer, Verdict};
use crate::graph::{Edge, Graph, NodeId};
use crate::names::cell_names;
use crate::schedule::policy;
use crate::state::{State, goal};
use crate::{Coordinator, Error};

/// In the asker's frame.
pub struct Study {
    pub answer: Answer,
    pub line: Vec<Point>,
    pub zone: Option<Vec<Point>>,
    pub colony: Option<Colony>,
    pub steered: Steered,
}

/// Where the ants go from an open position.
#[derive(Serialize, ToSchema)]
pub struct Colony {
    /// The side whose win has had the most work here.
    winner: String,
    ants_spent: u64,
    moves: Vec<Weight>,
}

#[derive(Clone, Serialize, ToSchema)]
struct Weight {
    r#move: String,
    /// From 0 to 1, and the same for mirrored moves: the chance that an ant draws this move of the
    /// winner, or this reply's share of the estimated work.
    weight: f64,
    ants_spent: u64,
    is_working: bool,
}

/// The orders in force at a position.
#[derive(Default, Serialize, ToSchema)]
pub struct Steered {
    pins: Vec<String>,
    bans: Vec<String>,
    /// The moves of libraries.
    hints: Vec<String>,
    is_raised: bool,
    is_paused: bool,
    is_target: bool,
}

impl Coordinator {
    pub(crate) fn study(&self, game: Game, moves: &[Point]) -> Result<Study, Error> {
        let mut survey = self.survey(game, moves)?;
        let mut answer = std::mem::take(&mut survey.answer);
        let position = &survey.position;
        let proved = self.in_strategy(&survey, Allowance::LOOK_UP, |winner, cursor, map| {
            answer.add_strategy(position, winner, &cursor, map);
            let line = mapped(cursor.main_line(), map.inverse());
            (
                line,
                zone_in(cursor).map(|zone| mapped(zone, map.inverse())),
            )
        })?;
        answer.list_winning_move();
        let (colony, open_zone, steered) = self.with_state(|state| {
            let busiest = busiest(&state.graph, position).filter(|_| proved.is_none());
            let zone = |(id, map): (NodeId, Map)| {
                Some(mapped(state.graph.open_replies(id)?, map.inverse()))
            };
            let colony = busiest.map(|(id, map)| Colony::of(&state.graph, id, map.inverse()));
            let found = (colony, busiest.and_then(zone), Steered::of(state, position));
            state.graph.pages.trim();
            found
        })?;
        let (line, zone) = proved.unwrap_or((Vec::new(), open_zone));
        let symmetries = position.symmetries();
        let zone = zone.map(|zone| {
            let images = symmetries.iter().flat_map(|&map| mapped(zone.clone(), map));
            let empty: BTreeSet<Point> =
                images.filter(|&cell| position.at(cell).is_none()).collect();
            empty.into_iter().collect()
        });
        add_mirrors_and_fives(&mut answer, position, &symmetries);
        Ok(Study {
            answer,
            line,
            zone,
            colony,
            steered,
        })
    }
}

fn mapped(cells: Vec<Point>, map: Map) -> Vec<Point> {
    cells.into_iter().map(|cell| map.apply(cell)).collect()
}

/// The loser's replies that the answer to his pass does not meet. `None` if the proof has no pass.
fn zone_in(mut cursor: Cursor) -> Option<Vec<Point>> {
    let position = cursor.position();
    let blocks = position.five_points(position.turn().opponent());
    let cells = if blocks.is_empty() {
        cursor.listed_replies()
    } else {
        blocks
    };
    cursor.pass().then_some(cells)
}

fn add_mirrors_and_fives(answer: &mut Answer, position: &Position, symmetries: &[Map]) {
    for (cell, Verdict { winner, play }) in answer.children.clone() {
        for map in symmetries {
            let play = play.map(|play| map.apply(play));
            answer
                .children
                .entry(map.apply(cell))
                .or_default()
                .improve(Verdict { winner, play });
        }
    }
    if position.outcome().is_none() {
        let winner = Some(position.turn());
        for five in position.five_points(position.turn()) {
            answer.children.insert(five, Verdict { winner, play: None });
        }
    }
}

/// Of the position's open nodes, the one with the most work that is not given up.
fn busiest(graph: &Graph, position: &Position) -> Option<(NodeId, Map)> {
    let nodes = [Color::Black, Color::White].map(|winner| graph.find(&goal(position, winner)));
    let open = nodes
        .into_iter()
        .flatten()
        .filter(|&(id, _)| !graph.is_proved(id));
    open.max_by_key(|&(id, _)| (!graph[id].is_hopeless(), graph[id].ants))
}

impl Colony {
    fn of(graph: &Graph, id: NodeId, to_asker: Map) -> Colony {
        let node = &graph[id];
        let cost = |edge: Edge| (edge, f64::from(graph[edge.child].remaining));
        let mut weights: Vec<(Edge, f64)> = match node.is_winners_turn() {
            true => policy::move_weights(graph, id),
            false => graph.wanted(id).into_iter().map(cost).collect(),
        };
        // A move whose proof is being checked costs nothing.
        weights.retain(|(edge, _)| edge.step.is_some() && graph[edge.child].needs_work());
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let (mut moves, symmetries) = (BTreeMap::new(), node.position().symmetries());
        for (edge, weight) in weights {
            let images = symmetries
                .iter()
                .filter_map(|map| Some(map.apply(edge.step?)));
            for cell in images.map(|image| to_asker.apply(image)) {
                let weight = Weight {
                    r#move: cell.to_string(),
                    weight: weight / total,
                    ants_spent: graph[edge.child].ants,
                    is_working: graph[edge.child].is_busy(),
                };
                moves.insert(cell, weight);
            }
        }
        Colony {
            winner: node.task.winner.to_string(),
            ants_spent: node.ants,
            moves: moves.into_values().collect(),
        }
    }
}

impl Steered {
    fn of(state: &State, position: &Position) -> Steered {
        let ((canonical, map), graph) = (position.canonical(), &state.graph);
        let names = |cells: &[Point]| {
            let cells = BTreeSet::from_iter(mapped(cells.to_vec(), map.inverse()));
            cell_names(&Vec::from_iter(cells))
        };
        let node = graph.find(&goal(position, Color::Black)).map(|(id, _)| id);
        let marks = graph.guide.marks(&canonical);
        Steered {
            pins: marks.map_or(Vec::new(), |marks| names(&marks.pins)),
            bans: marks.map_or(Vec::new(), |marks| names(&marks.bans)),
            hints: names(graph.guide.hints(&canonical)),
            is_raised: marks.is_some_and(|marks| marks.is_raised),
            is_paused: marks.is_some_and(|marks| marks.is_paused),
            is_target: state
                .targets
                .listed()
                .any(|target| Some(target.goals[0]) == node),
        }
    }
}
