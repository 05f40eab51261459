//! Imported certificates: format 2, their indexes, and the command that takes many.

use std::fs;
use std::path::{Path, PathBuf};

use five_game::{Board, Color, Game, Map, Point, Position, format_moves, parse_moves};
use five_proof::{AnyCertificate, Certificate, CheckOptions};
use tempfile::tempdir;

use crate::program::{assert_exit, run};
use crate::server::{OPEN_THREE, Server, TOKEN, assert_problem, open_three_text, wait_until};
use crate::stitching::play_out;

/// Black's move makes two open threes. The far node extends the row, so a reply on it needs the column.
const CROSS: &str = "\
five-proof 2
rule freestyle
board unbounded
black 0,-1 -1,0 1,0 0,1
white -12,-12 12,-12 -12,12 12,12
turn black
winner black
move 0,0
far 50,50
0 2,0
reply 3,0
1 0,2
reply 2,0
1 0,2
";

pub fn unbounded() -> Game {
    Game {
        board: Board::UNBOUNDED,
        ..Game::default()
    }
}

/// The moves that lead to [`CROSS`] and then `more`, under a map.
fn cross_moves(more: &[(i32, i32)], map: Map) -> Vec<Point> {
    let stones = [(0, -1), (-1, 0), (1, 0), (0, 1)].into_iter();
    let moves = stones.zip([(-12, -12), (12, -12), (-12, 12), (12, 12)]);
    let moves = moves.flat_map(<[_; 2]>::from).chain(more.iter().copied());
    moves.map(|(x, y)| map.apply(Point::new(x, y))).collect()
}

pub fn assert_far_proof(server: &Server, moves: &[Point]) {
    let path = format!(
        "/api/v1/proof?board=unbounded&moves={}",
        format_moves(moves)
    );
    for form in ["text/plain", "application/octet-stream"] {
        let body = server.get(&path).header("accept", form).send().unwrap();
        let proof = AnyCertificate::read(&body.bytes().unwrap()[..]).unwrap();
        let position = Position::from_moves(unbounded(), moves).unwrap();
        assert_eq!(proof.position(), &position);
        proof.check(&CheckOptions::default()).unwrap();
    }
}

#[test]
fn format_2_answers_for_every_reply_and_outlasts_a_rebuild() {
    let folder = tempdir().unwrap();
    let mut server = Server::start(folder.path());
    let upload =
        |text: &str| (server.post("/api/v1/imports").bearer_auth(TOKEN)).body(text.to_owned());
    let wrong = CROSS.replace("reply 2,0\n1 0,2", "reply 2,0\n1 2,0");
    assert_problem(upload(&wrong), 422, "fails its check");
    let start = cross_moves(&[], Map::IDENTITY);
    assert_eq!(server.ask(unbounded(), &start)["verdict"], "unknown");
    for _ in 0..2 {
        assert_eq!(upload(CROSS).send().unwrap().status(), 201);
    }
    let position = Position::from_moves(unbounded(), &start).unwrap();
    server.coordinator.add_target(&position, None).unwrap();

    for flags in [&[][..], &["--rebuild"]] {
        let audit = || assert_exit(run("audit", folder.path(), flags), 0, "sound");
        server = server.restart(folder.path(), audit);
        assert_eq!(
            server.json("/api/v1/status")["targets"][0]["verdict"],
            "black"
        );
        for map in [Map::IDENTITY, Map::new(5, 300, -41)] {
            let answer = server.ask(unbounded(), &cross_moves(&[], map));
            assert_eq!(answer["move"], map.apply(Point::new(0, 0)).to_string());
            let answer = server.ask(unbounded(), &cross_moves(&[(0, 0)], map));
            let children = answer["children"].as_array().unwrap();
            assert!(children.len() > 100);
            assert!(children.iter().all(|child| child["answer"].is_string()));
            assert_far_proof(&server, &cross_moves(&[], map));
            assert_far_proof(&server, &cross_moves(&[(0, 0)], map));

            for reply in [(2, 0), (0, -3), (1, 1), (20, 3), (-990_000, 77)] {
                let mut moves = cross_moves(&[(0, 0), reply], map);
                let path = format!(
                    "/api/v1/study?board=unbounded&moves={}",
                    format_moves(&moves)
                );
                if reply.0 > -100 {
                    server.checked_proof(unbounded(), &moves);
                }
                for cell in server.json(&path)["line"].as_array().unwrap() {
                    moves.push(cell.as_str().unwrap().parse().unwrap());
                }
                let end = Position::from_moves(unbounded(), &moves).unwrap();
                assert_eq!(end.outcome(), Some(five_game::Outcome::Won(Color::Black)));
            }
        }
    }
}

fn index_files(data: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(data.join("proof-index")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_large_proof_is_read_from_its_index_which_is_made_anew_when_damaged_or_lost() {
    let shipped = include_bytes!("../../../proofs/freestyle-13.five");
    let whole = Certificate::read(&shipped[..]).unwrap();
    let game = whole.position().game();
    let moves = &whole.main_line()[..8];
    let branch = whole.follow(moves).unwrap();
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    server.coordinator.import(branch).unwrap();
    let [file] = &index_files(folder.path())[..] else {
        panic!("an import has one index");
    };
    let sound = fs::read(file).unwrap();

    let mut damaged = sound.clone();
    damaged[..sound.len() / 2].fill(7);
    fs::write(file, damaged).unwrap();
    server.checked_proof(game, moves);
    assert!(fs::read(file).unwrap() == sound);

    let server = server.restart(folder.path(), || fs::remove_file(file).unwrap());
    wait_until(|| file.exists());

    // So nothing is unpacked to answer.
    let journal = folder.path().join("journal");
    let mut bytes = fs::read(&journal).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(journal, bytes).unwrap();
    play_out(&server, game, moves, Color::Black, 1);
}

#[test]
fn import_takes_files_and_folders_and_goes_on_past_a_bad_one() {
    let folder = tempdir().unwrap();
    let (data, proofs) = (folder.path().join("data"), folder.path().join("proofs"));
    fs::create_dir_all(proofs.join("deeper")).unwrap();
    let import = |paths: &[&Path]| {
        let names: Vec<&str> = paths.iter().map(|path| path.to_str().unwrap()).collect();
        run("import", &data, &names)
    };
    fs::write(proofs.join("README.md"), "no certificate").unwrap();
    assert_exit(import(&[&proofs]), 2, "has no file");
    fs::write(proofs.join("a.proof"), open_three_text("12,12")).unwrap();
    fs::write(proofs.join("deeper/cross.PROOF"), CROSS).unwrap();
    assert_exit(import(&[&proofs]), 1, "stored 1 of 2");

    let server = Server::start(&data);
    let start = cross_moves(&[], Map::IDENTITY);
    assert_eq!(server.ask(unbounded(), &start)["verdict"], "black");
    let other = folder.path().join("three.txt");
    fs::write(&other, open_three_text("9,7")).unwrap();
    assert_exit(
        import(&[&proofs, &other]),
        1,
        "a.proof: the coordinator answered 422",
    );
    assert_exit(
        import(&[&proofs.join("README.md"), &other]),
        2,
        "stored 1 of 2",
    );
    let moves = parse_moves(OPEN_THREE, Board::default()).unwrap();
    assert_eq!(server.ask(Game::default(), &moves)["verdict"], "black");
}
