//! Seeded comparisons of the checker, and of all that builds on it, with a literal all-replies checker.
//!
//! `FIVE_TEST_ROUNDS` multiplies the number of cases.

mod literal;
mod prover;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fastrand::Rng;
use five_game::{Board, Color, Game, Map, Point, Position, Rule, parse_cells};
use five_proof::{
    Builder, Certificate, CheckError, CheckOptions, Checked, Demand, Link, Node, Zone, check,
};

use literal::{Literal, Plain};
use prover::Prover;

const RULES: [Rule; 3] = [Rule::Freestyle, Rule::Standard, Rule::Renju];
const COLORS: [Color; 2] = [Color::Black, Color::White];

/// Right certificates of crowded positions, as many for each rule and winner.
static CROWDED: LazyLock<Vec<Certificate>> = LazyLock::new(|| {
    let rounds: usize =
        std::env::var("FIVE_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let mut rng = Rng::with_seed(1);
    let mut prove = |index: usize| {
        let (rule, winner) = (RULES[index % 3], COLORS[index % 2]);
        loop {
            let board = crowded_board(rule, winner, &mut rng);
            let turn = COLORS[rng.usize(..2)];
            let proof = Prover::prove(&board, turn, winner, 4, 2_000, &mut rng);
            if let Some(proof) = proof.filter(|proof| proof.nodes().len() > 1 || rng.u8(..10) == 0)
            {
                return proof;
            }
        }
    };
    (0..300 * rounds).map(&mut prove).collect()
});

/// A random square of 6 to 8 cells a side. On the larger boards it is a corner, and the rest is a dead draw.
fn crowded_board(rule: Rule, winner: Color, rng: &mut Rng) -> Plain {
    let size = rng.choice([6, 7, 7, 7, 7, 8, 8, 8, 8, 16, 17]).unwrap();
    let game = Game {
        rule,
        board: Board::bounded(size).unwrap(),
    };
    let mut board = Plain::new(&Position::empty(game));
    let (mut corner, rest): (Vec<Point>, _) = game
        .board
        .cells()
        .unwrap()
        .partition(|cell| cell.x.min(cell.y) >= i32::from(size) - 8);
    for cell in rest {
        board = board.with(cell, COLORS[(cell.x + 2 * cell.y) as usize / 2 % 2]);
    }
    rng.shuffle(&mut corner);
    let winner_share = rng.u8(45..70);
    for &cell in &corner[rng.usize(8..24)..] {
        let color = if rng.u8(..100) < winner_share {
            winner
        } else {
            winner.opponent()
        };
        let next = board.with(cell, color);
        if !board.makes_five(color, cell) && next.five_point(color).is_none() {
            board = next;
        }
    }
    board
}

fn text(certificate: &Certificate) -> String {
    let mut bytes = Vec::new();
    certificate.write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Checks both ways, and fails unless they agree.
fn judged(certificate: &Certificate) -> Option<Checked> {
    let result = check(certificate, &CheckOptions::default());
    assert!(
        !matches!(result, Err(CheckError::Undecided(_))),
        "{}",
        text(certificate)
    );
    assert_eq!(
        result.is_ok(),
        Literal::accepts(certificate),
        "{result:?}\n{}",
        text(certificate)
    );
    result.ok()
}

fn assert_right(certificate: &Certificate) -> Checked {
    judged(certificate).unwrap_or_else(|| panic!("wrong:\n{}", text(certificate)))
}

fn moved_to(certificate: &Certificate, board: &Plain) -> Option<Certificate> {
    let position = board.position(certificate.position().turn())?;
    Certificate::new(position, certificate.winner(), certificate.nodes().to_vec()).ok()
}

/// The certificate with one change to its stones or its nodes.
fn damaged(certificate: &Certificate, rng: &mut Rng) -> Option<Certificate> {
    let board = Plain::new(certificate.position());
    let winner = certificate.winner();
    let cell = rng.choice(board.cells_with(None))?;
    let mut nodes = certificate.nodes().to_vec();
    let id = rng.usize(..nodes.len());
    let node = &mut nodes[id];
    let link = rng.choice(0..id as u32).map(Link::to);
    let reply = rng.choice(0..node.replies.len());
    match rng.u8(..11) {
        0..3 => return moved_to(certificate, &board.with(cell, winner.opponent())),
        3 => return moved_to(certificate, &board.with(cell, winner)),
        4 => {
            return moved_to(
                certificate,
                &board.with(rng.choice(board.cells_with(Some(COLORS[id % 2])))?, None),
            );
        }
        5 => node.play = Some(cell),
        6 => node.other = link.filter(|_| rng.bool()),
        7 => drop(node.replies.remove(reply?)),
        8 => node.replies[reply?].1 = link?,
        9 => node.replies[reply?].1.map = rng.choice(board.game.board.symmetries()?)?,
        _ => node.replies.push((cell, link?)),
    }
    Certificate::new(certificate.position().clone(), winner, nodes).ok()
}

/// Adds loser stones, as many and on as low levels as the zone allows, and expects the win to hold.
/// Returns the number added.
fn assert_promise(certificate: &Certificate, zone: &Zone, rng: &mut Rng) -> usize {
    let mut board = Plain::new(certificate.position());
    let mut cells = board.cells_with(None);
    rng.shuffle(&mut cells);
    if rng.bool() {
        cells.sort_by_key(|&cell| zone.level(cell));
    }
    let mut levels: Vec<u8> = Vec::new();
    for cell in cells {
        levels.push(zone.level(cell));
        if (1..=5).all(|j| levels.iter().filter(|&&level| level <= j).count() < usize::from(j)) {
            board = board.with(cell, certificate.winner().opponent());
        } else {
            levels.pop();
        }
    }
    // The zone of a winner who is to move may let the loser have a five that comes too late to count.
    if let Some(burdened) = moved_to(certificate, &board) {
        assert!(
            Literal::accepts(&burdened),
            "{}\n{}",
            text(certificate),
            text(&burdened)
        );
    }
    levels.len()
}

#[test]
fn checker_agrees_on_right_and_damaged_certificates() {
    let mut rng = Rng::with_seed(2);
    let mut verdicts = [0; 2];
    for certificate in CROWDED.iter() {
        assert_right(certificate);
        let mut current = certificate.clone();
        for _ in 0..30 {
            let Some(next) = damaged(&current, &mut rng) else {
                continue;
            };
            let checked = judged(&next);
            verdicts[usize::from(checked.is_some())] += 1;
            if let Some(checked) = checked {
                assert_promise(&next, &checked.zone, &mut rng);
                current = next;
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}

#[test]
fn zones_keep_their_promise() {
    let mut rng = Rng::with_seed(3);
    let mut stones = 0;
    for certificate in CROWDED.iter() {
        let zone = assert_right(certificate).zone;
        assert_eq!(Zone::from_bytes(&zone.to_bytes()).unwrap(), zone);
        stones += (0..10)
            .map(|_| assert_promise(certificate, &zone, &mut rng))
            .sum::<usize>();
    }
    assert!(stones > 10 * CROWDED.len(), "{stones}");
}

#[test]
fn every_form_reads_back() {
    for certificate in CROWDED.iter().take(100) {
        let mut packed = Vec::new();
        certificate.write_packed(&mut packed).unwrap();
        for bytes in [
            text(certificate).into_bytes(),
            certificate.to_bytes(),
            packed,
        ] {
            assert_eq!(&Certificate::read(bytes.as_slice()).unwrap(), certificate);
        }
    }
}

/// Plays one game with random replies, and expects a right certificate at each turn and then the five.
fn assert_follows(certificate: &Certificate, rng: &mut Rng) {
    let winner = certificate.winner();
    let mut position = certificate.position().clone();
    let mut cursor = certificate.cursor();
    let mut moves = Vec::new();
    while position.outcome().is_none() {
        let board = Plain::new(&position);
        let mut replies = board.cells_with(None);
        replies.retain(|&cell| board.is_legal(position.turn(), cell));
        let block = board
            .five_point(winner)
            .filter(|block| replies.contains(block));
        let Some(point) = cursor.winner_move().or(block).or(rng.choice(replies)) else {
            return;
        };
        let rest = certificate.follow(&moves).unwrap();
        assert_eq!(rest.position(), &position);
        assert_right(&rest);
        assert!(cursor.play(point));
        position.play(point).unwrap();
        moves.push(point);
    }
    assert_eq!(position.outcome(), Some(five_game::Outcome::Won(winner)));
    assert_eq!(certificate.follow(&moves), None);
}

#[test]
fn followed_and_mapped_certificates_are_right() {
    let mut rng = Rng::with_seed(4);
    for certificate in CROWDED.iter() {
        assert_follows(certificate, &mut rng);
        let map = rng
            .choice(certificate.position().game().board.symmetries().unwrap())
            .unwrap();
        let mapped = certificate.mapped(map).unwrap();
        assert_right(&mapped);
        assert_promise(
            &mapped,
            &assert_right(certificate).zone.mapped(map),
            &mut rng,
        );
    }
}

#[test]
fn main_lines_end_in_the_winners_five() {
    for certificate in CROWDED
        .iter()
        .filter(|proof| proof.position().game().rule != Rule::Renju)
    {
        let mut position = certificate.position().clone();
        certificate
            .main_line()
            .into_iter()
            .for_each(|point| position.play(point).unwrap());
        assert_eq!(
            position.outcome(),
            Some(five_game::Outcome::Won(certificate.winner()))
        );
    }
}

/// Does what a coordinator does: proves the pass and the replies that it leaves open, each by itself.
fn stitched(position: &Position, takes_pass: bool, rng: &mut Rng) -> Option<(Certificate, Zone)> {
    let (loser, winner) = (position.turn(), position.turn().opponent());
    let board = Plain::new(position);
    let mut builder = Builder::new();
    let mut prove = |board: &Plain| {
        let proof = match board.five_point(winner) {
            None => Prover::prove(board, winner, winner, 4, 2_000, rng)?,
            play => Certificate::new(
                board.position(winner)?,
                winner,
                vec![Node {
                    play,
                    ..Node::default()
                }],
            )
            .ok()?,
        };
        Some((Link::to(builder.import(&proof)), assert_right(&proof).zone))
    };
    let (other, pass) = match takes_pass && board.five_point(winner).is_none() {
        true => prove(&board).map(|(link, zone)| (Some(link), Some(zone)))?,
        false => (None, None),
    };
    let demand = Demand::of(position, pass)?;
    let (mut replies, mut zones) = (Vec::new(), BTreeMap::new());
    for &reply in demand.replies() {
        assert_eq!(demand.met_by(&zones), None);
        let (link, zone) = prove(&board.with(reply, loser))?;
        replies.push((reply, link));
        zones.insert(reply, zone);
    }
    builder.add(Node {
        play: None,
        replies,
        other,
    });
    let certificate = builder.finish(position.clone(), winner).unwrap();
    Some((certificate, demand.met_by(&zones).unwrap()))
}

#[test]
fn no_position_is_stitched_that_the_loser_can_hold() {
    let mut rng = Rng::with_seed(7);
    // Not stitched, by the pass or a five, and by every reply.
    let mut counts = [0; 3];
    for certificate in CROWDED.iter() {
        let (mut board, loser) = (
            Plain::new(certificate.position()),
            certificate.winner().opponent(),
        );
        for _ in 0..3 {
            let Some(position) = board
                .position(loser)
                .filter(|position| position.outcome().is_none())
            else {
                break;
            };
            for takes_pass in [true, false] {
                let Some((whole, zone)) = stitched(&position, takes_pass, &mut rng) else {
                    counts[0] += 1;
                    continue;
                };
                assert_right(&whole);
                assert_promise(&whole, &zone, &mut rng);
                counts[1 + usize::from(!takes_pass && whole.root().replies.len() > 1)] += 1;
            }
            board = board.with(rng.choice(board.cells_with(None)).unwrap(), loser);
        }
    }
    assert!(counts.iter().all(|&count| count >= 10), "{counts:?}");
}

#[test]
fn stitched_certificates_are_right_and_keep_their_combined_zones() {
    let mut rng = Rng::with_seed(5);
    let mut count = 0;
    for certificate in CROWDED.iter() {
        let mut cursor = certificate.cursor();
        let first_move = cursor.winner_move();
        first_move
            .into_iter()
            .for_each(|point| assert!(cursor.play(point)));
        let Some((whole, zone)) = stitched(&cursor.position(), true, &mut rng) else {
            continue;
        };
        assert_right(&whole);
        assert_promise(&whole, &zone, &mut rng);
        if let Some(point) = first_move {
            let mut nodes = whole.nodes().to_vec();
            nodes.last_mut().unwrap().play = Some(point);
            let parent =
                Certificate::new(certificate.position().clone(), whole.winner(), nodes).unwrap();
            assert_promise(
                &parent,
                &zone.with_winner_move(certificate.position(), point),
                &mut rng,
            );
        }
        count += 1;
    }
    assert!(count > 100, "{count}");
}

#[test]
fn replies_left_out_by_symmetry_survive_turning() {
    let mut rng = Rng::with_seed(6);
    let game = Game {
        rule: Rule::Freestyle,
        board: Board::bounded(7).unwrap(),
    };
    for (black, turn) in [
        ("c4 d4 e4 d3 d5", Color::White),
        ("c4 e4 d3 d5", Color::Black),
        ("c4 e4 d3 d5", Color::White),
        ("c3 d3 c4 d4", Color::White),
    ] {
        let position =
            Position::from_stones(game, &parse_cells(black, game.board).unwrap(), &[], turn)
                .unwrap();
        let certificate = Prover::prove(
            &Plain::new(&position),
            turn,
            Color::Black,
            4,
            u64::MAX,
            &mut rng,
        )
        .expect(black);
        assert!(assert_right(&certificate).omits_mirrors, "{black}");
        let listed = certificate.with_mirrors_listed();
        assert!(!assert_right(&listed).omits_mirrors, "{black}");
        for map in [Map::new(3, 6, 6), Map::new(5, 6, 0)] {
            assert_right(&certificate.mapped(map).unwrap());
        }
        for _ in 0..4 {
            assert_follows(&certificate, &mut rng);
            for original in [&certificate, &listed] {
                let changed = damaged(original, &mut rng);
                if let Some((checked, changed)) =
                    changed.and_then(|changed| Some((judged(&changed)?, changed)))
                {
                    assert_promise(&changed, &checked.zone, &mut rng);
                }
            }
        }
    }
}
