//! Leases, heartbeats, and the log of ordinary work.

use five_proof::{Certificate, CheckOptions, check};
use five_protocol::*;

use crate::mock::{EASY, HARD, Mock, TOKEN, job};
use crate::process::{Home, Worker, registered};

#[test]
fn a_report_echoes_the_ticket_and_holds_right_proofs() {
    let (mock, _home, mut worker) = registered(&[]);
    let wait = LeaseReply::Wait { pause_millis: 0 };
    mock.take(LEASE_PATH).answer::<LeaseRequest>(&wait);
    assert_eq!(mock.lease(7, &EASY).after, None);
    let report: Report = mock.take(REPORT_PATH).answer(&Receipt {
        refused: vec!["red\x1b[31m\nline".to_owned()],
        ..Receipt::default()
    });
    assert_eq!(
        (&report.ticket, report.results.len()),
        (&job(7, &EASY).ticket, 2)
    );
    for (task, result) in report.ticket.tasks.iter().zip(report.results) {
        let proof = Certificate::from_bytes(&result.findings[0].proof.as_ref().unwrap().0).unwrap();
        assert_eq!(proof.position(), &task.position);
        check(&proof, &CheckOptions::default()).unwrap();
    }
    assert_eq!(mock.lease(8, &EASY).after, Some(JobId(7)));
    worker.logs("job 0000000000000007 started");
    worker.logs(r"red\u{1b}[31m\nline");
}

#[test]
fn a_worker_that_waits_long_says_why() {
    let (mock, _home, mut worker) = registered(&[]);
    for pause_millis in [10_000, 0] {
        (mock.take(LEASE_PATH)).answer::<LeaseRequest>(&LeaseReply::Wait { pause_millis });
    }
    worker.logs("waiting for a job: ");
}

#[test]
fn failed_heartbeats_leave_the_job_running_until_it_is_recalled() {
    let (mock, _home, _worker) = registered(&[]);
    mock.lease(1, &HARD);
    mock.take(HEARTBEAT_PATH).page(502);
    drop(mock.take(HEARTBEAT_PATH));
    let go_on = Instruction::Continue { pause_millis: 0 };
    mock.take(HEARTBEAT_PATH).answer::<Heartbeat>(&go_on);
    let beat = mock.take(HEARTBEAT_PATH);
    assert_eq!(mock.waiting(REPORT_PATH), 0);
    assert_eq!(
        beat.answer::<Heartbeat>(&Instruction::ReportNow).job,
        JobId(1)
    );
    let findings = &mock.acknowledge().results[0].findings;
    assert!(findings.len() > 1 && findings[0].proof.is_none());
}

#[test]
fn an_empty_job_is_given_back_and_an_oversized_one_is_not_read() {
    let (mock, _home, mut worker) = registered(&[]);
    let mut huge = job(1, &EASY);
    huge.hint_proofs = vec![ProofBytes(vec![0; 4 << 20])];
    mock.take(LEASE_PATH)
        .answer::<LeaseRequest>(&LeaseReply::Job(huge));
    worker.logs("the answer is larger than");
    mock.lease(2, &[]);
    let report = mock.acknowledge();
    assert_eq!((report.ticket.job, report.results), (JobId(2), Vec::new()));
}

#[test]
fn the_usual_log_has_no_line_for_each_job() {
    let (mock, home) = (Mock::new(), Home::new());
    let worker = Worker::spawn(
        home.command(&mock.url)
            .args(["--exit-when-idle", "--verbose=no"]),
    );
    mock.register(TOKEN);
    for id in 0..20 {
        mock.lease(id, &EASY);
        mock.acknowledge();
    }
    mock.finish();
    let log = worker.exits(0, "20 jobs done, 20 proofs accepted");
    assert!(log.lines().count() < 8, "{log}");
}

#[tokio::test]
async fn a_worker_in_another_program_needs_no_folder() {
    let mock = Mock::new();
    let settings = five_worker::Settings::new(&mock.url);
    let script = tokio::task::spawn_blocking(move || {
        mock.register(TOKEN);
        mock.lease(1, &EASY);
        mock.take(REPORT_PATH).page(502);
        mock.acknowledge()
    });
    let mut report = None;
    let running = five_worker::run(settings, async { report = script.await.ok() });
    fn can_be_spawned(_: &impl Send) {}
    can_be_spawned(&running);
    running.await.unwrap();
    assert_eq!(report.unwrap().results.len(), 2);
}
