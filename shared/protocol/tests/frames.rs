//! The bytes of version 2 are a promise to workers that are already running.

use std::fmt::Debug;

use five_game::{Color, Game, Point, Position};
use five_protocol::*;

fn pinned<M: Message + PartialEq + Debug>(message: M, body: &[u8]) {
    let frame = [b"five\0\x02", &[M::KIND][..], body].concat();
    assert_eq!(encode(&message), frame);
    assert_eq!(decode::<M>(&frame).unwrap(), message);
    for length in 0..frame.len() {
        assert!(decode::<M>(&frame[..length]).is_err(), "cut to {length}");
    }
    assert!(decode::<M>(&[&frame[..], &[0]].concat()).is_err());
}

fn task() -> Task {
    Task {
        position: Position::parse(Game::default(), "h8i9").unwrap(),
        winner: Color::White,
        passes: 2,
    }
}

/// Freestyle, 15, black 7,7, white 8,8, Black's turn; White to win, after two passes.
const TASK: [u8; 12] = [0, 1, 15, 1, 14, 14, 1, 16, 16, 0, 1, 2];

fn ticket() -> Ticket {
    Ticket {
        job: JobId(2),
        tasks: vec![task()],
        budget_millis: 40,
        seal: [7; 16],
    }
}

fn ticket_bytes() -> Vec<u8> {
    [&[2, 1][..], &TASK, &[40], &[7; 16]].concat()
}

fn report(findings: Vec<Finding>) -> Report {
    Report {
        ticket: ticket(),
        effort: Effort {
            nodes: 3,
            ants: 4,
            millis: 5,
        },
        results: vec![TaskResult { findings }],
    }
}

fn finding() -> Finding {
    Finding {
        parent: Some(0),
        step: Some(Point::new(-1, 2)),
        prior: 0.5,
        remaining: f32::INFINITY,
        ants: 7,
        proof: Some(ProofBytes(vec![9])),
    }
}

#[test]
fn every_message_keeps_its_bytes() {
    let kinds = [
        LeaseRequest::KIND,
        LeaseReply::KIND,
        Heartbeat::KIND,
        Instruction::KIND,
        Report::KIND,
        Receipt::KIND,
        Registration::KIND,
        Credentials::KIND,
        CheckRequest::KIND,
        CheckReply::KIND,
    ];
    assert_eq!(kinds, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    pinned(Registration { name: "ann".into() }, b"\x03ann");
    pinned(
        Credentials {
            worker: WorkerId(300),
            token: "ab".into(),
        },
        b"\xfb\x2c\x01\x02ab",
    );
    pinned(
        LeaseRequest {
            name: "ann".into(),
            after: Some(JobId(2)),
        },
        b"\x03ann\x01\x02",
    );
    let job = Job {
        ticket: ticket(),
        hint_moves: vec![Point::new(3, 4)],
        hint_proofs: vec![ProofBytes(vec![8, 9])],
    };
    pinned(
        LeaseReply::Job(job),
        &[&[0][..], &ticket_bytes(), &[1, 6, 8, 1, 2, 8, 9]].concat(),
    );
    pinned(LeaseReply::Wait { pause_millis: 9 }, &[1, 9]);
    pinned(LeaseReply::Finished { pause_millis: 9 }, &[2, 9]);
    pinned(
        LeaseReply::Refute(ticket(), Defence::Blockade),
        &[&[3][..], &ticket_bytes(), &[1]].concat(),
    );
    pinned(Heartbeat { job: JobId(2) }, &[2]);
    pinned(Instruction::Continue { pause_millis: 9 }, &[0, 9]);
    pinned(Instruction::ReportNow, &[1]);
    let findings = [
        1, 1, 0, 1, 1, 4, 0, 0, 0, 0x3f, 0, 0, 0x80, 0x7f, 7, 1, 1, 9,
    ];
    pinned(
        report(vec![finding()]),
        &[&ticket_bytes()[..], &[3, 4, 5, 1], &findings].concat(),
    );
    pinned(
        Receipt {
            accepted: 1,
            known: 2,
            refused: vec!["no".into()],
        },
        b"\x01\x02\x01\x02no",
    );
}

#[test]
fn a_wrong_frame_is_named_for_what_it_is() {
    assert!(matches!(
        decode::<Instruction>(b"<html>502"),
        Err(DecodeError::Foreign)
    ));
    assert!(matches!(
        decode::<Instruction>(b"five\0\x01\x04\0"),
        Err(DecodeError::Version(1))
    ));
    assert!(matches!(
        decode::<Instruction>(b"five\0\x02\x02\0"),
        Err(DecodeError::Kind { found: 2, .. })
    ));
}

#[test]
fn impossible_positions_and_overlong_lists_are_malformed() {
    let mut frame = encode(&report(Vec::new()));
    let size = frame.iter().position(|&byte| byte == 15).unwrap();
    frame[size] = 5;
    assert!(
        decode::<Report>(&frame)
            .unwrap_err()
            .to_string()
            .contains("off the 5x5 board")
    );
    assert!(decode::<Report>(&encode(&report(vec![finding(); MAX_FINDINGS]))).is_ok());
    let overlong = encode(&report(vec![finding(); MAX_FINDINGS + 1]));
    assert!(
        decode::<Report>(&overlong)
            .unwrap_err()
            .to_string()
            .contains("at most 4096")
    );
}

#[test]
fn a_checking_machines_messages_keep_their_bytes() {
    let order = CheckOrder {
        id: 1,
        task: task(),
        proof: ProofBytes(vec![9]),
        max_visits: 2,
        max_millis: 3,
    };
    pinned(
        CheckReply { order: Some(order) },
        &[&[1, 1][..], &TASK, &[1, 9, 2, 3]].concat(),
    );
    let approval = Approval {
        zone: vec![1, 4],
        play: Some(Point::new(1, 2)),
        map: (5, 14, 0),
        visits: 6,
        nodes: 7,
        amended: None,
    };
    let ruled = |ruling| CheckRequest {
        ruling: Some((1, ruling)),
    };
    pinned(
        ruled(Ruling::Right(approval)),
        &[1, 1, 0, 2, 1, 4, 1, 2, 4, 5, 28, 0, 6, 7, 0],
    );
    pinned(ruled(Ruling::Wrong("no".into())), b"\x01\x01\x01\x02no");
    pinned(ruled(Ruling::Undecided("no".into())), b"\x01\x01\x02\x02no");
}

#[test]
fn a_token_stays_out_of_logs() {
    let credentials = Credentials {
        worker: WorkerId(1),
        token: "secret".into(),
    };
    assert!(!format!("{credentials:?}").contains("secret"));
}
