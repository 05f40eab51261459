//! What a power cut or a bad disk leaves of a data folder, and backups and audits.

use std::fs;
use std::io::Write;
use std::path::Path;

use five_game::Color;
use five_migrations::journal::FILE_NAME;
use five_migrations::schema::{self, Entry};
use five_migrations::{decode, encode};
use tempfile::tempdir;

use crate::program::{assert_exit, run};
use crate::samples::{assert_whole, copy_folder, sample};
use crate::server::{OPEN_THREE, Server, WORKER, open_three, position, task};

fn audit(folder: &Path) -> (i32, String) {
    run("audit", folder, &[])
}

#[test]
fn an_acknowledged_proof_outlives_whatever_becomes_of_the_store() {
    let (folder, earlier) = (tempdir().unwrap(), tempdir().unwrap());
    let (store, journal) = (folder.path().join("store"), folder.path().join(FILE_NAME));
    let server =
        Server::start(folder.path()).restart(folder.path(), || copy_folder(&store, earlier.path()));
    server
        .coordinator
        .add_target(&position(OPEN_THREE), None)
        .unwrap();
    assert_eq!(
        server
            .report(&task(OPEN_THREE, Color::Black), vec![open_three("9,7")])
            .accepted,
        1
    );
    let tear = || {
        fs::File::options()
            .append(true)
            .open(&journal)
            .unwrap()
            .write_all(b"\xf5ent\x40\0\0\0half")
            .unwrap()
    };
    let remove = || fs::remove_dir_all(&store).unwrap();
    let set_back = || {
        remove();
        copy_folder(earlier.path(), &store);
    };
    let garble = |name: &str| fs::write(store.join(name), [0xa5; 5000]).unwrap();
    let harms: [&dyn Fn(); 5] = [&tear, &set_back, &remove, &|| garble("db"), &|| {
        garble("conf")
    }];
    let mut server = server;
    for harm in harms {
        server = server.restart(folder.path(), harm);
        let status = server.json("/api/v1/status");
        assert_eq!(status["targets"][0]["verdict"], "black");
        assert_eq!(status["credits"][0]["proofs"], 1);
        assert_eq!(
            server
                .lease_request(WORKER, "test")
                .send()
                .unwrap()
                .status(),
            200
        );
    }
    drop(server);
    assert_eq!(
        audit(folder.path()),
        (0, "sound: 2 nodes, 1 of them proved\n".to_owned())
    );
}

#[test]
fn a_journal_that_is_lost_or_cut_is_named_and_never_made_anew() {
    let folder = sample(2);
    let path = folder.path().join(FILE_NAME);
    let whole = fs::read(&path).unwrap();
    let mut with_other_secret = whole.clone();
    with_other_secret[20] ^= 1;
    for (bytes, cause) in [
        (&whole[..9000], "shorter"),
        (&with_other_secret, "start of the journal"),
    ] {
        fs::write(&path, bytes).unwrap();
        assert_exit(audit(folder.path()), 2, cause);
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
    fs::remove_file(&path).unwrap();
    assert_exit(
        run("audit", folder.path(), &["--rebuild"]),
        2,
        "journal is missing",
    );
    assert_exit(
        audit(&folder.path().join("typo")),
        2,
        "no coordinator's data",
    );
    fs::write(&path, whole).unwrap();
    assert_whole(folder.path());
}

#[test]
fn damage_in_the_journal_costs_only_the_verdicts_that_rest_on_it() {
    let folder = sample(2);
    let path = folder.path().join(FILE_NAME);
    let mut bytes = fs::read(&path).unwrap();
    let first_proof = bytes
        .windows(5)
        .position(|five| five == b"\x89FIVE")
        .unwrap();
    bytes[first_proof + 8] ^= 1;
    fs::write(&path, bytes).unwrap();
    assert_exit(audit(folder.path()), 1, "no whole proof");
    assert_exit(
        run("audit", folder.path(), &["--rebuild"]),
        0,
        "are damaged",
    );
    let status = Server::start(folder.path()).json("/api/v1/status");
    assert_eq!(status["nodes"]["pieces"], 113);
    let verdicts = [0, 1, 2].map(|index| status["targets"][index]["verdict"].clone());
    assert_eq!(verdicts, ["unknown", "black", "black"]);
}

/// Changes the first node that `change` says it has changed.
fn tamper(folder: &Path, change: impl Fn(&mut schema::Node) -> bool) {
    let db = sled::open(folder.join("store")).unwrap();
    for (key, page) in db.scan_prefix([schema::PAGE]).map(Result::unwrap) {
        let mut records: Vec<Vec<u8>> = decode(&page).unwrap();
        for index in 0..records.len() {
            let mut node: schema::Node = decode(&records[index]).unwrap();
            if change(&mut node) {
                records[index] = encode(&node);
                db.insert(key, encode(&records)).unwrap();
                db.flush().unwrap();
                return;
            }
        }
    }
    panic!("no node is of that kind");
}

#[test]
fn an_audit_finds_a_store_that_says_more_or_less_than_its_proofs() {
    let is_piece = |node: &schema::Node| {
        matches!(
            &node.proof,
            Some(schema::Proof {
                source: schema::Source::Piece { .. },
                ..
            })
        )
    };
    let without_a_reply =
        |node: &mut schema::Node| match node.proof.as_mut().map(|proof| &mut proof.source) {
            Some(schema::Source::Children(edges)) if edges.len() > 2 => {
                edges.remove(0).step.is_some()
            }
            _ => false,
        };
    let with_an_empty_zone = |node: &mut schema::Node| {
        node.proof
            .iter_mut()
            .for_each(|proof| proof.findings.zone = vec![1, 4]);
        is_piece(node)
    };
    let without_its_proof = |node: &mut schema::Node| {
        let had_piece = is_piece(node);
        (node.proof, node.head.is_proved) = (None, false);
        had_piece
    };
    let with_a_wrong_edge = |node: &mut schema::Node| {
        node.edges.iter_mut().for_each(|(edge, _)| edge.child += 1);
        !node.edges.is_empty() && node.proof.is_none()
    };
    let resting_on_a_wrong_edge =
        |node: &mut schema::Node| match node.proof.as_mut().map(|proof| &mut proof.source) {
            Some(schema::Source::Children(edges)) if edges.len() > 2 => {
                edges[0].child = edges[1].child;
                true
            }
            _ => false,
        };
    type Change<'a> = &'a dyn Fn(&mut schema::Node) -> bool;
    let changes: [(Change, &str); 5] = [
        (&without_a_reply, "does not follow"),
        (&with_an_empty_zone, "zone"),
        (&without_its_proof, "is not in the store"),
        (&with_a_wrong_edge, "edge"),
        (&resting_on_a_wrong_edge, "edge"),
    ];
    for (change, fault) in changes {
        let folder = sample(2);
        tamper(folder.path(), change);
        assert_exit(audit(folder.path()), 1, fault);
        assert_exit(
            run("audit", folder.path(), &["--rebuild"]),
            0,
            "162 of them proved",
        );
    }
}

#[test]
fn a_rebuild_believes_nothing_that_the_journal_says_of_a_proof() {
    use five_migrations::schema::{Findings, Piece, Position, Task};
    let folder = tempdir().unwrap();
    let (canonical, _) = position(OPEN_THREE).canonical();
    let side = |color| {
        canonical
            .stones(color)
            .iter()
            .map(|cell| (cell.x, cell.y))
            .collect()
    };
    let position = Position {
        rule: 0,
        size: Some(15),
        stones: [Color::Black, Color::White].map(side),
        turn: 0,
    };
    let task = Task {
        position,
        winner: 0,
        passes: 0,
    };
    let piece = Piece {
        task: task.clone(),
        line: None,
        worker: None,
        size: 1,
        map: (0, 0, 0),
        findings: Findings {
            zone: vec![1, 4],
            play: Some((1, 1)),
            visits: 1,
        },
        certificate: open_three("12,12").proof.unwrap().0,
    };
    let entries = [
        Entry::Piece(piece),
        Entry::Derived {
            task,
            steps: vec![Some((1, 1))],
        },
    ];
    five_migrations::journal::create(folder.path(), &entries.each_ref().map(encode)).unwrap();
    assert_eq!(Server::start(folder.path()).verdict(OPEN_THREE), "unknown");
    assert_exit(audit(folder.path()), 0, "fails its check");
}

#[test]
fn a_backup_made_while_serving_restores_all_and_a_damaged_one_nothing() {
    let (folder, elsewhere) = (sample(2), tempdir().unwrap());
    let (file, restored) = (
        elsewhere.path().join("five.backup"),
        elsewhere.path().join("data"),
    );
    let name = file.to_str().unwrap();
    let server = Server::start(folder.path());
    fs::write(
        folder.path().join("address"),
        server.url.trim_start_matches("http://"),
    )
    .unwrap();
    assert_exit(run("backup", folder.path(), &[name]), 0, "wrote");
    let while_serving = fs::read(&file).unwrap();
    server.lease(WORKER);
    drop(server);

    let middle = while_serving.len() / 2;
    let flipped = [
        &while_serving[..middle],
        &[!while_serving[middle]],
        &while_serving[middle + 1..],
    ]
    .concat();
    for (bytes, cause) in [
        (&while_serving[..middle], "cut short"),
        (&flipped, "damaged"),
        (b"soup", "not a"),
    ] {
        fs::write(&file, bytes).unwrap();
        assert_exit(run("restore", &restored, &[name]), 2, cause);
        assert!(!restored.exists());
    }
    fs::write(&file, while_serving).unwrap();
    assert_exit(run("restore", folder.path(), &[name]), 2, "data already");
    assert_exit(run("restore", &restored, &[name]), 0, "restored");
    assert_exit(audit(&restored), 0, "544 nodes, 162 of them proved");
    assert_whole(&restored);
    assert_exit(run("backup", &restored, &[name]), 0, "wrote");
    assert_exit(
        run("backup", &elsewhere.path().join("typo"), &[name]),
        2,
        "no coordinator's data",
    );
}
