//! A damaged certificate may be accepted, but only if its claim is still true.

use fastrand::Rng;
use five_draws::Finding;
use five_game::{Color, Game, Position, Rule};
use five_proof::{Cell, DrawCertificate, DrawNode, DrawNodes};

use crate::minimax::wins;
use crate::{RULES, decide, ending, rounds};

/// With another turn or rule, or with one cell changed.
fn other_position(position: &Position, random: &mut Rng) -> Option<Position> {
    let (mut game, mut turn): (Game, _) = (position.game(), position.turn());
    let mut stones = [Color::Black, Color::White].map(|color| position.stones(color).to_vec());
    match random.u8(..8) {
        0 => turn = turn.opponent(),
        1 => game.rule = RULES[random.usize(..3)],
        kind => {
            let cell = random.choice(Vec::from_iter(game.board.cells()?))?;
            stones
                .iter_mut()
                .for_each(|own| own.retain(|&stone| stone != cell));
            stones
                .get_mut(usize::from(kind % 3))
                .into_iter()
                .for_each(|own| own.push(cell));
        }
    }
    Position::from_stones(game, &stones[0], &stones[1], turn).ok()
}

fn damage(node: &mut DrawNode, id: u32, cell: Cell, random: &mut Rng) {
    if let Some(link) = random.choice(node.links_mut()).filter(|_| random.bool()) {
        return *link = random.u32(..id);
    }
    let (at, drops) = (random.usize(..), random.bool());
    fn change<T>(items: &mut Vec<T>, at: usize, drops: bool, alter: impl FnOnce(&mut T)) {
        match at.checked_rem(items.len()) {
            Some(at) if drops => drop(items.remove(at)),
            Some(at) => alter(&mut items[at]),
            None => {}
        }
    }
    match node {
        DrawNode::All { pairs, .. } if drops => pairs.push([cell, random.u16(..=cell)]),
        DrawNode::All { pairs, .. } => change(pairs, at, false, |pair| pair[0] = cell),
        DrawNode::Any(moves) => change(moves, at, drops, |it| it.0 = cell),
        DrawNode::Swap(cells, _) => cells[at % 2] = cell,
        DrawNode::Turn(symmetry, _) => *symmetry = random.u8(..8),
        DrawNode::Replies(replies) => change(replies, at, drops, |it| {
            it.1.play = random.bool().then_some(cell)
        }),
    }
}

fn damaged(draw: &DrawCertificate, random: &mut Rng) -> Option<DrawCertificate> {
    let position = other_position(draw.position(), random)?;
    let (cells, mut nodes) = (
        Cell::from(position.game().board.size()?).pow(2),
        DrawNodes::default(),
    );
    let victim = random.u32(..2 * draw.nodes().len() as u32);
    for (id, mut node) in (0..).zip(draw.nodes().iter()) {
        if id == victim {
            damage(&mut node, id, random.u16(..cells), random);
        }
        nodes.push(node);
    }
    let mut roots = draw.roots();
    roots[random.usize(..2)] = None;
    if position.turn() != draw.position().turn() {
        roots.iter_mut().flatten().for_each(|root| root.play = None);
    }
    DrawCertificate::new(position, roots, nodes).ok()
}

fn no_false_claim_is_accepted(rule: Rule) {
    let (mut accepted, mut false_claims) = (0, 0);
    for seed in 0..150 * rounds() {
        let Finding::Draw(draw) = decide(&ending(rule, seed, 9)) else {
            continue;
        };
        let mut random = Rng::with_seed(seed);
        for wrong in (0..20).filter_map(|_| damaged(&draw, &mut random)) {
            let attacker = wrong.cannot_win().iter().next().unwrap();
            let is_false = wins(wrong.position(), attacker, &[attacker]);
            let is_accepted = wrong.check(&Default::default()).is_ok();
            assert!(!(is_false && is_accepted), "seed {seed}: {wrong:?}");
            accepted += usize::from(is_accepted);
            false_claims += usize::from(is_false);
        }
    }
    assert!(
        accepted > 100 && false_claims > 20,
        "{accepted} {false_claims}"
    );
}

#[test]
fn under_freestyle() {
    no_false_claim_is_accepted(Rule::Freestyle);
}

#[test]
fn under_standard() {
    no_false_claim_is_accepted(Rule::Standard);
}

#[test]
fn under_renju() {
    no_false_claim_is_accepted(Rule::Renju);
}
