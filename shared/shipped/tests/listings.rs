//! The list tells the truth about the files.

use std::fs;
use std::path::Path;

use five_game::{Game, Position};
use five_proof::AnyCertificate;

fn files_in(folder: &Path) -> usize {
    let entries = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    entries
        .map(|path| match path.is_dir() {
            true => files_in(&path),
            false => usize::from(path.extension().is_some_and(|it| it == "five")),
        })
        .sum()
}

#[test]
fn each_file_is_listed_with_its_position_and_first_move() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../proofs");
    // Those draws are found in less time than it takes to look for a proof.
    assert_eq!(
        five_shipped::all().len(),
        files_in(&folder) - files_in(&folder.join("draws"))
    );
    for shipped in five_shipped::all() {
        let certificate = AnyCertificate::read(shipped.bytes).unwrap();
        let mut start = certificate.position().clone();
        assert_eq!(start, shipped.position);
        if let Some(play) = certificate.play() {
            start.play(play).unwrap();
        }
        assert_eq!(start, shipped.start);
        assert_eq!(certificate.plain().is_err(), shipped.is_far());
    }
}

#[test]
fn a_proof_is_ruled_out_by_its_game_and_its_first_stones() {
    let count = |rule: &str, moves| {
        let game = Game {
            rule: rule.parse().unwrap(),
            ..Game::default()
        };
        let position = Position::parse(game, moves).unwrap();
        let all = five_shipped::all().iter();
        all.filter(|shipped| shipped.may_reach(&position)).count()
    };
    let freestyle = ["", "h8", "g7", "g7h8", "g7a1h8"].map(|moves| count("freestyle", moves));
    assert_eq!(freestyle, [1, 1, 0, 0, 1]);
    let renju = ["h8i9", "h8i9h7", "h8g7i8a1"].map(|moves| count("renju", moves));
    assert_eq!(renju, [1, 2, 2]);
}

#[test]
fn a_long_game_unpacks_the_proofs_of_its_own_opening_and_a_short_one_those_first() {
    let game = Game {
        rule: "renju".parse().unwrap(),
        ..Game::default()
    };
    let likely = |moves| {
        let order = five_game::parse_moves(moves, game.board).unwrap();
        let position = Position::from_moves(game, &order).unwrap();
        let black = |proof: &five_shipped::ShippedProof| {
            five_game::format_moves(proof.position.stones(five_game::Color::Black))
        };
        Vec::from_iter(
            five_shipped::likely_for(&position, &order)
                .into_iter()
                .map(black),
        )
    };
    // Gingetsu in a mirror image, then the stones of Kosei.
    assert_eq!(likely("h8g7h9a1f8"), ["h7h8", "", "h8j8"]);
    assert_eq!(likely("h8g7h9a1f8a3o1a5"), ["h7h8", ""]);
}
