//! Takes in the proofs that a colour cannot win: a worker's, and those that are joined of stored parts.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use five_draws::{Claims, Split};
use five_game::{Color, Colors, Point, Position};
use five_proof::{Answer, CheckError, CheckOptions, DrawCertificate, DrawNode, DrawNodes};
use five_protocol::{MAX_REFUTATION_BYTES, Report, Task, WorkerId};

use super::coordinator::Coordinator;
use super::keeping::Checked;
use crate::checking::{StoredPart, approve_given, approve_no_win, reason, recheck_no_win};
use crate::error::Error;
use crate::scheduler::OpenReport;
use crate::volunteers::Offence;

/// No search writes more in a second, so a larger proof is padded, and would only fill the disk.
const BYTES_PER_SECOND: f64 = 4e6;
const FREE_BYTES: usize = 256 << 10;
/// The promises of the largest that a report may hold.
const CHECKER_MB: usize = 512;
const LONGEST_CHECK: Duration = Duration::from_secs(120);

/// A worker's proof that has yet to be checked.
pub struct Offered {
    task: Task,
    bytes: Vec<u8>,
    budget: Duration,
}

impl Coordinator {
    /// Leaves an empty proof in its place.
    pub(super) fn take_refutation(&self, worker: WorkerId, report: &mut Report) -> Option<Offered> {
        (self.refutation_sealer.is_genuine(worker, &report.ticket)).then_some(())?;
        let proof = report
            .results
            .first_mut()?
            .findings
            .first_mut()?
            .proof
            .as_mut()?;
        Some(Offered {
            task: report.ticket.tasks.first()?.clone(),
            bytes: std::mem::take(&mut proof.0),
            budget: Duration::from_millis(report.ticket.budget_millis.into()),
        })
    }

    pub(super) async fn judge_refutation(
        self: &Arc<Self>,
        mut open_report: OpenReport,
        Offered {
            task,
            bytes,
            budget,
        }: Offered,
    ) -> Result<OpenReport, Error> {
        if (self.archive().no_wins.get(&task.position, task.winner)).is_some() {
            open_report.receipt.known += 1;
            return Ok(open_report);
        } else if let Some((_, probed)) = &mut open_report.probe {
            probed.bytes = bytes.len();
        }
        let _checker = self.refutation_checks.acquire().await;
        let options = CheckOptions {
            memory_mb: CHECKER_MB,
            max_visits: Some(open_report.visits),
            deadline: Some(Instant::now() + LONGEST_CHECK),
            ..self.check_options()
        };
        self.blocking(move |coordinator| {
            let (started, wrong) = (Instant::now(), |cause| (Offence::WrongProof, cause));
            let most = FREE_BYTES + (budget.as_secs_f64() * BYTES_PER_SECOND) as usize;
            let checked = match DrawCertificate::from_bytes_within(&bytes, MAX_REFUTATION_BYTES) {
                _ if bytes.len() > most => Err((
                    Offence::OverBudget,
                    "the proof is mostly padding".to_owned(),
                )),
                Err(cause) => Err(wrong(format!("the proof is unreadable: {cause}"))),
                Ok(draw) if draw.position().key() != task.position.key() => {
                    Err(wrong("the proof is of another position".to_owned()))
                }
                Ok(draw) => {
                    approve_no_win(&draw, task.winner, &options).map_err(|cause| match cause {
                        CheckError::Undecided(_) => (Offence::OverBudget, reason(cause)),
                        _ => wrong(reason(cause)),
                    })
                }
            };
            // A check that a shutdown cut short says nothing of the proof.
            coordinator.health.ensure_running()?;
            coordinator.change_blocking(move |scheduler| {
                scheduler.note_check_time(started.elapsed());
                scheduler.conclude_refutation(&mut open_report, checked, Instant::now())?;
                Ok(open_report)
            })
        })
        .await
    }

    /// Stores a freestyle position's blockade if those after its moves are enough. If not, it returns
    /// the moves that [`Split::Open`] has.
    pub(super) fn join_parts(
        &self,
        canonical: &Position,
        attacker: Color,
    ) -> Result<Option<Vec<Point>>, Error> {
        let (archive, mut parts, mut stored) = (self.archive(), Vec::new(), Vec::new());
        for cell in canonical.legal_moves().unwrap_or_default() {
            if let Some(after) = canonical.after(cell)
                && let Some(part) = StoredPart::of(&archive, &after, attacker)?
            {
                parts.push((cell, part.seen_from(&archive, &after, attacker)));
                stored.push((cell, part));
            }
        }
        match Claims::split(canonical, attacker, &parts) {
            Split::Open(moves) => Ok(Some(moves)),
            Split::Whole(top, steps) => {
                stored.retain(|(cell, _)| steps.contains(cell));
                let used = Vec::from_iter(stored.into_iter().map(|(_, part)| part));
                Ok((!self.keep_joined(&top, attacker, &used)?).then(Vec::new))
            }
        }
    }

    /// Gives a position the blockade of its `twin` under freestyle, if that fits. Both are canonical.
    pub(super) fn join_twin(
        &self,
        position: &Position,
        twin: &Position,
        attacker: Color,
    ) -> Result<bool, Error> {
        let archive = self.archive();
        let Some(part) = StoredPart::of(&archive, twin, attacker)? else {
            return Ok(false);
        };
        let (mut nodes, mut roots) = (DrawNodes::default(), [None; 2]);
        let stored = DrawCertificate::from_bytes_within(
            &archive.refutation(part.piece)?.certificate,
            usize::MAX,
        );
        let root = stored.map_err(Error::damaged)?.roots()[attacker as usize];
        roots[attacker as usize] = Some(Answer {
            play: root.and_then(|root| root.play),
            then: nodes.push(DrawNode::EMPTY),
        });
        let top = DrawCertificate::new(position.clone(), roots, nodes).map_err(Error::damaged)?;
        self.keep_joined(&top, attacker, &[part])
    }

    /// Tells whether the checker has accepted it.
    fn keep_joined(
        &self,
        top: &DrawCertificate,
        attacker: Color,
        parts: &[StoredPart],
    ) -> Result<bool, Error> {
        match approve_given(top, attacker, parts, &self.check_options()) {
            Ok((refutation, _)) => self.keep(Checked::NoWin(refutation)).map(|_| true),
            Err(_) => self.ensure_ready().map(|()| false),
        }
    }

    /// Checks the stored proofs that a colour cannot win a position again, part by part. Returns those
    /// colours, and the nodes of the parts.
    pub fn recheck_draw(
        &self,
        position: &Position,
        options: &CheckOptions,
    ) -> Result<(Colors, u64), Error> {
        let (archive, mut nodes) = (self.archive(), 0);
        let colors = archive.no_wins.cannot_win(position);
        let claims = colors
            .iter()
            .filter_map(|color| archive.no_wins.get(position, color));
        let mut waiting = Vec::from_iter(claims.map(|claim| claim.piece));
        let mut seen = HashSet::new();
        while let Some(piece) = waiting.pop() {
            let refutation = archive.refutation(piece)?;
            let parts = recheck_no_win(&archive, piece, &refutation, options)?;
            nodes += (parts.iter()).fold(refutation.claim.nodes, |own, it| {
                own.saturating_sub(it.nodes)
            });
            waiting.extend(
                parts
                    .iter()
                    .map(|part| part.piece)
                    .filter(|&it| seen.insert(it)),
            );
        }
        Ok((colors, nodes))
    }

    /// It is put together from checked parts, and not checked again.
    pub fn draw_certificate(&self, position: &Position) -> Result<Option<DrawCertificate>, Error> {
        self.archive().draw_certificate(position, Colors::BOTH)
    }
}
