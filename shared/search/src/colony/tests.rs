//! How ants choose, and how they fare in a table that is far too small.

use five_game::Map;

use super::choice::{Chooser, attack_cost, defence_cost, hope_after, lay_trail};
use super::table::Table;
use super::{Edge, GIVEN_UP, Hints, Node, SearchThread, Status, Tree};
use crate::board::bits::Cell;
use crate::board::{Board, Fives, Side};
use crate::options::{By, Options, Part};
use crate::strategies::store::{Answer, Plan};
use crate::tactics::scope::Scope;
use crate::testing::{SIDES, check_plan, middle_game};

const DRAWS: usize = 1000;

/// Moves with equal priors that as many ants have taken, and no pass to try.
fn node_with(costs: &[f32], ants: u32) -> Node<4> {
    let mut node = Node::new(5.0, Hints::NONE);
    node.defence.pass = Edge::new(Cell::NONE, 0.0);
    node.defence.pass.cost = GIVEN_UP;
    for (at, &cost) in (0..).zip(costs) {
        let mut edge = Edge::new(Cell(at), 1.0 / costs.len() as f32);
        (edge.cost, edge.ants, edge.trail) = (cost, ants, ants as f32);
        edge.hope = cost;
        node.push(edge);
        node.ants += ants;
    }
    node
}

/// How often each move is drawn.
fn draws(node: &Node<4>, mover: Side, feedback: bool) -> Vec<usize> {
    let mut chooser = Chooser::new(0, feedback);
    let mut counts = vec![0; node.edges().len()];
    for _ in 0..DRAWS {
        let edge = match mover {
            Side::Attacker => chooser.attack(node, Scope::ANY, 0, &[]),
            Side::Defender => chooser.defend(node),
        };
        counts[usize::from(edge.unwrap().cell.0)] += 1;
    }
    counts
}

#[test]
fn the_attacker_takes_the_cheapest_move_and_the_defender_the_hardest() {
    let node = node_with(&[7.0, 2.0, 13.0], 10);
    assert!(draws(&node, Side::Attacker, true)[1] > DRAWS * 3 / 4);
    assert!(draws(&node, Side::Defender, true)[2] > DRAWS * 3 / 4);
}

#[test]
fn equal_moves_share_the_ants() {
    let node = node_with(&[5.0; 3], 10);
    for mover in [Side::Attacker, Side::Defender] {
        let counts = draws(&node, mover, true);
        assert!(counts.iter().all(|&count| count > DRAWS / 6), "{counts:?}");
    }
}

#[test]
fn a_good_prior_draws_the_first_ant() {
    let mut node = node_with(&[0.0; 3], 0);
    for (edge, prior) in node.edges_mut().iter_mut().zip([0.05, 0.05, 0.9]) {
        edge.prior = prior;
    }
    for mover in [Side::Attacker, Side::Defender] {
        assert!(draws(&node, mover, true)[2] > DRAWS * 3 / 4);
    }
}

#[test]
fn a_large_inherited_plan_is_followed_until_patience_ends() {
    let mut node = node_with(&[5.0, 6.0], 10);
    node.hints.inherited = Plan::only(Cell(1));
    let drawn = |patience| Chooser::new(0, true).attack(&node, Scope::ANY, patience, &[]);
    assert_eq!(
        [11, 10].map(|patience| drawn(patience).unwrap().cell),
        [Cell(1), Cell(0)]
    );
}

#[test]
fn a_favourite_is_followed_until_it_looks_far_costlier() {
    let drawn = |cost| {
        let node = node_with(&[5.0, cost], 1000);
        let edge = Chooser::new(0, true).attack(&node, Scope::ANY, 0, &[Cell(1)]);
        edge.unwrap().cell
    };
    assert_eq!([6.5, 9.0].map(drawn), [Cell(1), Cell(0)]);
}

#[test]
fn a_node_that_has_had_its_first_ant_still_takes_a_plan_that_comes_later() {
    let options = Options {
        without: vec![Part::ThreatSpace],
        ..Options::default()
    };
    let mut helped = 0;
    for seed in 0..60 {
        let (mut tree, board) = (Tree::new(1 << 22, 1 << 22), middle_game(seed));
        let mut thread = SearchThread::new(board.clone(), &options, 1 << 16, seed);
        let mut walk = |tree: &Tree<4>, hints: &Hints, ants| {
            thread.walk(tree, Side::Attacker, Fives::None, hints, thread.ants + ants)
        };
        let Status::Proved { proof, .. } = walk(&tree, &Hints::NONE, 2000) else {
            continue;
        };
        (tree.table, tree.twins) = (Table::new(1 << 22), Table::new(1 << 20));
        if proof.size < 150 || matches!(walk(&tree, &Hints::NONE, 1), Status::Proved { .. }) {
            continue;
        }
        let hints = Hints {
            inherited: proof.plan,
            ..Hints::NONE
        };
        if let Status::Proved { proof, .. } = walk(&tree, &hints, 1) {
            assert_eq!(check_plan(&tree.store, &board, proof.plan), Ok(()));
            helped += 1;
        }
    }
    assert!(helped >= 2, "{helped}");
}

#[test]
fn a_proof_serves_its_shifted_mirror_image_with_a_stray_stone_even_after_a_collection() {
    let map = Map::new(5, 15, -1);
    let mut served = 0;
    for seed in 0..400 {
        let (mut tree, board) = (Tree::new(1 << 24, 1 << 24), middle_game(seed));
        let mut image = Board::new(15, false);
        for side in SIDES {
            for stone in board.stones(side).cells() {
                image.put(side, Cell::at(map.apply(stone.point()), 15).unwrap());
            }
        }
        image.put(Side::Defender, Cell::new(0, 14));
        let walk = |tree: &Tree<4>, board: &Board<4>, ants| {
            let mut thread = SearchThread::new(board.clone(), &Options::default(), 1 << 16, seed);
            match thread.walk(tree, Side::Attacker, Fives::None, &Hints::NONE, ants) {
                Status::Proved { proof, .. } => Some((proof, thread.ants)),
                Status::Open(_) => None,
            }
        };
        if walk(&tree, &board, 300).is_none_or(|(proof, ants)| ants < 30 || proof.size < 2500) {
            continue;
        }
        assert!(tree.collect());
        let alone = walk(&Tree::new(1 << 20, 1 << 20), &image, 1);
        if let (Some((proof, _)), None) = (walk(&tree, &image, 1), alone) {
            assert_eq!(check_plan(&tree.store, &image, proof.plan), Ok(()));
            served += 1;
        }
    }
    assert!(served >= 2, "{served}");
}

#[test]
fn a_crowded_store_gives_up_a_large_node_only_once_ants_have_left_it() {
    let mut tree = Tree::<4>::new(1 << 20, 1 << 16);
    let fill = |tree: &Tree<4>, key: u64, load: f32| {
        let mut node = node_with(&[5.0], 10_000);
        while tree.store.load() < load {
            let answer = Answer::new(Cell(key as u16), Plan::NONE);
            node.defence.answered = tree.store.chain(node.defence.answered, answer).unwrap();
        }
        tree.table.insert(key, &node);
    };
    let kept = |tree: &Tree<4>| [1, 2].map(|key| tree.table.with(key, |_| ()).is_some());
    fill(&tree, 1, 0.8);
    assert!(tree.collect());
    assert_eq!(kept(&tree), [true, false]);
    fill(&tree, 2, 0.95);
    assert!(tree.collect());
    assert_eq!(kept(&tree), [false, true]);
}

#[test]
fn a_search_by_threats_comes_to_the_move_that_the_evaluator_doubts() {
    let mut node = node_with(&[5.0; 2], 20);
    (node.edges[0].prior, node.edges[1].prior) = (0.95, 0.05);
    (node.edges[0].ants, node.ants) = (200, 220);
    let drawn = |by| Chooser::new(0, true).attack(&node, Scope::new(by), 0, &[]);
    assert_eq!(
        [By::Any, By::Threats].map(|by| drawn(by).unwrap().cell),
        [Cell(0), Cell(1)]
    );
}

#[test]
fn good_news_counts_at_once_and_bad_news_by_the_ants_behind_it() {
    let edge = node_with(&[10.0], 10_000).edges[0];
    assert_eq!(hope_after(&edge, 7.0, 1), 7.0);
    assert!(hope_after(&edge, 16.0, 100) < 10.2);
    assert!(hope_after(&edge, 16.0, 30_000) > 13.0);
    assert_eq!(hope_after(&edge, GIVEN_UP, 1), GIVEN_UP);
}

#[test]
fn ants_avoid_company() {
    let mut node = node_with(&[5.0; 2], 2);
    node.edges_mut()[0].busy = 2;
    for mover in [Side::Attacker, Side::Defender] {
        assert!(draws(&node, mover, true)[1] > DRAWS * 3 / 4);
    }
}

#[test]
fn settled_moves_get_no_ants() {
    let mut node = node_with(&[12.0, GIVEN_UP, 5.0], 10);
    node.edges_mut()[0].proved = true;
    for mover in [Side::Attacker, Side::Defender] {
        assert_eq!(draws(&node, mover, true), [0, 0, DRAWS]);
    }
    node.edges_mut()[2].cost = GIVEN_UP;
    assert!(
        Chooser::new(0, true)
            .attack(&node, Scope::ANY, 0, &[])
            .is_none()
    );
    assert_eq!(attack_cost(&node), GIVEN_UP);
}

#[test]
fn the_defender_tries_his_pass_first() {
    let mut node = node_with(&[0.0; 3], 0);
    node.defence.pass = Edge::new(Cell::NONE, 0.0);
    let edge = Chooser::new(0, true).defend(&node).unwrap();
    assert_eq!(edge.cell, Cell::NONE);
}

#[test]
fn without_feedback_only_the_priors_count() {
    let mut node = node_with(&[2.0, 13.0], 10);
    (node.edges_mut()[0].prior, node.edges_mut()[1].prior) = (0.3, 0.7);
    assert_eq!(draws(&node, Side::Attacker, false), [0, DRAWS]);
}

#[test]
fn a_fresh_trail_pulls_the_cost_its_way_while_old_ones_evaporate() {
    let mut node = node_with(&[3.0, 9.0], 10);
    let before = attack_cost(&node);
    lay_trail(&mut node, Cell(0), 20);
    assert!(node.edges()[0].trail > 20.0 && node.edges()[1].trail < 10.0);
    assert!((3.0..before).contains(&attack_cost(&node)));
}

#[test]
fn one_reply_that_holds_outweighs_many_that_fall() {
    let mut node = node_with(&[1.0, 1.0, 1.0, 1.0, 1.0, 12.0], 10);
    assert!(defence_cost(&node) >= 11.9);
    node.edges_mut()[5].proved = true;
    assert!(defence_cost(&node) < 6.0);
    node.edges_mut()[0].cost = GIVEN_UP;
    assert_eq!(defence_cost(&node), GIVEN_UP);
}

#[test]
fn ants_come_home_and_prove_rightly_though_the_table_forgets_their_path() {
    const ANTS: u64 = 400;
    let options = Options {
        without: vec![Part::ThreatSpace],
        ..Options::default()
    };
    let mut proved = 0;
    for seed in 0..60 {
        let tree = Tree::new(0, 1 << 20);
        let board = middle_game(seed);
        let mut thread = SearchThread::new(board.clone(), &options, 1 << 16, seed);
        let status = thread.walk(&tree, Side::Attacker, Fives::None, &Hints::NONE, ANTS);
        assert!(thread.ants <= ANTS, "seed {seed}: {} ants", thread.ants);
        if let Status::Proved { proof, .. } = status {
            assert_eq!(check_plan(&tree.store, &board, proof.plan), Ok(()));
            proved += 1;
        }
    }
    assert!(proved >= 10, "{proved}");
}

/// The nodes of a real search, with their keys.
fn searched_nodes() -> Vec<(u64, Node<4>)> {
    let mut tree = Tree::new(1 << 26, 1 << 24);
    for seed in 0..50 {
        let mut thread = SearchThread::new(middle_game(seed), &Options::default(), 1 << 16, seed);
        thread.walk(&tree, Side::Attacker, Fives::None, &Hints::NONE, 400);
    }
    let mut nodes = Vec::new();
    tree.table.retain(|node| {
        nodes.push((crate::board::mix(nodes.len() as u64 + 1), *node));
        true
    });
    nodes
}

/// All that the ants read of a node, but for its priors.
fn contents(node: &Node<4>) -> String {
    let mut node = *node;
    let (defence, proof, hints) = (node.defence, node.proof, node.hints);
    if node.proved {
        return format!(
            "{:?}",
            (proof.plan, proof.zone, proof.size, node.effort, node.ants)
        );
    }
    node.edges_mut()
        .iter_mut()
        .for_each(|edge| edge.prior = 0.0);
    let neighbours = defence.neighbours.map(|it| (it.plan, it.size, it.critical));
    format!(
        "{:?}",
        (
            (node.forced, node.is_in_use, node.ants, node.searched_at),
            (
                node.guess,
                node.cost,
                node.effort,
                node.edges(),
                node.waiting
            ),
            (hints.inherited, hints.safe, hints.latest, hints.has_model),
            (proof.plan, proof.zone, proof.size, defence.pass, neighbours),
            (defence.fours, defence.resting, defence.suspects),
            (defence.proved_prior, defence.hinted, defence.answered),
        )
    )
}

#[test]
fn a_table_gives_back_more_nodes_than_would_fit_it_unpacked() {
    let nodes = searched_nodes();
    let bytes = nodes.len() * size_of::<Node<4>>() / 2;
    let mut table = Tree::<4>::new(bytes, 1 << 16).table;
    nodes
        .iter()
        .for_each(|(key, node)| table.insert(*key, node));
    let mut held = 0;
    table.retain(|_| {
        held += 1;
        true
    });
    let mut found = 0;
    for (key, node) in &nodes {
        if let Some(back) = table.with(*key, |node| *node) {
            found += 1;
            assert_eq!(contents(&back), contents(node));
            for (edge, before) in back.edges().iter().zip(node.edges()) {
                assert!((edge.prior - before.prior).abs() <= before.prior / 128.0);
            }
        }
    }
    assert!(
        nodes.len() > 1000 && found * 10 > nodes.len() * 8 && held >= found,
        "{found} of {}",
        nodes.len()
    );
}
