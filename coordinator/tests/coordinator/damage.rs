//! A journal with a flipped bit: it is told of, never backed up, and can be mended.

use std::fs;
use std::path::{Path, PathBuf};

use five_migrations::journal::{FILE_NAME, FRAME_HEAD_BYTES, HEADER_BYTES};
use tempfile::{TempDir, tempdir};

use crate::program::{assert_exit, run};
use crate::samples::{assert_whole, sample};
use crate::server::*;

/// In the samples, the first entry is a target.
const IN_A_TARGET: usize = HEADER_BYTES + FRAME_HEAD_BYTES + 2;

fn in_a_proof(file: &Path) -> usize {
    let bytes = fs::read(file).unwrap();
    let start = bytes.windows(5).position(|five| five == b"\x89FIVE");
    start.unwrap() + 8
}

fn flip(file: &Path, at: usize) {
    let mut bytes = fs::read(file).unwrap();
    bytes[at] ^= 1;
    // In place, as a running coordinator may be reading it.
    let mut file = fs::File::options().write(true).open(file).unwrap();
    std::io::Write::write_all(&mut file, &bytes).unwrap();
}

/// The sample, its journal, and its backup.
fn folder_with_backup() -> (TempDir, PathBuf, String) {
    let folder = sample(2);
    let (journal, backup) = (folder.path().join(FILE_NAME), folder.path().join("backup"));
    (folder, journal, backup.to_str().unwrap().to_owned())
}

#[track_caller]
fn assert_no_backup(folder: &Path, backup: &str, cause: &str) {
    let good = fs::read(backup).unwrap();
    assert_exit(run("backup", folder, &[backup]), 2, cause);
    assert!(fs::read(backup).unwrap() == good);
}

#[test]
fn a_damaged_journal_never_replaces_a_backup_and_is_mended_from_it() {
    let (folder, journal, backup) = folder_with_backup();
    let (whole, folder) = (fs::read(&journal).unwrap(), folder.path());
    let proof = in_a_proof(&journal);
    let cut = || fs::write(&journal, &whole[..9000]).unwrap();
    let harms: [(&dyn Fn(), &str); 4] = [
        (&|| flip(&journal, proof), "journal is damaged"),
        (&|| flip(&journal, IN_A_TARGET), "journal is damaged"),
        (&|| flip(&journal, whole.len() - 1), "journal is damaged"),
        (&cut, "shorter"),
    ];
    for (harm, cause) in harms {
        harm();
        assert_no_backup(folder, &backup, cause);
        let mended = run("audit", folder, &["--mend-from", &backup]);
        assert_exit(mended, 0, "sound: 544 nodes, 162 of them proved");
        assert!(fs::read(&journal).unwrap() == whole);
    }
    assert_exit(run("backup", folder, &[&backup]), 0, "wrote");
}

#[test]
fn a_damaged_store_is_neither_backed_up_nor_rebuilt_by_a_backup() {
    let (folder, _, backup) = folder_with_backup();
    fs::write(folder.path().join("store/conf"), [0xa5; 500]).unwrap();
    assert_no_backup(folder.path(), &backup, "store is damaged");
    assert!(!folder.path().join("store.old").exists());
}

#[test]
fn the_backup_of_another_folder_mends_nothing() {
    let (ours, (_theirs, _, backup)) = (tempdir().unwrap(), folder_with_backup());
    Server::start(ours.path()).import(&open_three_text("9,7"));
    let before = fs::read(ours.path().join(FILE_NAME)).unwrap();
    let mend = |backup: &str| run("audit", ours.path(), &["--mend-from", backup]);
    assert_exit(mend(&backup), 2, "another folder");
    assert_eq!(fs::read(ours.path().join(FILE_NAME)).unwrap(), before);

    // A twin, which has gone its own way since.
    let twin = tempdir().unwrap();
    assert_exit(run("backup", ours.path(), &[&backup]), 0, "wrote");
    assert_exit(run("restore", twin.path(), &[&backup]), 0, "restored");
    for (folder, moves) in [(&ours, "h8h9"), (&twin, "h8i9")] {
        let server = Server::start(folder.path());
        (server.coordinator.add_target(&position(moves), None)).unwrap();
    }
    assert_exit(run("backup", twin.path(), &[&backup]), 0, "wrote");
    assert_exit(mend(&backup), 2, "another folder");
}

#[test]
fn a_running_coordinator_tells_of_damage_and_gives_no_backup() {
    for is_at_start in [true, false] {
        let (folder, journal, backup) = folder_with_backup();
        let harm = || flip(&journal, in_a_proof(&journal));
        is_at_start.then(harm);
        let server = Server::start(folder.path());
        let address = server.url.trim_start_matches("http://");
        fs::write(folder.path().join("address"), address).unwrap();
        if is_at_start {
            wait_until(|| server.get("/readyz").send().unwrap().status() == 503);
        } else {
            assert_exit(run("backup", folder.path(), &[&backup]), 0, "wrote");
            harm();
        }
        assert_no_backup(folder.path(), &backup, "journal is damaged");
        assert_problem(server.get("/readyz"), 503, "journal is damaged");
        assert_eq!(server.json("/api/v1/status")["journal_damage"], 1);
        let metrics = server.get("/metrics").send().unwrap().text().unwrap();
        assert!(metrics.contains("\nfive_journal_damage 1"), "{metrics}");
        assert!(server.try_lease(WORKER, "test").is_some());
    }
}

#[test]
fn a_lost_proof_is_told_of_when_it_is_asked_for_and_can_be_imported_again() {
    let folder = tempdir().unwrap();
    let journal = folder.path().join(FILE_NAME);
    let server = Server::start(folder.path());
    server.import(&open_three_text("9,7"));
    flip(&journal, in_a_proof(&journal));
    let proof = server.get(&format!("/api/v1/proof?moves={OPEN_THREE}"));
    assert_problem(proof, 500, "log");
    assert_problem(server.get("/readyz"), 503, "journal is damaged");
    server.import(&open_three_text("9,7"));
    drop(server);
    let rebuilt = run("audit", folder.path(), &["--rebuild"]);
    assert_exit(rebuilt, 0, "1 of them proved");
}

#[test]
fn backups_go_on_once_an_audit_has_passed_the_damage() {
    let (folder, journal, backup) = folder_with_backup();
    let folder = folder.path();
    flip(&journal, IN_A_TARGET);
    assert_exit(run("audit", folder, &[]), 0, "are damaged");
    assert_exit(run("backup", folder, &[&backup]), 0, "wrote");

    flip(&journal, in_a_proof(&journal));
    assert_exit(run("audit", folder, &[]), 1, "no whole proof");
    assert_no_backup(folder, &backup, "journal is damaged");
    assert_exit(run("audit", folder, &["--rebuild"]), 0, "are damaged");
    assert_exit(run("backup", folder, &[&backup]), 0, "wrote");
    let restored = tempdir().unwrap();
    assert_exit(run("restore", restored.path(), &[&backup]), 0, "restored");
}

#[test]
fn a_backup_that_lacks_a_proof_is_restored_only_by_a_rebuild() {
    let ((_folder, _, backup), restored) = (folder_with_backup(), tempdir().unwrap());
    // With the right hash, as if the damage had been copied.
    let mut bytes = fs::read(&backup).unwrap();
    bytes[in_a_proof(Path::new(&backup))] ^= 1;
    bytes.truncate(bytes.len() - blake3::OUT_LEN);
    bytes.extend(blake3::hash(&bytes).as_bytes());
    fs::write(&backup, &bytes).unwrap();

    let restored = restored.path().join("data");
    assert_exit(run("restore", &restored, &[&backup]), 2, "lost proofs");
    assert!(!restored.exists());
    let saved = five_coordinator::save_backup(&restored, |file| file.write_all(&bytes));
    assert!(saved.unwrap_err().to_string().contains("damaged") && !restored.exists());

    let rebuilt = run("restore", &restored, &[&backup, "--rebuild"]);
    assert_exit(rebuilt, 0, "are damaged");
    let status = Server::start(&restored).json("/api/v1/status");
    assert_eq!(status["nodes"]["pieces"], 113);
}

#[test]
fn a_restore_that_was_cut_short_does_not_open_and_can_be_run_again() {
    let ((_folder, _, backup), restored) = (folder_with_backup(), tempdir().unwrap());
    let restored = restored.path();
    fs::write(restored.join("restore.unfinished"), "").unwrap();
    fs::create_dir(restored.join("store")).unwrap();
    assert_exit(run("audit", restored, &[]), 2, "cut short");
    assert_exit(run("restore", restored, &[&backup]), 0, "restored");
    assert_whole(restored);
}
