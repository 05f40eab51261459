//! `five verify`, `five convert` and `five forbidden`, run as a user would.

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const OPEN_THREE: &str = "\
five-proof 1
rule freestyle
board 15
black 2,3 3,3 4,3
white 9,9 9,11
turn black
winner black
0 5,3
";

struct Folder(TempDir);

impl Folder {
    fn with(certificate: &str) -> Folder {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("in.proof"), certificate).unwrap();
        Folder(folder)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_five"));
        command
            .args(arguments.split(' '))
            .current_dir(self.0.path());
        command
    }

    /// Expects an exit status, and some words on standard output or, for bad input, on standard error.
    fn expect(&self, arguments: &str, status: i32, words: &str) {
        let output = self.command(arguments).output().unwrap();
        let said = String::from_utf8_lossy(if status == 2 {
            &output.stderr
        } else {
            &output.stdout
        });
        assert!(
            output.status.code() == Some(status) && said.contains(words),
            "{arguments}: {output:?}"
        );
    }
}

#[test]
fn verify_has_a_status_for_each_verdict() {
    Folder::with(OPEN_THREE).expect(
        "verify in.proof",
        0,
        "verified: black wins\nfreestyle, board 15, black c4,d4,e4",
    );
    Folder::with(&OPEN_THREE.replace("0 5,3", "0 6,3")).expect(
        "verify in.proof",
        1,
        "in the line g4 f4",
    );
    Folder::with(&OPEN_THREE[..OPEN_THREE.len() - 2]).expect("verify in.proof", 2, "line 8");
    let far_apart = OPEN_THREE
        .replace("board 15", "board unbounded")
        .replace("9,9", "9000,9");
    Folder::with(&far_apart).expect("verify in.proof", 3, "undecided");
}

#[test]
fn bad_arguments_get_their_cause() {
    let folder = Folder::with(OPEN_THREE);
    for (arguments, cause) in [
        ("verify absent.proof", "cannot read absent.proof"),
        ("verify in.proof --threads 0", "from 1 to 1024"),
        ("verify in.proof --seconds nan", "a number of seconds"),
        (
            "convert in.proof out.txt",
            ".proof (text) or .five (binary)",
        ),
        (
            "convert in.proof absent/out.five",
            "cannot write absent/out.five",
        ),
        ("forbidden h8h8", "move 2: h8 is played twice"),
        ("forbidden h8 --rule caro", "unknown rule `caro`"),
        (
            "forbidden --black h8 --white z1",
            "--white: cell 1: z1 is off the 15x15 board",
        ),
        ("forbidden h8 --turn white", "cannot be used with"),
    ] {
        folder.expect(arguments, 2, cause);
    }
}

#[test]
fn convert_goes_there_and_back_and_leaves_no_drafts() {
    let folder = Folder::with(OPEN_THREE);
    folder.expect("convert in.proof packed.five", 0, "");
    folder.expect("verify packed.five", 0, "verified");
    folder.expect("convert packed.five back.proof", 0, "");
    assert!(
        fs::read(folder.0.path().join("packed.five"))
            .unwrap()
            .starts_with(b"\x89FIVE")
    );
    assert_eq!(
        fs::read_to_string(folder.0.path().join("back.proof")).unwrap(),
        OPEN_THREE
    );
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 3);
}

#[test]
fn forbidden_takes_moves_or_a_diagram() {
    let folder = Folder::with("");
    folder.expect("forbidden f8 a1 g8 a3 h9 a5 h10", 0, "h8\n");
    folder.expect(
        "forbidden --black f8,g8,h9,h10,a1,b1,c1,e1,f1 --turn black",
        0,
        "d1,h8\n",
    );
}

#[test]
fn a_closed_pipe_keeps_the_status() {
    let folder = Folder::with(OPEN_THREE);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = folder
        .command("verify in.proof")
        .stdout(writer)
        .stderr(Stdio::null())
        .status()
        .unwrap();
    assert_eq!(status.code(), Some(0));
}
