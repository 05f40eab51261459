//! Replays tables of recorded games and Renju diagrams that are kept outside the repository:
//! `FIVE_CASES=FOLDER cargo test -p five-game --test recorded -- --ignored`.

use std::collections::BTreeMap;

use five_game::{Color, Game, Outcome, Position, Rule, parse_cells, parse_moves};

/// The rows of a tab-separated file, without its header.
fn table(name: &str) -> Vec<Vec<String>> {
    let folder = std::env::var("FIVE_CASES").expect("FIVE_CASES names the folder of the tables");
    let text = std::fs::read_to_string(std::path::Path::new(&folder).join(name)).expect(name);
    let rows: Vec<_> = text
        .lines()
        .skip(1)
        .map(|line| line.split('\t').map(String::from).collect())
        .collect();
    assert!(!rows.is_empty(), "{name} is empty");
    rows
}

/// Columns: rule, size, result, moves.
#[test]
#[ignore = "needs FIVE_CASES"]
fn games_replay_to_their_results() {
    for row in ["games.tsv", "games-drawn.tsv", "games-forbidden-end.tsv"]
        .into_iter()
        .flat_map(table)
    {
        let game = Game {
            rule: row[0].parse().unwrap(),
            board: row[1].parse().unwrap(),
        };
        let moves = parse_moves(&row[3], game.board).unwrap();
        let expected = match row[2].as_str() {
            // Tournaments stop a Renju game after 200 moves.
            "draw" if game.rule == Rule::Renju && moves.len() == 200 => None,
            "draw" => Some(Outcome::Draw),
            winner => Some(Outcome::Won(winner.parse().unwrap())),
        };
        assert_eq!(
            Position::from_moves(game, &moves).map(|end| end.outcome()),
            Ok(expected),
            "{row:?}"
        );
    }
}

/// Columns as above. `--nocapture` shows how many games each foul ended.
#[test]
#[ignore = "needs FIVE_CASES"]
fn games_lost_by_a_foul_name_it() {
    let mut counts = BTreeMap::new();
    for row in table("games-forbidden-end.tsv") {
        let game = Game {
            rule: row[0].parse().unwrap(),
            board: row[1].parse().unwrap(),
        };
        let moves = parse_moves(&row[3], game.board).unwrap();
        let (&last, earlier) = moves.split_last().unwrap();
        let end = Position::from_moves(game, &moves).unwrap();
        assert_eq!(end.outcome(), Some(Outcome::Won(Color::White)), "{row:?}");
        let foul = end.foul(last).unwrap_or_else(|| panic!("{row:?}"));
        let before = Position::from_moves(game, earlier).unwrap();
        assert_eq!(before.ruling(last).unwrap().foul(), Some(foul), "{row:?}");
        *counts.entry(foul.to_string()).or_insert(0) += 1;
    }
    println!("{counts:?}");
}

/// Columns: black, white, forbidden, whether that list is complete, legal.
#[test]
#[ignore = "needs FIVE_CASES"]
fn diagrams_have_their_forbidden_cells() {
    let game = Game {
        rule: Rule::Renju,
        ..Game::default()
    };
    for row in table("forbidden.tsv") {
        let cells = |column: usize| parse_cells(&row[column], game.board).unwrap();
        let position = Position::from_stones(game, &cells(0), &cells(1), Color::Black).unwrap();
        let found = position.forbidden_points();
        for cell in game.board.cells().unwrap() {
            if position.at(cell).is_none() {
                let foul = position.ruling(cell).unwrap().foul();
                assert_eq!(foul.is_some(), found.contains(&cell), "{cell} in {row:?}");
            }
        }
        assert!(cells(2).iter().all(|cell| found.contains(cell)), "{row:?}");
        assert!(cells(4).iter().all(|cell| !found.contains(cell)), "{row:?}");
        assert!(row[3] != "yes" || found.len() == cells(2).len(), "{row:?}");
    }
}
