//! The checker on certificates written for one point each, and at its limits.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use five_game::{Map, Point};
use five_proof::{Certificate, CheckError, CheckOptions, Zone, check, longest_win};

/// `game` is the rule, the board, the turn and the winner.
fn certificate(game: &str, black: &str, white: &str, nodes: &str) -> Certificate {
    let [rule, board, turn, winner] = game.split(' ').collect::<Vec<_>>()[..] else {
        panic!("{game}")
    };
    let text = format!(
        "five-proof 1\nrule {rule}\nboard {board}\nblack {black}\nwhite {white}\nturn {turn}\nwinner {winner}\n{nodes}"
    );
    Certificate::read(text.as_bytes()).unwrap()
}

fn verdict(certificate: &Certificate) -> String {
    match check(certificate, &CheckOptions::default()) {
        Ok(_) => "verified".into(),
        Err(error @ CheckError::Rejected { .. }) => format!("rejected: {error}"),
        Err(error @ CheckError::Undecided(_)) => format!("undecided: {error}"),
    }
}

fn zone(certificate: &Certificate) -> Zone {
    check(certificate, &CheckOptions::default()).unwrap().zone
}

/// Two open threes, and a strategy that extends whichever White leaves alone.
const CROSS: &str = "9,10 10,10 11,10 10,9 10,11";
const CROSS_NODES: &str = "0 12,10\n1 10,12\n2 - 8,10=1 12,10=1 13,10=1 *=0";

/// The cross, with closed white threes along the top and bottom edges. Each allows two fours.
fn with_spare_fours(count: usize, nodes: &str) -> Certificate {
    let (mut black, mut white) = (CROSS.to_owned(), String::new());
    for (x, top) in [0, 5, 15, 20, 25]
        .into_iter()
        .flat_map(|x| [(x, false), (x, true)])
        .take(count)
    {
        let y = |from_edge| if top { 25 - from_edge } else { from_edge };
        write!(white, " {x},{} {x},{} {x},{}", y(0), y(1), y(2)).unwrap();
        write!(black, " {x},{}", y(5)).unwrap();
    }
    certificate("freestyle 26 white black", &black, &white, nodes)
}

#[test]
fn a_rejection_gives_the_line() {
    let missing = certificate(
        "freestyle 20 white black",
        CROSS,
        "0,1",
        &CROSS_NODES.replace("12,10=1 ", ""),
    );
    assert_eq!(
        verdict(&missing),
        "rejected: the winner's move is on a stone of the loser, in the line m11 m11"
    );
}

#[test]
fn a_listed_reply_is_walked_though_the_pass_answers_it() {
    let nodes = "0 12,10\n1 10,12\n2 0,5\n3 - 0,0=2 8,10=1 12,10=1 13,10=1 *=0";
    assert!(
        verdict(&certificate(
            "freestyle 20 white black",
            CROSS,
            "0,1",
            nodes
        ))
        .ends_with("in the line a1 a6 pass")
    );
}

#[test]
fn a_four_is_blocked_even_where_the_star_link_would_block_it_too() {
    // After f5 the block and the `*` move are both f6, but a block leaves play at the root.
    let black = "5,0 6,4 7,4 8,4 2,5 3,5 4,5 6,10 7,10 8,10";
    let judge = |extra: &str| {
        let nodes = format!(
            "0 9,10\n1 5,5 6,5=0\n2 5,4\n3 - {extra} 5,5=2 6,5=2 5,10=2 9,10=2 10,10=2 *=1"
        );
        verdict(&certificate(
            "freestyle 15 white black",
            black,
            "5,1 5,2 5,3 1,5",
            &nodes,
        ))
    };
    assert!(judge("").ends_with("in the line f5 f6 g6 f5"));
    assert_eq!(judge("5,4=1"), "verified");
}

#[test]
fn a_stone_that_would_make_a_forced_reply_a_four_is_at_level_one() {
    let black = "1,5 2,5 3,5 5,4 6,8 7,8 8,8";
    let right = certificate(
        "freestyle 15 black black",
        black,
        "0,5 5,6 5,7",
        "0 5,8\n1 4,5 *=0",
    );
    assert_eq!(zone(&right).level(Point::new(5, 9)), 1);
}

#[test]
fn a_stone_that_would_cancel_a_blocked_four_is_at_level_one() {
    // White's forced f6 threatens f9. With a stone on f10 that would be six, and no threat.
    let level = |rule: &str| {
        let (game, black) = (
            format!("{rule} 15 black black"),
            "1,5 2,5 3,5 5,3 6,8 7,8 8,8",
        );
        zone(&certificate(&game, black, "0,5 5,4 5,6 5,7", "0 4,5")).level(Point::new(5, 9))
    };
    assert_eq!([level("standard"), level("freestyle")], [1, 2]);
}

#[test]
fn a_ban_or_a_false_three_puts_only_its_grounds_at_level_one() {
    let legal_block = certificate(
        "renju 15 white white",
        "0,3 6,4 6,5 7,2 8,1",
        "1,3 2,3 3,3",
        "0 4,3",
    );
    let banned_block = certificate(
        "renju 15 white white",
        "0,3 5,4 5,5 6,2 7,1",
        "1,3 2,3 3,3",
        "0 4,3",
    );
    assert!(verdict(&legal_block).starts_with("rejected"));
    // A black stone on f6 or i2 would make a four of one of the two threes that ban f4.
    let levels = |certificate, cells: [(i32, i32); 3]| {
        cells.map(|(x, y)| zone(certificate).level(Point::new(x, y)))
    };
    assert_eq!(levels(&banned_block, [(5, 6), (8, 0), (13, 14)]), [1, 1, 4]);

    // c4 makes threes on its row and its column, but the row's only straight-four point makes six.
    let black = format!("{CROSS} 3,3 5,3 2,4 2,5 4,0 4,1 4,2 4,4 4,5");
    let false_three = certificate(
        "renju 20 black black",
        &black,
        "",
        &CROSS_NODES.replace('-', "2,3"),
    );
    // A white stone on e4 would only end that three, but the rule has looked there.
    assert_eq!(levels(&false_three, [(4, 3), (2, 6), (19, 0)]), [1, 1, 3]);
}

#[test]
fn a_full_board_is_no_win() {
    let (mut black, mut white) = (String::new(), String::new());
    for (x, y) in (1..25).map(|index| (index % 5, index / 5)) {
        write!(
            if (x + 2 * y) % 4 < 2 {
                &mut black
            } else {
                &mut white
            },
            " {x},{y}"
        )
        .unwrap();
    }
    let drawn = certificate(
        "freestyle 5 black black",
        &black,
        &white,
        "0 0,0\n1 0,0 1,1=0",
    );
    assert_eq!(
        verdict(&drawn),
        "rejected: the board is full, in the line a1"
    );
}

#[test]
fn a_mirror_copy_costs_no_visits() {
    let omitted = certificate(
        "freestyle 21 white black",
        CROSS,
        "",
        "0 12,10\n1 - 10,7=0 10,8=0 *=0",
    );
    let listed = omitted.with_mirrors_listed();
    let [omitted, listed] =
        [omitted, listed].map(|certificate| check(&certificate, &CheckOptions::default()).unwrap());
    assert!(omitted.omits_mirrors && !listed.omits_mirrors);
    assert_eq!(listed.visits, omitted.visits);
    assert_eq!(omitted.zone, Zone::everywhere());
    // The copies were not walked, and the zone must cover them all the same.
    assert_eq!(listed.zone.mapped(Map::new(5, 20, 0)), listed.zone);
}

#[test]
fn the_unbounded_board_is_the_same_everywhere() {
    let near = certificate("freestyle unbounded white black", CROSS, "0,1", CROSS_NODES);
    let map = Map::new(5, -999_000, 500_000);
    let far = near.mapped(map).unwrap();
    let [near, far] =
        [near, far].map(|certificate| check(&certificate, &CheckOptions::default()).unwrap().zone);
    assert_eq!(near.far_level(), 3);
    assert_eq!(near.mapped(map), far);
}

#[test]
fn the_grid_widens_up_to_a_limit() {
    let with_stone = |x: i32| {
        verdict(&certificate(
            "freestyle unbounded white black",
            CROSS,
            &format!("{x},0"),
            CROSS_NODES,
        ))
    };
    assert_eq!([with_stone(-30), with_stone(110)], ["verified", "verified"]);
    assert!(with_stone(1_000_000).starts_with("undecided: play spreads"));
}

#[test]
fn four_free_moves_refute_a_proof_on_the_unbounded_board() {
    // Black has five open threes, eight rows apart. He dawdles beside the first that White has not
    // touched, and then extends it. A node's id is 32 times the moves left to waste, plus the set touched.
    let dawdling = |moves: u32| {
        let black: String = (0..15)
            .map(|index| format!(" {},{}", 1 + index % 3, 8 * (index / 3)))
            .collect();
        let mut nodes = String::new();
        for (left, touched) in (0..=32 * moves).map(|id| (id / 32, id % 32)) {
            let move_x = [4, 10, 15, 20, 25][left as usize];
            write!(
                nodes,
                "{} {},{}",
                32 * left + touched,
                move_x,
                8 * u32::trailing_ones(touched)
            )
            .unwrap();
            if let Some(next) = left.checked_sub(1) {
                for (three, x) in (0..5).flat_map(|three| [0, 4, 5, 10, 15, 20].map(|x| (three, x)))
                {
                    write!(
                        nodes,
                        " {x},{}={}",
                        8 * three,
                        32 * next + (touched | 1 << three)
                    )
                    .unwrap();
                }
                write!(nodes, " *={}", 32 * next + touched).unwrap();
            }
            nodes.push('\n');
        }
        verdict(&certificate(
            "freestyle unbounded black black",
            &black,
            "",
            &nodes,
        ))
    };
    assert_eq!(dawdling(3), "verified");
    assert!(dawdling(4).starts_with("rejected: from here the loser has four moves to spare"));
}

#[test]
fn long_chains_of_skips_need_no_stack() {
    let chain = |link: &str| {
        let mut nodes = "0 12,10\n".to_owned();
        (1..100_000).for_each(|id| writeln!(nodes, "{id} 10,10 *={}{link}", id - 1).unwrap());
        verdict(&certificate("freestyle 20 black black", CROSS, "", &nodes))
    };
    assert_eq!(chain(""), "verified");
    assert!(chain("@0,16000000,0").starts_with("rejected: the winner's move is off the board"));
}

#[test]
fn a_very_deep_line_does_not_overflow_the_stack() {
    let passes = |board: &str, side: i32, count: usize| {
        // Two of any five cells in a line stay empty, so Black never threatens five.
        let cells = (0..side * side)
            .map(|index| (index % side - side / 2 + 13, index / side - side / 2 + 13));
        let mut nodes = "0 -\n".to_owned();
        for (id, (x, y)) in cells
            .filter(|(x, y)| (x + 2 * y).rem_euclid(5) > 1)
            .take(count)
            .enumerate()
        {
            writeln!(nodes, "{} {x},{y} *={id}", id + 1).unwrap();
        }
        verdict(&certificate(
            &format!("freestyle {board} black black"),
            "",
            "",
            &nodes,
        ))
    };
    assert!(passes("26", 26, 1000).starts_with("rejected: the winner's node has `-`"));
    assert_eq!(
        passes("unbounded", 80, 6000),
        "undecided: a line of play is too long"
    );
}

#[test]
fn idle_spare_fours_cost_no_visits() {
    let visits = |count| {
        check(
            &with_spare_fours(count, CROSS_NODES),
            &CheckOptions::default(),
        )
        .unwrap()
        .visits
    };
    assert_eq!(visits(10), visits(0));
}

#[test]
fn each_spare_four_lengthens_the_win_by_a_move_and_triples_the_count() {
    let measure = |count| {
        let progress = Arc::new(AtomicU64::new(0));
        let options = CheckOptions {
            progress: Some(progress.clone()),
            ..CheckOptions::default()
        };
        let moves = longest_win(&with_spare_fours(count, CROSS_NODES), &options).unwrap();
        (moves, progress.load(Ordering::Relaxed))
    };
    assert_eq!([0, 1, 6].map(|count| measure(count).0), [2, 3, 8]);
    // Without the memo every order of the fours would count, and one more would cost twelve times as much.
    assert!(measure(6).1 < 4 * measure(5).1);
}

#[test]
fn threads_and_memory_change_no_result() {
    let right = with_spare_fours(7, CROSS_NODES);
    let zone = check(&right, &CheckOptions::default()).unwrap().zone;
    let wrong = with_spare_fours(7, &CROSS_NODES.replace("*=0", "15,22=1@0,9,9 *=0"));
    for (threads, memory_mb) in [(4, 256), (3, 1), (1, 1)] {
        let options = CheckOptions {
            threads,
            memory_mb,
            ..CheckOptions::default()
        };
        assert_eq!(check(&right, &options).unwrap().zone, zone);
        assert!(matches!(
            check(&wrong, &options),
            Err(CheckError::Rejected { .. })
        ));
    }
}

#[test]
fn each_limit_gives_undecided() {
    let long = with_spare_fours(10, CROSS_NODES);
    let progress = Arc::new(AtomicU64::new(0));
    for options in [
        CheckOptions {
            max_visits: Some(5000),
            progress: Some(progress.clone()),
            ..CheckOptions::default()
        },
        CheckOptions {
            deadline: Some(Instant::now()),
            threads: 2,
            ..CheckOptions::default()
        },
        CheckOptions {
            stop: Some(Arc::new(AtomicBool::new(true))),
            ..CheckOptions::default()
        },
    ] {
        assert!(matches!(
            longest_win(&long, &options),
            Err(CheckError::Undecided(_))
        ));
    }
    assert!((5000..7000).contains(&progress.load(Ordering::Relaxed)));
}
