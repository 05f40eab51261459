//! Seals on tickets, by which a job is known again however late its report comes.

use std::time::Duration;

use five_migrations::encode;
use five_migrations::journal::Secret;
use five_protocol::{JobId, Task, Ticket, WorkerId};
use subtle::ConstantTimeEq;

use crate::storage::Stored;

pub struct Sealer([u8; 32]);

impl Sealer {
    pub fn new(secret: &Secret) -> Sealer {
        Sealer(secret.derive("five coordinator: seals on tickets"))
    }

    /// Only their seals tell these tickets from the others.
    pub fn for_refutations(secret: &Secret) -> Sealer {
        Sealer(secret.derive("five coordinator: seals on refutations"))
    }

    pub fn ticket(
        &self,
        worker: WorkerId,
        job: JobId,
        tasks: Vec<Task>,
        budget: Duration,
    ) -> Ticket {
        let mut ticket = Ticket {
            job,
            tasks,
            budget_millis: budget.as_millis().try_into().unwrap_or(u32::MAX),
            seal: [0; 16],
        };
        ticket.seal = self.seal(worker, &ticket);
        ticket
    }

    pub fn is_genuine(&self, worker: WorkerId, ticket: &Ticket) -> bool {
        self.seal(worker, ticket).ct_eq(&ticket.seal).into()
    }

    fn seal(&self, worker: WorkerId, ticket: &Ticket) -> [u8; 16] {
        let sealed = (
            worker.0,
            ticket.job.0,
            ticket.budget_millis,
            ticket.tasks.to_record(),
        );
        let hash = blake3::keyed_hash(&self.0, &encode(&sealed));
        std::array::from_fn(|at| hash.as_bytes()[at])
    }
}
