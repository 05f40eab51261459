//! Merging folders, and mirroring a coordinator.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;

use five_game::{Color, Game, parse_moves};
use tempfile::tempdir;

use crate::database::{map_into, open};
use crate::program::{assert_exit, run};
use crate::samples::sample;
use crate::server::{OPEN_THREE, Server, open_three_text, position};
use crate::stitching::{SKIRMISH, play_out};

fn merge(into: &Path, from: &Path) -> (i32, String) {
    run("merge", into, &[from.to_str().unwrap()])
}

#[test]
fn a_merge_takes_every_kind_of_proof_once() {
    let (source, folder) = (sample(3), tempdir().unwrap());
    assert_exit(merge(folder.path(), source.path()), 0, "0 rejected");
    assert_exit(merge(folder.path(), source.path()), 0, "0 new, 0 known");
    assert_exit(
        run("audit", folder.path(), &["--rebuild"]),
        0,
        "166 of them proved",
    );
    let server = Server::start(folder.path());
    let moves = parse_moves(SKIRMISH, Game::default().board).unwrap();
    play_out(&server, Game::default(), &moves, Color::Black, 0);
    assert_eq!(
        server.json("/api/v1/positions?board=unbounded&moves=h7b2g8n3i8c13h9m14h8")["verdict"],
        "black"
    );
    // The second strategy of a position came too.
    for play in ["j8", "f8"] {
        assert_eq!(server.verdict(&format!("{OPEN_THREE}{play}")), "black");
    }
    let status = server.json("/api/v1/status");
    assert_eq!(status["worker_counts"]["registered"], 0);
    assert_eq!(status["targets"].as_array().unwrap().len(), 0);
    assert_exit(
        merge(folder.path(), folder.path()),
        2,
        "the folder to add to",
    );
    assert_exit(
        merge(folder.path(), &source.path().join("missing")),
        2,
        "no coordinator's data",
    );
}

#[test]
fn a_verdict_that_rests_on_another_proof_of_the_pass_comes_whole() {
    let moves = "g8a1h8o1i8a15h9o15h7";
    let (source, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let map = map_into(&open(source.path()), &position(moves), usize::MAX, 0);
    assert_eq!(map.count(None), 0);
    // Each of the four ends wins after the pass, and leaves other replies open.
    let passed = position(moves).passed();
    let own = open(source.path())
        .certificate(&passed, &[])
        .unwrap()
        .unwrap()
        .play()
        .unwrap();
    let other = if own.y == 7 { "h10" } else { "j8" };
    let node = five_proof::Node {
        play: other.parse().ok(),
        ..Default::default()
    };
    let database = open(folder.path());
    database.keep(
        five_proof::Proved::Win(
            &five_proof::Certificate::new(passed, Color::Black, vec![node]).unwrap(),
        ),
        true,
    );
    database.finish().unwrap();

    let server = Server::start(source.path());
    assert_exit(
        run("mirror", folder.path(), &[&server.url]),
        0,
        "0 rejected",
    );
    assert_exit(run("audit", folder.path(), &[]), 0, "sound");
    let line = parse_moves(moves, Game::default().board).unwrap();
    Server::start(folder.path()).checked_proof(Game::default(), &line);
}

#[test]
fn a_mirror_fetches_what_is_new_and_nothing_private() {
    let (source, folder) = (sample(2), tempdir().unwrap());
    let (server, mirror) = (Server::start(source.path()), Server::start(folder.path()));
    assert_eq!(mirror.verdict(SKIRMISH), "unknown");
    assert_exit(
        run("mirror", folder.path(), &[&server.url]),
        0,
        "0 rejected",
    );
    assert_eq!(mirror.verdict(SKIRMISH), "black");
    server.import(&open_three_text("9,7").replace("0,4", "0,6"));
    assert_exit(
        run("mirror", folder.path(), &[&server.url]),
        0,
        "1 new, 0 known",
    );

    server.lease_request(9, "a private name").send().unwrap();
    let journal = fs::read(source.path().join("journal")).unwrap();
    let feed = server.get("/api/v1/feed").send().unwrap().bytes().unwrap();
    let has = |bytes: &[u8], part: &[u8]| bytes.windows(part.len()).any(|window| window == part);
    assert!(has(&journal, b"test") && !has(&feed, b"test"));
    let forged = server.get("/api/v1/feed?after=63-00").send().unwrap();
    assert_eq!(forged.bytes().unwrap(), feed);
}

#[test]
fn a_mirror_believes_nothing() {
    let (source, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let server = Server::start(source.path());
    server.import(&open_three_text("9,7"));
    let mut feed = server
        .get("/api/v1/feed")
        .send()
        .unwrap()
        .bytes()
        .unwrap()
        .to_vec();
    let bytes = |play| {
        five_proof::Certificate::read(open_three_text(play).as_bytes())
            .unwrap()
            .to_bytes()
    };
    let (right, wrong) = (bytes("9,7"), bytes("9,8"));
    let at = feed
        .windows(right.len())
        .position(|window| window == right)
        .unwrap();
    feed[at..at + right.len()].copy_from_slice(&wrong);

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let head = BufReader::new(&stream).lines().map(Result::unwrap);
            head.take_while(|line| !line.is_empty()).for_each(drop);
            stream
                .write_all(&[b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n", &feed[..]].concat())
                .unwrap();
        }
    });
    for _ in 0..2 {
        assert_exit(run("mirror", folder.path(), &[&url]), 1, "fails its check");
    }
    assert_eq!(Server::start(folder.path()).verdict(OPEN_THREE), "unknown");
}
