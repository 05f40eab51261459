//! Checks a data folder against its proofs, believing nothing that it says of them.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use five_migrations::encode;
use five_migrations::schema::{Entry, PASSED_DAMAGE};
use five_protocol::Task;
use tracing::info;

use super::frames::Damage;
use super::{Changes, Folder, Repair, Stored};
use crate::checking::{recheck_far, recheck_loan, recheck_piece};
use crate::far_proofs::FarProof;
use crate::graph::{self, Edge, Graph, NodeId, Proof, Source};
use crate::settings::cores;
use crate::stitch::Pattern;
use crate::{Coordinator, Error, Settings, locked};

const PROGRESS_PERIOD: Duration = Duration::from_secs(5);
const MOST_FAULTS: usize = 100;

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
    match Coordinator::open_with(folder, Settings::default(), repair) {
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
        let (nodes, proved) = self.with_state(|state| (state.graph.len(), state.graph.proved()))?;
        let (next, faults, shown) = (
            AtomicU32::new(0),
            Mutex::new(Vec::new()),
            Mutex::new(Instant::now()),
        );
        let disk_error = Mutex::new(None);
        let audit_nodes = || {
            let ids = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for id in
                ids.take_while(|&id| (id as usize) < nodes && locked(&faults).len() < MOST_FAULTS)
            {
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
                    info!("audited {id} of {nodes} nodes");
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
        audit.faults.truncate(MOST_FAULTS);
        Ok(audit)
    }

    /// Notes that the store is sound without these bytes, so that they no longer stop backups.
    fn pass(&self, damage: &Damage) -> Result<(), Error> {
        if damage.is_empty() {
            return Ok(());
        }
        let mut changes = Changes::default();
        changes.put_bytes(PASSED_DAMAGE, encode(damage));
        self.with_state(|state| state.graph.pages.store.write(changes))?
    }

    /// Each verdict is checked given those of its children. They are deeper, so nothing rests on itself.
    fn audit_node(&self, id: NodeId) -> Result<(), Error> {
        let (task, stored, others) = self.with_state(|state| {
            state.graph.pages.trim();
            audit_links(&state.graph, id)?;
            let others = state.alternatives.iter().filter(|other| other.node == id);
            let (node, others): (_, Vec<_>) = (&state.graph[id], others.copied().collect());
            Ok::<_, Error>((node.task.clone(), node.proof.clone(), others))
        })??;
        let recheck = |piece| recheck_piece(&task, piece, self.journal.piece_bytes(piece)?);
        others
            .iter()
            .try_for_each(|other| recheck(other.piece).map(drop))?;
        let Some(stored) = stored else {
            return Ok(());
        };
        let found = match stored.source {
            Source::Piece { piece, .. } => Some(recheck(piece)?),
            Source::Borrowed { lender, map } => {
                let pattern = self.with_state(|state| Pattern::of(&state.graph, lender))?;
                let recheck = |pattern| recheck_loan(&self.journal, &task, pattern, lender, map);
                pattern.map(recheck).transpose()?
            }
            Source::Children(ref edges) => {
                self.with_state(|state| state.graph.justify(id, edges.clone()))?
            }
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
        let mut far_proofs = self.with_state(|state| state.far_proofs.all().to_vec())?;
        let damage = self.journal.read_from(start, |frame, entry| {
            let at = frame.start;
            match entry {
                Entry::Piece(piece) => {
                    let task = Task::from_record(piece.task)?;
                    let is_proved = self.with_state(|state| {
                        state.graph.pages.trim();
                        state
                            .graph
                            .find(&task)
                            .is_some_and(|(id, _)| state.graph.is_proved(id))
                    })?;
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
                Entry::Target { position, .. } => {
                    let position = Stored::from_record(position)?;
                    if self.with_state(|state| state.note_target(&position, None).1)? {
                        audit.faults.push(format!(
                            "the target at byte {at} of the journal is not in the store"
                        ));
                    }
                }
                _ => {}
            }
            Ok(())
        })?;
        let lost =
            |proof: &FarProof| format!("the journal has no whole proof at byte {}", proof.piece);
        audit.faults.extend(far_proofs.iter().map(lost));
        let remark = |bytes| format!("the journal's bytes {bytes:?} are damaged");
        audit.remarks.extend(damage.iter().map(remark));
        Ok(damage)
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

fn audit_links(graph: &Graph, id: NodeId) -> Result<(), Error> {
    let node = &graph[id];
    if graph.find(&node.task).map(|(found, _)| found) != Some(id) {
        return Err(Error::refused(
            "its position is not canonical, or has another node",
        ));
    }
    if graph.is_proved(id) != node.proof.is_some() {
        return Err(Error::refused("its record both has and lacks a proof"));
    }
    if node.proof.is_none() && !node.needs_work() {
        return Err(Error::refused("it is open, and would never be handed out"));
    }
    let in_proof = match node.proof.as_ref().map(|proof| &proof.source) {
        Some(Source::Children(edges)) => &edges[..],
        _ => &[],
    };
    let is_right = |edge: &&Edge| {
        let after = graph::advanced(&node.task, edge.step).map(|task| graph::canonical(&task));
        (edge.child as usize) < graph.len()
            && after.is_some_and(|(task, map)| *graph[edge.child].task == task && map == edge.map)
            && graph[edge.child].parents.contains(&id)
    };
    match node
        .edges
        .iter()
        .chain(in_proof)
        .find(|edge| !is_right(edge))
    {
        Some(edge) => Err(Error::refused(format!(
            "its edge to node {} is wrong",
            edge.child
        ))),
        None => Ok(()),
    }
}
