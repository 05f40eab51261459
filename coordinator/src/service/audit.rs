//! Checks a data folder against its proofs, believing nothing that it says of them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use five_migrations::encode;
use five_migrations::schema::{self, Entry, NO_WIN, PASSED_DAMAGE, Refutation};
use five_protocol::Task;
use tracing::info;

use super::coordinator::Coordinator;
use super::loading::Repair;
use crate::checking::{recheck_far, recheck_no_win, recheck_piece, recheck_reuse};
use crate::error::Error;
use crate::graph::{FarProof, NodeId, Proof, Source, justify};
use crate::locks::locked;
use crate::settings::{Settings, cores};
use crate::storage::frames::Damage;
use crate::storage::{Archive, Changes, Folder, Stored, StoredNode, no_win_of};
use crate::tasks::{advanced, canonical};

const PROGRESS_PERIOD: Duration = Duration::from_secs(5);
const MAX_FAULTS: usize = 100;

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Audit {
    pub nodes: usize,
    /// The nodes with a verdict.
    pub proved: usize,
    /// What is wrong with the store; the audit ends at the hundredth.
    pub faults: Vec<String>,
    /// What the journal holds that is of no use, and that the store does not rest on.
    pub remarks: Vec<String>,
}

/// Checks every certificate again, every verdict that follows from them, and every edge. With
/// `rebuild`, the store is first made anew from those of the journal's proofs that pass.
pub fn audit(folder: &Path, rebuild: bool) -> Result<Audit, Error> {
    Folder::ensure_exists(folder)?;
    let repair = if rebuild {
        Repair::Always
    } else {
        Repair::Never
    };
    match Coordinator::open_with(folder, Settings::without_budgets(), repair) {
        Ok(coordinator) => coordinator.audit(),
        Err(error @ Error::Damaged(_)) => Ok(Audit {
            faults: vec![error.to_string()],
            ..Audit::default()
        }),
        Err(error) => Err(error.in_folder(folder)),
    }
}

impl Coordinator {
    fn audit(&self) -> Result<Audit, Error> {
        let (nodes, proved, limit) = self.scheduler.ask_blocking(|scheduler| {
            let graph = scheduler.colony().graph();
            (
                graph.open() + graph.proved(),
                graph.proved(),
                graph.id_limit(),
            )
        })?;
        let (next, faults, shown) = (
            AtomicU32::new(0),
            Mutex::new(Vec::new()),
            Mutex::new(Instant::now()),
        );
        let disk_error = Mutex::new(None);
        let audit_nodes = || {
            let ids = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for id in ids.take_while(|&id| id < limit && locked(&faults).len() < MAX_FAULTS) {
                match self.audit_node(id) {
                    Ok(()) => {}
                    Err(error @ Error::Disk(_)) => *locked(&disk_error) = Some(error),
                    Err(Error::DamagedJournal(at)) => locked(&faults).push(format!(
                        "node {id}: the journal has no whole proof at byte {at}"
                    )),
                    Err(error) => locked(&faults).push(format!("node {id}: {error}")),
                }
                let mut shown = locked(&shown);
                if shown.elapsed() > PROGRESS_PERIOD {
                    info!("audited {id} of {limit} nodes");
                    *shown = Instant::now();
                }
            }
        };
        std::thread::scope(|scope| (0..cores()).for_each(|_| drop(scope.spawn(audit_nodes))));
        // It says nothing of the store, and must not lead to a rebuild.
        if let Some(error) = locked(&disk_error).take() {
            return Err(error);
        }
        let mut audit = Audit {
            nodes,
            proved,
            faults: std::mem::take(&mut locked(&faults)),
            remarks: Vec::new(),
        };
        match self.audit_journal(&mut audit) {
            Ok(damage) if audit.faults.is_empty() => self.pass(&damage)?,
            Ok(_) => {}
            Err(error @ Error::Disk(_)) => return Err(error),
            Err(error) => audit.faults.push(error.to_string()),
        }
        audit.faults.truncate(MAX_FAULTS);
        Ok(audit)
    }

    /// Notes that the store is sound without these bytes, so that they no longer stop backups.
    fn pass(&self, damage: &Damage) -> Result<(), Error> {
        if damage.is_empty() {
            return Ok(());
        }
        let mut changes = Changes::default();
        changes.put_bytes(PASSED_DAMAGE, encode(damage));
        self.archive().publish(changes);
        self.commit()
    }

    /// Each verdict is checked given those of its children. They are deeper, so nothing rests on itself.
    fn audit_node(&self, id: NodeId) -> Result<(), Error> {
        let archive = self.archive();
        let Some(node) = archive.node(id)? else {
            return Ok(());
        };
        audit_links(&archive, &node)?;
        let (task, own) = (&node.task, node.task.clone());
        let (is_its_node, is_lost) = self.scheduler.ask_blocking(move |scheduler| {
            let colony = scheduler.colony();
            let found = colony.graph().find(&own).map(|(found, _)| found);
            let is_lost = !colony.is_proved(id) && !colony[id].needs_work();
            (found.is_none_or(|found| found == id), is_lost)
        })?;
        let is_first = archive.proof_of(task)?.is_none_or(|(found, _)| found == id);
        if !is_its_node || !is_first || canonical(task).0 != *task {
            return Err(Error::refused(
                "its position is not canonical, or has another node",
            ));
        } else if is_lost {
            return Err(Error::refused("it is open, and would never be handed out"));
        } else if archive.is_proved(id) != node.proof.is_some() {
            return Err(Error::refused("its record both has and lacks a proof"));
        }
        let recheck = |piece| recheck_piece(task, piece, self.journal.piece_bytes(piece)?);
        (archive.alternatives(id).into_iter()).try_for_each(|piece| recheck(piece).map(drop))?;
        let Some(stored) = node.proof else {
            return Ok(());
        };
        let found = match stored.source {
            Source::Piece { piece, .. } => Some(recheck(piece)?),
            Source::Reused { neighbour, map } if archive.is_proved(neighbour) => {
                Some(recheck_reuse(&archive, task, neighbour, map)?)
            }
            Source::Children(ref edges)
                if edges.iter().all(|edge| archive.is_proved(edge.child)) =>
            {
                let proofs = edges.iter().map(|edge| Ok(archive.proof(edge.child)?.1));
                let proofs: Vec<Proof> = proofs.collect::<Result<_, Error>>()?;
                justify(task, &Vec::from_iter(edges.iter().copied().zip(&proofs)))
            }
            _ => None,
        };
        match found {
            Some(found) if bears_out(&found, &stored) => Ok(()),
            Some(_) => Err(Error::refused("its zone, move or frame is not its proof's")),
            None => Err(Error::refused(
                "its verdict does not follow from other nodes'",
            )),
        }
    }

    /// Every right proof and every target in the journal has to be in the store.
    fn audit_journal(&self, audit: &mut Audit) -> Result<Damage, Error> {
        let start = five_migrations::journal::HEADER_BYTES as u64;
        let mut far_proofs = self.archive().far_proofs().all().to_vec();
        let no_wins = self.archive().with_store(|store| store.all(NO_WIN))?;
        let mut no_wins =
            HashMap::from_iter(no_wins.into_iter().map(|(_, (claim, at))| (at, claim)));
        let damage = self.journal.read_from(start, |frame, entry| {
            let at = frame.start;
            match entry {
                Entry::Piece(piece) => {
                    let task = Task::from_record(piece.task)?;
                    let is_proved = self.archive().proof_of(&task)?.is_some();
                    let proof = format!("the proof at byte {at} of the journal");
                    if !is_proved {
                        match recheck_piece(&task, at, piece.certificate) {
                            Ok(_) => audit.faults.push(format!("{proof} is not in the store")),
                            Err(cause) => {
                                audit.remarks.push(format!("{proof} is left out: {cause}"))
                            }
                        }
                    }
                }
                Entry::FarProof {
                    task,
                    play,
                    certificate,
                } => {
                    let proof = FarProof::from_record((task, play, at))?;
                    let place = far_proofs.iter().position(|stored| *stored == proof);
                    let stored = place.map(|place| far_proofs.remove(place));
                    let name = format!("the proof at byte {at} of the journal");
                    match (recheck_far(&proof, &certificate), stored) {
                        (Ok(()), Some(_)) => {}
                        (Ok(()), None) => audit.faults.push(format!("{name} is not in the store")),
                        (Err(cause), Some(_)) => audit.faults.push(format!("{name}: {cause}")),
                        (Err(cause), None) => {
                            audit.remarks.push(format!("{name} is left out: {cause}"))
                        }
                    }
                }
                Entry::Refutation(refutation) => {
                    self.audit_refutation(at, &refutation, &mut no_wins, audit)?
                }
                Entry::Target { position, .. } => {
                    let position = Stored::from_record(position)?;
                    if (self.scheduler)
                        .ask_blocking(move |scheduler| scheduler.note_target(&position, None).1)?
                    {
                        audit.faults.push(format!(
                            "the target at byte {at} of the journal is not in the store"
                        ));
                    }
                }
                _ => {}
            }
            Ok(())
        })?;
        let lost = (far_proofs.iter().map(|proof| proof.piece)).chain(no_wins.into_keys());
        (audit.faults)
            .extend(lost.map(|at| format!("the journal has no whole proof at byte {at}")));
        let remark = |bytes| format!("the journal's bytes {bytes:?} are damaged");
        audit.remarks.extend(damage.iter().map(remark));
        Ok(damage)
    }

    /// Takes its claim out of `stored`, which has the store's by their entries.
    fn audit_refutation(
        &self,
        at: u64,
        refutation: &Refutation,
        stored: &mut HashMap<u64, schema::NoWin>,
        audit: &mut Audit,
    ) -> Result<(), Error> {
        let name = format!("the proof at byte {at} of the journal");
        let (position, attacker) = no_win_of(&refutation.claim)?;
        let checked = recheck_no_win(&self.archive(), at, refutation, &Default::default());
        match (checked, stored.remove(&at)) {
            (Err(error @ Error::Disk(_)), _) => return Err(error),
            (Ok(_), Some(claim)) if claim == refutation.claim => {}
            // A mended journal may have two for one claim.
            (Ok(_), None) if self.archive().no_wins.get(&position, attacker).is_some() => {}
            (Ok(_), _) => audit.faults.push(format!("{name} is not in the store")),
            (Err(cause), Some(_)) => audit.faults.push(format!("{name}: {cause}")),
            (Err(cause), None) => audit.remarks.push(format!("{name} is left out: {cause}")),
        }
        Ok(())
    }
}

/// An earlier checker may have found a more cautious zone.
fn bears_out(found: &Proof, stored: &Proof) -> bool {
    let map = |proof: &Proof| match proof.source {
        Source::Piece { map, .. } => Some(map),
        _ => None,
    };
    found.zone.implies(&stored.zone) && (found.play, map(found)) == (stored.play, map(stored))
}

/// Of a proved node only the edges that its proof takes count.
fn audit_links(archive: &Archive, node: &StoredNode) -> Result<(), Error> {
    let edges = (node.proof.as_ref()).map_or(&node.edges[..], |proof| proof.source.edges());
    for edge in edges {
        let after = advanced(&node.task, edge.step).map(|task| canonical(&task));
        let child = (archive.record(edge.child)?).map(|child| Task::from_record(child.head.task));
        if after.is_none() || after != child.transpose()?.map(|task| (task, edge.map)) {
            let child = edge.child;
            return Err(Error::refused(format!("its edge to node {child} is wrong")));
        }
    }
    Ok(())
}
