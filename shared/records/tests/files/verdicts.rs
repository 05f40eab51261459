//! Sets of proved positions for tests, and what a tree says of them.

use std::collections::{HashMap, HashSet};

use five_game::{Board, Color, Game, Outcome, Point, Position, Rule};
use five_records::{NodeId, Record, Verdict, Verdicts};

use crate::cell;

pub const RULES: [Rule; 3] = [Rule::Freestyle, Rule::Standard, Rule::Renju];

/// Winners by the positions' keys.
pub type Winners = HashMap<Vec<u8>, Color>;

pub fn game(rule: Rule, size: u8) -> Game {
    let board = Board::bounded(size).unwrap();
    Game { rule, board }
}

pub fn verdict(game: Game, moves: &str, winner: Color, play: Option<&str>) -> Verdict {
    Verdict {
        position: Position::parse(game, moves).unwrap(),
        outcome: Outcome::Won(winner),
        play: play.map(cell),
    }
}

/// Branching games after `start`, in a crowded square so that fouls, overlines and transpositions
/// are common. Each position is turned at random, and its winner is made up.
pub fn random(game: Game, start: &[Point], count: usize, seed: u64) -> Verdicts {
    let mut random = fastrand::Rng::with_seed(seed);
    let maps = game.board.symmetries().unwrap();
    let mut seen = vec![Position::from_moves(game, start).unwrap()];
    let (mut winners, mut listed, mut proved) = (Winners::new(), HashSet::new(), Vec::new());
    let mut position = seen[0].clone();
    while proved.len() < count {
        if random.u8(..20) == 0 {
            position = random.choice(&seen).unwrap().clone();
        }
        let (mover, play) = (
            position.turn(),
            Point::new(random.i32(4..11), random.i32(4..11)),
        );
        let mut next = position.clone();
        if next.play(play).is_err() || next.outcome().is_some() {
            continue;
        }
        if random.bool() && listed.insert(position.key()) {
            let drawn = [Color::Black, Color::White][random.usize(..2)];
            let winner = *winners.entry(position.key()).or_insert(drawn);
            let wins = winner == mover && *winners.entry(next.key()).or_insert(winner) == winner;
            let map = maps[random.usize(..8)];
            proved.push(Verdict {
                position: position.mapped(map).unwrap(),
                outcome: Outcome::Won(winner),
                play: wins.then(|| map.apply(play)),
            });
        }
        seen.push(next.clone());
        position = next;
    }
    Verdicts {
        game,
        start: start.to_vec(),
        proved,
    }
}

/// With the positions after the winning moves.
pub fn winners(verdicts: &Verdicts) -> Winners {
    let mut winners = Winners::new();
    for verdict in &verdicts.proved {
        let mut position = verdict.position.clone();
        winners.insert(position.key(), verdict.outcome.winner().unwrap());
        if let Some(play) = verdict.play {
            position.play(play).unwrap();
            winners.insert(position.key(), verdict.outcome.winner().unwrap());
        }
    }
    winners
}

/// Plays every line, which has to be legal, and returns each node with its position.
pub fn replay(record: &Record, game: Game) -> Vec<(NodeId, Position)> {
    let mut nodes = vec![(NodeId::ROOT, Position::empty(game))];
    let mut done = 0;
    while let Some((node, position)) = nodes.get(done).cloned() {
        for child in record.tree.children(node) {
            let play = record.tree.play(child).unwrap();
            assert_eq!(play.color, position.turn());
            nodes.push((child, after(&position, play.point.unwrap()).unwrap()));
        }
        done += 1;
    }
    nodes
}

/// `None` for an illegal move or a foul.
pub fn after(position: &Position, play: Point) -> Option<Position> {
    let mut next = position.clone();
    next.play(play).ok()?;
    (next.outcome() != Some(Outcome::Won(next.turn()))).then_some(next)
}

/// The winners that the titles name.
pub fn titled(record: &Record, game: Game) -> Winners {
    let titled = replay(record, game)
        .into_iter()
        .filter_map(|(node, position)| {
            let (winner, _) = record.tree.notes(node).title.split_once(" wins")?;
            Some((position.key(), winner.parse().unwrap()))
        });
    titled.collect()
}

/// The labels after so many moves of the main line, as `i9 W, g7 L`.
pub fn labels(record: &Record, depth: usize) -> String {
    let labels = record.tree.notes(crate::node(record, depth)).labels.iter();
    let labels: Vec<_> = labels
        .map(|(cell, text)| format!("{cell} {text}"))
        .collect();
    labels.join(", ")
}
