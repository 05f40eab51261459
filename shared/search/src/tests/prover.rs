//! The prover and its zones, judged by the checker.

use five_proof::MAX_PASSES;

use crate::board::Side::{Attacker, Defender};
use crate::board::bits::Cell;
use crate::board::{Board, Fives, REACH};
use crate::strategies::store::{Answer, Plan, Store};
use crate::tactics::prover::{Allowance, Proof, Prover};
use crate::tactics::spare_fours::SpareFours;
use crate::tactics::zone::Zone;
use crate::testing::{Diagram, check_plan, middle_game};

const PLENTY: Allowance = Allowance {
    visits: 20_000,
    threats: 2_000,
};
const NO_SEARCH: Allowance = Allowance {
    threats: 0,
    ..PLENTY
};

const DOUBLE_THREE: Diagram = Diagram(
    ". . . . . .
     . . . . . .
     . . X X a .
     . . . . X .
     . . . . X .",
);

fn store() -> Store {
    Store::new(8 << 20)
}

fn prover<const W: usize>(board: &Board<W>, allowance: Allowance) -> Prover<W> {
    let mut prover = Prover::new(board.clone(), 1 << 16, true);
    prover.allowance = allowance;
    prover
}

fn prove(store: &Store, board: &Board<4>) -> Option<Proof<4>> {
    prover(board, PLENTY).attack(store, Fives::None, Plan::NONE, &[])
}

/// Middle games whose proofs have a pass in them.
fn won_by_threes(store: &Store, count: usize) -> Vec<(Board<4>, Proof<4>)> {
    let games = (0..count as u64 * 20).map(middle_game);
    let won: Vec<_> = games
        .filter_map(|board| prove(store, &board).map(|proof| (board, proof)))
        .filter(|(_, proof)| store.plan_for(proof.plan.then, Cell::NONE).is_some())
        .take(count)
        .collect();
    assert_eq!(won.len(), count);
    won
}

fn level(zone: &Zone<4>, cell: Cell) -> usize {
    let lowered = std::iter::successors(Some(*zone), |zone| Some(zone.lowered()));
    1 + lowered
        .take_while(|zone| !zone.critical().contains(cell))
        .count()
}

#[test]
fn a_zone_against_fours_counts_the_stones_that_a_window_lacks() {
    let diagram = Diagram(
        "X O O O 1 1 2 3 4
         . . . . . . . . .",
    );
    let zone = SpareFours::NONE.guard(&diagram.board());
    for (expected, sign) in (1..).zip("1234".chars()) {
        for cell in diagram.all(sign) {
            assert_eq!(level(&zone, cell), expected, "{cell:?}");
        }
    }
}

#[test]
fn every_proof_passes_the_checker() {
    let (store, mut proved) = (store(), 0);
    for (seed, board) in (0..600).map(|seed| (seed, middle_game(seed))) {
        if let Some(proof) = prove(&store, &board) {
            assert_eq!(check_plan(&store, &board, proof.plan), Ok(()), "{seed}");
            proved += 1;
        }
    }
    assert!(proved > 100, "{proved}");
}

#[test]
fn a_proof_survives_the_extra_stones_that_its_zone_allows() {
    let store = store();
    let mut random = fastrand::Rng::with_seed(0);
    let mut close_calls = 0;
    for (board, proof) in won_by_threes(&store, 60) {
        for _ in 0..10 {
            let (mut crowded, mut extras) = (board.clone(), 0);
            // The lowest levels that the promise allows are the likeliest to break it.
            for wanted in 2..=4 {
                let cells = crowded.empty().cells();
                let cells = cells.filter(|&cell| level(&proof.zone, cell) == wanted);
                if let Some(cell) = random.choice(Vec::from_iter(cells)) {
                    crowded.put(Defender, cell);
                    extras += 1;
                }
            }
            assert_eq!(check_plan(&store, &crowded, proof.plan), Ok(()));
            close_calls += usize::from(extras >= 2);
        }
    }
    assert!(close_calls > 100, "{close_calls}");
}

#[test]
fn a_neighbours_proof_replays_without_search_outside_its_zone() {
    let store = store();
    let mut board = DOUBLE_THREE.board();
    let proof = prove(&store, &board).unwrap();
    board.put(Defender, Cell::new(13, 12));
    let replayed = prover(&board, NO_SEARCH).play(&store, proof.plan, &[]);
    assert_eq!(replayed.unwrap().plan, proof.plan);
}

#[test]
fn a_neighbours_proof_is_repaired_where_it_breaks() {
    let store = store();
    let (mut repaired, mut lost) = (0, 0);
    for (board, proof) in won_by_threes(&store, 20) {
        for reply in (proof.zone.critical() & board.empty()).cells() {
            let mut sibling = board.clone();
            sibling.put(Defender, reply);
            if sibling.fives_through(Defender, reply) != Fives::None {
                continue;
            }
            let was_broken = check_plan(&store, &sibling, proof.plan).is_err();
            match prover(&sibling, PLENTY).play(&store, proof.plan, &[]) {
                Some(mended) => {
                    assert_eq!(mended.plan.play, proof.plan.play);
                    assert_eq!(check_plan(&store, &sibling, mended.plan), Ok(()));
                    repaired += usize::from(was_broken);
                }
                None => lost += 1,
            }
        }
    }
    assert!(repaired > 10 && lost > 10, "{repaired}, {lost}");
}

#[test]
fn a_harmless_spare_four_is_left_to_the_automatic_block() {
    let store = store();
    let mut board = DOUBLE_THREE.board();
    for x in 12..15 {
        board.put(Defender, Cell::new(x, 14));
    }
    let plan = Plan::only(DOUBLE_THREE.cell('a'));
    let proof = prover(&board, PLENTY).play(&store, plan, &[]).unwrap();
    assert!(!store.plan_for(proof.plan.then, Cell::new(11, 14)).is_some());
    assert_eq!(check_plan(&store, &board, proof.plan), Ok(()));
}

#[test]
fn a_double_three_loses_to_the_defenders_fours() {
    let diagram = Diagram(
        ". . . . . . . . . . . . . .
         . . . . . . . . X O O O . .
         . . X X a . . . . . . . O .
         . . . . X . . . . . . . O .
         . . . . X . . . . . . . . .",
    );
    let plan = Plan::only(diagram.cell('a'));
    let proof = prover(&diagram.board(), PLENTY).play(&store(), plan, &[]);
    assert!(proof.is_none());
}

#[test]
fn threes_need_two_passes_to_spare_and_fours_one() {
    let open_three = Diagram(". . X X X . .");
    for passes in 0..=MAX_PASSES {
        let wins = |diagram: &Diagram| {
            let mut prover = prover(&diagram.board(), PLENTY);
            prover.passes = passes;
            let proof = prover.attack(&store(), Fives::None, Plan::NONE, &[]);
            proof.is_some()
        };
        assert_eq!(wins(&DOUBLE_THREE), passes + 2 <= MAX_PASSES);
        assert_eq!(wins(&open_three), passes < MAX_PASSES);
    }
}

#[test]
fn a_reply_on_the_rim_of_the_unbounded_grid_is_not_overlooked() {
    let wins_with_three_from = |first: usize| {
        let mut board = Board::<16>::new(31, true);
        for (x, y) in [(10, 10), (11, 10), (12, 11), (12, 12)] {
            board.put(Attacker, Cell::new(x, y));
        }
        board.put(Attacker, Cell::new(first + 3, 22));
        for x in first..first + 3 {
            board.put(Defender, Cell::new(x, 22));
        }
        let plan = Plan::only(Cell::new(12, 10));
        prover(&board, PLENTY).play(&store(), plan, &[]).is_some()
    };
    assert!(wins_with_three_from(REACH + 4));
    assert!(!wins_with_three_from(REACH));
}

#[test]
fn without_fuel_or_room_there_is_no_proof() {
    let board = DOUBLE_THREE.board();
    let plan = Plan::only(DOUBLE_THREE.cell('a'));
    let little = Allowance {
        visits: 2,
        ..PLENTY
    };
    assert!(prover(&board, little).play(&store(), plan, &[]).is_none());

    let full = Store::new(1 << 10);
    let garbage = Answer::new(Cell::NONE, plan);
    while full.chain(plan.then, garbage).is_some() {}
    assert!(prover(&board, PLENTY).play(&full, plan, &[]).is_none());
}
