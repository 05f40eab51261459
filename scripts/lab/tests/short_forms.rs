//! Each experiment in a short form. `cargo test --workspace` builds the programs that they start.

use std::process::Command;

fn lab(arguments: &str) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_five-lab"))
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_proof_completes_among_kills_faults_and_liars() {
    let printed = lab(
        "chaos h8h11 --seed 7 --kills 24 --reports-a-kill 1 --job-millis 100 --memory 128 --seconds 300",
    );
    for expected in [
        " 6 kills of the coordinator",
        " 2 of those with the store set back",
        "lies: ",
        "network faults: ",
    ] {
        assert!(printed.contains(expected), "{printed}");
    }
}

#[test]
fn the_simulation_repeats_itself_and_more_workers_take_less_virtual_time() {
    let simulate = || lab("simulate h8h9i9g7 --workers 1,8 --memory 256");
    let printed = simulate();
    assert_eq!(printed, simulate());
    let speed_up = printed
        .lines()
        .nth(2)
        .unwrap()
        .split_whitespace()
        .nth(2)
        .unwrap();
    assert!(speed_up.parse::<f32>().unwrap() > 1.5, "{printed}");
}

#[test]
fn the_simulation_reads_a_table_as_a_spreadsheet_saves_it() {
    let folder = tempfile::tempdir().unwrap();
    let simulate = |text: &str| {
        let path = folder.path().join("targets.csv");
        std::fs::write(&path, text).unwrap();
        lab(&format!(
            "simulate --targets {} --workers 1 --memory 64",
            path.display()
        ))
    };
    assert_eq!(
        simulate("Targets\r\nRule;Size;Moves\r\nfreestyle; 15,0 ;h8a1i8a3\r\n"),
        simulate("rule\tsize\tmoves\nfreestyle\t15\th8a1i8a3\n")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_load_benchmark_gets_every_request_answered() {
    let printed = lab(
        "load --nodes 5000 --workers 20 --job-millis 2000 --queries-per-second 100 --query-seconds 1",
    );
    assert!(
        printed.contains("peak memory") && printed.contains(" 0 results refused"),
        "{printed}"
    );
}
