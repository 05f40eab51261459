use std::collections::HashSet;
use std::path::Path;

use five_game::Color::{Black, White};
use five_game::{Board, Color, Game, Map, Outcome, Point, Position, Rule, parse_cells};
use five_records::{Export, Record, Verdict, Verdicts};

use crate::verdicts::{RULES, after, game, labels, random, replay, titled, verdict, winners};
use crate::{cell, line, node, read};

const FORMS: [Export; 4] = [Export::RenLib, Export::Sgf, Export::Yixin, Export::Table];

fn cells(text: &str) -> Vec<Point> {
    parse_cells(text, Board::UNBOUNDED).unwrap()
}

fn set(start: &str, proved: Vec<Verdict>) -> Verdicts {
    Verdicts {
        game: proved[0].position.game(),
        start: cells(start),
        proved,
    }
}

fn diagram(game: Game, black: &str, white: &str, turn: Color) -> Verdict {
    Verdict {
        position: Position::from_stones(game, &cells(black), &cells(white), turn).unwrap(),
        outcome: Outcome::Won(White),
        play: None,
    }
}

fn through(verdicts: &Verdicts, form: Export) -> Record {
    let exported = verdicts.export(form).unwrap();
    assert_eq!(
        (exported.written, exported.left_out),
        (verdicts.proved.len(), 0)
    );
    read("a", exported.bytes)
}

#[test]
fn forms_have_names() {
    for (form, name) in FORMS.into_iter().zip(["lib", "sgf", "db", "tsv"]) {
        assert_eq!((form.to_string(), name.parse()), (name.into(), Ok(form)));
        let path = format!("a.b.{}", name.to_uppercase());
        assert_eq!(Export::of_path(Path::new(&path)), Some(form));
    }
    assert_eq!(Export::of_path(Path::new("db")), None);
    let refusal = "psq".parse::<Export>().unwrap_err().to_string();
    assert!(refusal.ends_with("expected lib, sgf, db or tsv"));
}

#[test]
fn a_tree_labels_exactly_the_proved_moves() {
    let cases = [
        (Export::RenLib, 15, ""),
        (Export::Sgf, 15, "h8h9"),
        (Export::Sgf, 20, "g7i8f9"),
        (Export::Yixin, 15, "h8"),
        (Export::Yixin, 20, ""),
    ];
    for (seed, (form, size, start)) in (0..).zip(cases) {
        for game in RULES.map(|rule| game(rule, size)) {
            let verdicts = random(game, &cells(start), 60, seed);
            let (record, winners) = (through(&verdicts, form), winners(&verdicts));
            assert_eq!(titled(&record, game), winners);
            assert!(form == Export::Yixin || line(&record).starts_with(start));
            let mut expanded = HashSet::new();
            for (node, position) in replay(&record, game) {
                let notes = record.tree.notes(node);
                if notes.title.contains("another order")
                    || position.stone_count() < cells(start).len()
                {
                    continue;
                }
                assert!(expanded.insert(position.key()));
                for play in game.board.cells().unwrap() {
                    let winner = after(&position, play).and_then(|next| winners.get(&next.key()));
                    let label =
                        winner.map(|&winner| if winner == position.turn() { "W" } else { "L" });
                    assert_eq!(notes.labels.get(&play).map(String::as_str), label);
                }
            }
        }
    }
}

#[test]
fn crowded_positions_get_legal_orders() {
    for game in RULES.map(|rule| game(rule, 15)) {
        let verdicts = random(game, &cells("h8i9"), 1500, 7);
        assert_eq!(
            titled(&through(&verdicts, Export::Sgf), game),
            winners(&verdicts)
        );
        let rows = five_tables::parse(&verdicts.export(Export::Table).unwrap().bytes).unwrap();
        assert_eq!(rows.len(), verdicts.proved.len());
        for (row, verdict) in rows.into_iter().zip(&verdicts.proved) {
            assert!(row.moves.unwrap().starts_with(&verdicts.start));
            assert_eq!(row.position.outcome(), None);
            assert_eq!(row.position.key(), verdict.position.key());
            assert_eq!(row.outcome, Some(verdict.outcome));
        }
    }
}

#[test]
fn the_same_verdicts_give_the_same_file() {
    let verdicts = random(game(Rule::Renju, 15), &cells("h8"), 200, 1);
    for form in FORMS {
        assert_eq!(verdicts.export(form), verdicts.export(form));
    }
}

#[test]
fn a_label_is_for_the_player_of_its_move() {
    let game = Game::default();
    let proved = vec![
        verdict(game, "h8", Black, None),
        verdict(game, "h8h7", Black, None),
        verdict(game, "h8g7", White, None),
    ];
    let record = through(&set("h8", proved), Export::RenLib);
    assert_eq!(labels(&record, 0), "h8 W");
    assert_eq!(
        labels(&record, 1),
        "g7 W, h7 L, i7 W, g8 L, i8 L, g9 W, h9 L, i9 W"
    );
    assert_eq!(line(&record), "h8i9");
    assert_eq!(record.tree.notes(node(&record, 2)).title, "white wins");
}

#[test]
fn the_moves_of_one_position_hang_under_one_node() {
    let game = Game::default();
    let replies = ["g8", "i7", "j9", "a1", "g10"];
    let proved = replies.map(|reply| verdict(game, &format!("h8h9j11o14m2{reply}"), Black, None));
    let record = through(&set("h8h9j11", proved.into()), Export::Sgf);
    assert_eq!(record.tree.move_count(), 5 + replies.len());
    assert_eq!(labels(&record, 5), "a1 L, i7 L, g8 L, j9 L, g10 L");
}

#[test]
fn a_winning_move_may_make_five() {
    let moves = "h8a1i8a2j8a4k8b7";
    for game in RULES.map(|rule| game(rule, 15)) {
        let verdicts = set(moves, vec![verdict(game, moves, Black, Some("l8"))]);
        assert_eq!(labels(&through(&verdicts, Export::RenLib), 8), "l8 W");
        assert_eq!(
            titled(&through(&verdicts, Export::Yixin), game),
            winners(&verdicts)
        );
    }
}

#[test]
fn a_foul_gets_no_label() {
    let (game, moves) = (game(Rule::Renju, 15), "f8a1g8a3h9a5h10b7");
    let proved = vec![
        verdict(game, moves, Black, Some("h8")),
        verdict(game, "h8a1g8a3h9a5h10b7f8", Black, None),
    ];
    let record = through(&set("", proved), Export::Sgf);
    let nodes = replay(&record, game);
    let key = Position::parse(game, moves).unwrap().key();
    let (node, _) = nodes.iter().find(|(_, at)| at.key() == key).unwrap();
    assert!(record.tree.notes(*node).labels.is_empty());
}

#[test]
fn a_form_leaves_out_what_it_cannot_hold() {
    let game = game(Rule::Renju, 15);
    let proved = vec![
        verdict(game, "h8h9", Black, Some("i9")),
        diagram(game, "h8,i8,j9", "", White),
        diagram(game, "h8", "a1", White),
        diagram(game, "e8,f8,g8,h8,i8,j8", "a1,a3,a5,a7,a9", White),
    ];
    let verdicts = set("h8", proved);
    let counts = FORMS.map(|form| {
        verdicts
            .export(form)
            .map(|file| (file.written, file.left_out))
    });
    assert_eq!(counts, [(1, 3), (1, 3), (2, 2), (4, 0)].map(Ok));
    let table = verdicts.export(Export::Table).unwrap().bytes;
    assert!(table.starts_with(
        b"rule\tsize\tmoves\tblack\twhite\tturn\twinner\tmove\n\
          renju\t15\th8h9\th8\th9\tblack\tblack\ti9\n\
          renju\t15\t\th8,i8,j9\t\twhite\twhite\t\n"
    ));
    let rows = five_tables::parse(&table).unwrap();
    let positions = verdicts.proved.iter().map(|at| &at.position);
    assert!(rows.iter().map(|row| &row.position).eq(positions));
}

#[test]
fn an_overline_is_not_reached_through_a_five() {
    let game = game(Rule::Standard, 15);
    let verdicts = set(
        "",
        vec![diagram(game, "e8,f8,g8,h8,i8,j8", "a1,a3,a5,a7,a9", White)],
    );
    assert_eq!(
        titled(&through(&verdicts, Export::Sgf), game),
        winners(&verdicts)
    );
}

/// The block cannot be built without fouls unless b3 and b4, the farthest stones, come early.
#[test]
fn an_unlikely_order_is_found() {
    let game = game(Rule::Renju, 15);
    let (black, white) = (
        "c3,d3,e3,c4,d4,e4,c5,d5,e5",
        "b3,b4,h9,j8,k10,i11,g10,j6,l7",
    );
    let verdicts = set("", vec![diagram(game, black, white, Black)]);
    assert_eq!(
        titled(&through(&verdicts, Export::Sgf), game),
        winners(&verdicts)
    );
    let rows = five_tables::parse(&verdicts.export(Export::Table).unwrap().bytes).unwrap();
    assert!(rows[0].moves.is_some());
    assert_eq!(rows[0].position, verdicts.proved[0].position);
}

#[test]
fn only_the_table_holds_every_board() {
    let refusals = |game| {
        let verdicts = set("", vec![verdict(game, "h8", Black, None)]);
        FORMS.map(|form| verdicts.export(form).is_err())
    };
    assert_eq!(
        refusals(game(Rule::Standard, 22)),
        [true, false, false, false]
    );
    assert_eq!(
        refusals(game(Rule::Standard, 23)),
        [true, false, true, false]
    );
    let game = Game {
        board: Board::UNBOUNDED,
        ..Game::default()
    };
    assert_eq!(refusals(game), [true, true, true, false]);

    let map = Map::new(5, -30, 4);
    let far = Verdict {
        position: Position::parse(game, "h8i10(-1,3)h9")
            .unwrap()
            .mapped(map)
            .unwrap(),
        outcome: Outcome::Won(Black),
        play: Some(map.apply(cell("g7"))),
    };
    let table = set("h8i10", vec![far]).export(Export::Table).unwrap().bytes;
    assert!(table.ends_with(b"unbounded\th8i10(-1,3)h9\t(-1,3),h8\th9,i10\tblack\tblack\tg7\n"));
    assert_eq!(five_tables::parse(&table).unwrap().len(), 1);
}

#[test]
fn no_verdicts_give_the_start_alone() {
    let mut verdicts = Verdicts {
        game: Game::default(),
        start: cells("h8g7"),
        proved: Vec::new(),
    };
    assert_eq!(line(&through(&verdicts, Export::RenLib)), "h8g7");
    verdicts.start.push(cell("h8"));
    assert!(
        verdicts
            .export(Export::Sgf)
            .unwrap_err()
            .to_string()
            .contains("played twice")
    );
}
