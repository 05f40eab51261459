//! Who gets which job, and for how long.

use std::collections::HashSet;
use std::time::Duration;

use five_game::{Color, Point};
use five_proof::Certificate;
use five_protocol::{Finding, HEARTBEAT_PATH, Heartbeat, Instruction, Job, JobId, Task, WorkerId};
use tempfile::tempdir;

use crate::server::{OPEN_THREE, Server, WORKER, finding, open_three_text, position, proved};

fn lease(server: &Server, worker: u64) -> Job {
    (0..100)
        .find_map(|_| server.try_lease(WorkerId(worker), "test"))
        .unwrap()
}

fn beat(server: &Server, job: JobId) -> Instruction {
    server.call(
        HEARTBEAT_PATH,
        &Heartbeat {
            worker: WORKER,
            job,
        },
    )
}

#[test]
fn workers_get_different_replies_to_the_best_move() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let task = Task {
        position: position("h8i9g10a1"),
        winner: Color::Black,
        passes: 0,
    };
    server.coordinator.add_target(&task.position, None).unwrap();
    server.report(
        &Task {
            winner: Color::White,
            ..task.clone()
        },
        vec![finding(None, None, f32::INFINITY)],
    );
    let worked = |parent, cell, remaining| Finding {
        ants: 5000,
        ..finding(Some(parent), cell, remaining)
    };
    let best = Point::new(6, 7);
    let mut findings = vec![
        finding(None, None, 1e6),
        worked(0, Some(best), 1e6),
        worked(0, Some(Point::new(5, 5)), 1e12),
        worked(1, None, 1e5),
    ];
    findings.extend((0..12).map(|x| worked(1, Some(Point::new(x, 3)), 1e5)));
    server.report(&task, findings);

    let tasks: Vec<Task> = (0..12)
        .flat_map(|worker| lease(&server, worker).tasks)
        .collect();
    assert_eq!(tasks.iter().collect::<HashSet<_>>().len(), tasks.len());
    // A scout may go anywhere.
    let below_best = tasks
        .iter()
        .filter(|task| task.position.at(best) == Some(Color::Black));
    assert!(below_best.count() >= 9, "{tasks:?}");
}

#[test]
fn a_silent_worker_loses_its_job() {
    let folder = tempdir().unwrap();
    let server = Server::with_lease_timeout(folder.path(), Duration::from_millis(50));
    server
        .coordinator
        .add_target(&position(OPEN_THREE), None)
        .unwrap();
    let lost = lease(&server, WORKER.0);
    assert!((2..100).any(|worker| lease(&server, worker).tasks == lost.tasks));
    assert_eq!(beat(&server, lost.id), Instruction::ReportNow);
}

#[test]
fn a_job_is_recalled_when_its_target_is_proved() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let task = Task {
        position: position(OPEN_THREE),
        winner: Color::Black,
        passes: 0,
    };
    server.coordinator.add_target(&task.position, None).unwrap();
    let job = lease(&server, WORKER.0);
    assert_eq!(beat(&server, job.id), Instruction::Continue);
    server.report(
        &task,
        vec![proved(
            &Certificate::read(open_three_text("9,7").as_bytes()).unwrap(),
        )],
    );
    assert_eq!(beat(&server, job.id), Instruction::ReportNow);
}
