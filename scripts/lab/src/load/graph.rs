//! A made-up graph of any size below the empty board: legal moves near the centre, random estimates.

use std::fs;
use std::path::Path;

use anyhow::Result;
use five_coordinator::lab::Lab;
use five_coordinator::{Coordinator, Settings};
use five_game::{Color, Game, Point, Position, format_moves};
use five_protocol::{Finding, Task};

const WINNERS_MOVES: usize = 6;
const LOSERS_REPLIES: usize = 24;
const NODES_A_COMMIT: usize = 100_000;
/// So many that the coordinator's caches cannot hold their nodes.
const MAX_QUERIES: usize = 500_000;

/// Returns the move lists of nodes drawn evenly from the whole graph. A finished graph is used again.
pub fn grow(folder: &Path, nodes: usize) -> Result<Vec<String>> {
    let listed = folder.join("queries");
    if !listed.exists() {
        let coordinator = Coordinator::open(folder, Settings::without_budgets())?;
        coordinator.add_target(&Position::empty(Game::default()), Some(String::new()))?;
        let (lab, mut rng, mut next) = (Lab(&coordinator), fastrand::Rng::with_seed(1), 0);
        for size in (0..nodes).step_by(NODES_A_COMMIT) {
            let size = nodes.min(size + NODES_A_COMMIT);
            let mut rng = rng.fork();
            next = lab.grow(next, size, move |task| children(task, &mut rng))?;
            lab.commit()?;
            if size.is_multiple_of(10 * NODES_A_COMMIT) {
                eprintln!("grown to {size} nodes");
            }
        }
        let mut queries = String::new();
        for _ in 0..MAX_QUERIES.min(nodes) {
            if let Some(position) = lab.position(rng.u32(..nodes as u32))? {
                queries += &format!("{}\n", format_moves(&moves_to(&position)));
            }
        }
        fs::write(&listed, queries)?;
    }
    Ok(fs::read_to_string(listed)?
        .lines()
        .map(str::to_owned)
        .collect())
}

fn children(task: &Task, rng: &mut fastrand::Rng) -> Vec<Finding> {
    let count = match task.position.turn() {
        _ if task.winner == Color::White => 0,
        Color::Black => WINNERS_MOVES,
        Color::White => LOSERS_REPLIES,
    };
    let near = (3..12).flat_map(|y| (3..12).map(move |x| Point::new(x, y)));
    let mut cells: Vec<Point> = near
        .filter(|&cell| task.position.at(cell).is_none())
        .collect();
    rng.shuffle(&mut cells);
    let child = |(rank, cell): (usize, Point)| Finding {
        parent: Some(0),
        step: Some(cell),
        prior: 0.5 / (1 + rank) as f32,
        remaining: 1e4 * 100f32.powf(rng.f32()),
        ants: 0,
        proof: None,
    };
    cells
        .into_iter()
        .take(count)
        .enumerate()
        .map(child)
        .collect()
}

fn moves_to(position: &Position) -> Vec<Point> {
    let stone = |ply: usize| position.stones([Color::Black, Color::White][ply % 2])[ply / 2];
    (0..position.stone_count()).map(stone).collect()
}
