use five_game::{Color, Game, Position, parse_moves};
use five_proof::Certificate;
use five_records::{Format, Library, Record};

use crate::{cell, open};

fn library(game: Game, sgf: impl AsRef<[u8]>) -> Result<Library, String> {
    Library::read(game, open("a.sgf", sgf).unwrap()).map_err(|cause| cause.to_string())
}

fn suisei() -> Certificate {
    let bytes = include_bytes!("../../../../proofs/renju-openings/i13-suisei.five");
    Certificate::read(&bytes[..]).unwrap()
}

#[test]
fn a_line_counts_through_passes_and_up_to_what_no_game_has() {
    let sgf = "(;GM[4]SZ[15];B[hh]LB[hg:L][ig:L/2]\
        (;W[hg];B[ig];W[ig];B[aa])(;W[ig];W[aa])(;W[];B[gg])(;AB[aa];W[bb]))(;GM[4]SZ[15];B[oo])";
    let library = library(Game::default(), sgf).unwrap();
    let mut moves = Vec::from_iter(library.moves().iter().map(|play| {
        let stones = play.position.stone_count();
        (stones, play.cell, play.is_lost, play.is_after_pass)
    }));
    moves.sort();
    let expected = [
        (0, "o1", false, false),
        (0, "h8", false, false),
        (1, "g9", false, true),
        (1, "h9", true, false),
        (1, "i9", true, false),
        (2, "i9", false, false),
    ];
    assert_eq!(moves, expected.map(|(a, b, c, d)| (a, cell(b), c, d)));
}

#[test]
fn a_file_that_gives_no_hints_is_refused_with_the_cause() {
    let refusal = |sgf: &str| library(Game::default(), sgf).unwrap_err();
    assert_eq!(
        refusal("(;GM[4]SZ[15];B[hh])(;GM[4]SZ[19];B[hh])"),
        "the file has a game on board 19, and not on board 15"
    );
    assert_eq!(
        refusal("(;GM[4]SZ[15]AB[hh];W[hg])"),
        "the file has no moves from the empty board"
    );
}

#[test]
fn of_a_large_file_the_moves_above_the_largest_branches_stay() {
    let leaves = "(;W[aa])".repeat(250_000);
    let sgf = format!("(;GM[4]SZ[15](;B[gg];W[ff];B[ee];W[dd])(;B[hh]{leaves}))").repeat(2);
    let library = library(Game::default(), sgf).unwrap();
    let cells = library.moves().iter().map(|play| play.cell.to_string());
    assert_eq!(String::from_iter(cells), "h8g9f10e11".repeat(2));
}

#[test]
fn a_skeleton_gives_the_certificates_moves_and_no_hint_to_the_loser() {
    let certificate = suisei();
    let game = certificate.position().game();
    let record = Record::skeleton(&certificate, 1501).unwrap();
    assert_eq!(record.tree.move_count(), 3 + 1501);
    let library = library(game, record.to_bytes(Format::Sgf).unwrap()).unwrap();

    // Depth first, so the cursors of a move's line are those that came last for fewer plies.
    let start = certificate.position();
    let mut cursors = vec![certificate.cursor()];
    let below = &library.moves()[start.stone_count()..];
    assert_eq!(&below[0].position, start);
    let are_lost = library.moves()[..3].iter().map(|play| play.is_lost);
    assert!(are_lost.eq([false, false, true]));
    for play in below {
        let reaching = |cursor: &five_proof::Cursor<'_>| {
            let mut passed = cursor.clone();
            cursor.position() == play.position
                || passed.pass() && passed.position() == play.position
        };
        while !reaching(cursors.last().unwrap()) {
            cursors.pop();
        }
        let mut cursor = cursors.last().unwrap().clone();
        assert!(cursor.position() == play.position || cursor.pass());
        assert!(cursor.play(play.cell));
        assert_eq!(play.is_lost, play.position.turn() == Color::Black);
        cursors.push(cursor);
    }
    assert!(below.iter().any(|play| play.is_after_pass));
}

#[test]
fn a_skeleton_spends_its_moves_on_the_hard_replies() {
    let bytes = include_bytes!("../../../../proofs/freestyle-15.five");
    let certificate = Certificate::read(&bytes[..]).unwrap();
    let record = Record::skeleton(&certificate, 2000).unwrap();
    let library = library(Game::default(), record.to_bytes(Format::Sgf).unwrap()).unwrap();
    let moves_after = |moves| {
        let start = Position::parse(Game::default(), moves).unwrap();
        let mut reply = None;
        let is_below = |play: &&five_records::LibraryMove| {
            if play.position.stone_count() == 1 {
                reply = play.position.after(play.cell);
            }
            reply.as_ref().is_some_and(|it| it.holds_image_of(&start))
        };
        library.moves().iter().filter(is_below).count()
    };
    assert!(moves_after("h8i9") > 5 * moves_after("h8a1"));
    assert!(moves_after("h8i9") > 20);
}

#[test]
fn a_skeleton_needs_a_game_that_leads_to_it_and_a_size_that_a_library_may_have() {
    let refusal = |certificate, moves| {
        Record::skeleton(certificate, moves)
            .unwrap_err()
            .to_string()
    };
    let whole = suisei();
    assert_eq!(
        refusal(&whole, 0),
        "a skeleton may have from 1 to 199997 moves"
    );
    let mut passed = whole.cursor();
    let first = parse_moves("j9", whole.position().game().board).unwrap()[0];
    assert!(passed.play(first) && passed.pass());
    assert!(refusal(&passed.certificate().unwrap(), 10).contains("no game leads"));
}
