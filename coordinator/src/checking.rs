//! The one way from a certificate to a [`Proof`]: through the checker.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use five_game::Map;
use five_proof::{Certificate, CheckOptions, Checked, check};
use five_protocol::Task;

use crate::coordinator::cores;
use crate::node::{Proof, Source};
use crate::{Coordinator, Error};

/// A worker's proof that takes longer to check is refused.
const WORKER_CHECK_TIME: Duration = Duration::from_secs(600);

/// Who sent a certificate, which decides how much its check may cost.
#[derive(Clone, Copy)]
pub enum Origin {
    Worker,
    Operator,
}

impl Coordinator {
    /// Checks a certificate for the canonical `task`, and stores it as a piece.
    pub(crate) fn admit(
        &self,
        task: &Task,
        mut certificate: Certificate,
        origin: Origin,
    ) -> Result<Proof, Error> {
        let (position, map) = certificate.position().canonical();
        if position != task.position || certificate.winner() != task.winner {
            return Err(Error::refused("the proof is of another position or winner"));
        }
        let mut checked = self.check(&certificate, origin)?;
        // Listing mirrors runs the checker without limits, so it comes after a check within them.
        if checked.omits_mirrors {
            certificate = certificate.with_mirrors_listed();
            checked = self.check(&certificate, origin)?;
        }
        ensure_linkable(task, &checked)?;
        let piece = self.store.add_piece(&certificate)?;
        let source = Source::Piece {
            piece,
            size: certificate.nodes().len() as u32,
            map,
        };
        Ok(proof(source, &certificate, &checked, map))
    }

    /// Checks what `source` stands for, given as a certificate of `task` in its own frame.
    pub(crate) fn confirm(
        &self,
        task: &Task,
        certificate: &Certificate,
        source: Source,
    ) -> Result<Proof, Error> {
        let checked = self.check(certificate, Origin::Worker)?;
        ensure_linkable(task, &checked)?;
        Ok(proof(source, certificate, &checked, Map::IDENTITY))
    }

    fn check(&self, certificate: &Certificate, origin: Origin) -> Result<Checked, Error> {
        let started = Instant::now();
        let (threads, deadline) = match origin {
            Origin::Worker => (1, Some(started + WORKER_CHECK_TIME)),
            Origin::Operator => (cores(), None),
        };
        let stop = Some(Arc::clone(&self.is_closing));
        let checked = check(
            certificate,
            &CheckOptions {
                threads,
                deadline,
                stop,
                ..CheckOptions::default()
            },
        );
        self.state().totals.checking += started.elapsed();
        checked.map_err(|cause| match self.is_closing.load(Ordering::Relaxed) {
            // A check that a shutdown cut short says nothing of the proof, which may be sent again.
            true => Error::Closing,
            false => Error::refused(format!("the proof fails its check: {cause}")),
        })
    }
}

fn ensure_linkable(task: &Task, checked: &Checked) -> Result<(), Error> {
    if checked.omits_mirrors {
        return Err(Error::refused("the proof leaves out mirrored replies"));
    }
    // Each pass above lowers the far cells by one level, and at level 1 they all need answers.
    if task.position.game().board.size().is_none() && checked.zone.far_level() <= task.passes {
        return Err(Error::refused(format!(
            "the proof leaves no room for {} passes",
            task.passes
        )));
    }
    Ok(())
}

fn proof(source: Source, certificate: &Certificate, checked: &Checked, to_node: Map) -> Proof {
    Proof {
        source,
        zone: checked.zone.mapped(to_node),
        play: certificate
            .cursor()
            .winner_move()
            .map(|cell| to_node.apply(cell)),
        visits: checked.visits,
    }
}
