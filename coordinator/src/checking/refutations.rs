//! Runs the checker on a proof that a colour cannot win: the one way from there to the journal.

use five_draws::Part;
use five_game::{Color, Position, Rule};
use five_migrations::schema::{NoWin, Refutation};
use five_proof::{CheckError, CheckOptions, DrawCertificate, Promise};

use super::rulings::reason;
use crate::error::Error;
use crate::graph::PieceId;
use crate::storage::{Archive, Stored};
use crate::tasks::MAX_STONES;

/// For the promises of a stored certificate that is checked again.
const RECHECK_MB: usize = 16 << 10;

/// Checks one claim of a whole certificate, in any frame. Returns it with the check's visits.
pub fn approve_no_win(
    certificate: &DrawCertificate,
    attacker: Color,
    options: &CheckOptions,
) -> Result<(Refutation, u64), CheckError> {
    let own = (certificate.only(attacker.into()))
        .ok_or_else(|| rejection("it has no claim on that colour"))?;
    let own = own.mapped(certificate.position().canonical().1);
    approve_given(&own, attacker, &[], options)
}

/// A stored blockade that another rests on.
pub struct StoredPart {
    pub position: Position,
    pub piece: PieceId,
    pub nodes: u64,
    promise: Promise,
}

impl StoredPart {
    /// `None` unless the position has a blockade against `attacker`.
    pub fn of(
        archive: &Archive,
        position: &Position,
        attacker: Color,
    ) -> Result<Option<StoredPart>, Error> {
        let Some(claim) = archive.no_wins.get(position, attacker) else {
            return Ok(None);
        };
        Ok(archive.promise(claim.piece)?.map(|promise| StoredPart {
            position: position.canonical().0,
            piece: claim.piece,
            nodes: claim.nodes,
            promise,
        }))
    }

    /// As the search of a position in any frame takes it.
    pub fn seen_from(&self, archive: &Archive, position: &Position, attacker: Color) -> Part {
        Part {
            promise: self.promise.clone(),
            play: archive
                .no_wins
                .get(position, attacker)
                .and_then(|it| it.play),
            map: position.canonical().1.inverse(),
        }
    }
}

/// For a certificate of a canonical position, whose first nodes stand in for `parts`.
pub fn approve_given(
    certificate: &DrawCertificate,
    attacker: Color,
    parts: &[StoredPart],
    options: &CheckOptions,
) -> Result<(Refutation, u64), CheckError> {
    let position = certificate.position();
    // A promise is one board's. With fewer steps to go, no chain of parts is deeper than the stack.
    let rank = |it: &Position| (it.stone_count(), it.game().rule == Rule::Freestyle);
    let is_below = |part: &StoredPart| {
        part.position.game().board == position.game().board && rank(&part.position) > rank(position)
    };
    if certificate.cannot_win() != attacker.into()
        || position.canonical().0 != *position
        || position.stone_count() > MAX_STONES
        || !parts.iter().all(is_below)
    {
        return Err(rejection("its claim is none that a folder keeps"));
    }
    let promises = Vec::from_iter(parts.iter().map(|part| part.promise.clone()));
    let (visits, mut promises) = certificate.check_given(&promises, options)?;
    let own = certificate.nodes().len() as u64;
    let refutation = Refutation {
        claim: NoWin {
            position: position.to_record(),
            attacker: attacker.to_record(),
            play: certificate.play().to_record(),
            nodes: (parts.iter()).fold(own, |nodes, part| nodes.saturating_add(part.nodes)),
        },
        promise: promises[attacker as usize].take().map(|promise| promise.0),
        parts: parts.iter().map(|part| part.position.to_record()).collect(),
        worker: None,
        certificate: certificate.to_bytes(),
    };
    Ok((refutation, visits))
}

/// The parts of a refutation, if all of them are stored before the journal's offset `end`.
pub fn parts_of(
    archive: &Archive,
    refutation: &Refutation,
    end: u64,
) -> Result<Option<Vec<StoredPart>>, Error> {
    let attacker = Color::from_record(refutation.claim.attacker).map_err(Error::refused)?;
    let positions =
        Vec::<Position>::from_record(refutation.parts.clone()).map_err(Error::refused)?;
    let part =
        |position| Ok(StoredPart::of(archive, position, attacker)?.filter(|it| it.piece < end));
    positions.iter().map(part).collect()
}

/// Checks what an entry holds, and believes nothing that it says of that.
pub fn approve_entry(
    refutation: &Refutation,
    parts: &[StoredPart],
    max_bytes: usize,
    options: &CheckOptions,
) -> Result<Refutation, Error> {
    let attacker = Color::from_record(refutation.claim.attacker).map_err(Error::refused)?;
    let certificate = DrawCertificate::from_bytes_within(&refutation.certificate, max_bytes);
    let options = CheckOptions {
        memory_mb: RECHECK_MB,
        ..options.clone()
    };
    let approved = approve_given(
        &certificate.map_err(Error::refused)?,
        attacker,
        parts,
        &options,
    );
    let (found, _) = approved.map_err(|cause| Error::Refused(reason(cause)))?;
    match found.claim.position == refutation.claim.position {
        true => Ok(found),
        false => Err(Error::refused("the proof is of another position")),
    }
}

/// For the journal's entry at `piece`, given those of its parts. Returns these.
pub fn recheck_no_win(
    archive: &Archive,
    piece: PieceId,
    refutation: &Refutation,
    options: &CheckOptions,
) -> Result<Vec<StoredPart>, Error> {
    let parts = parts_of(archive, refutation, piece)?;
    let parts = parts.ok_or_else(|| Error::refused("it rests on a proof that is missing"))?;
    let found = approve_entry(refutation, &parts, usize::MAX, options)?;
    match (found.claim.play, &found.promise) == (refutation.claim.play, &refutation.promise) {
        true => Ok(parts),
        false => Err(Error::refused("its move or its promise is not its proof's")),
    }
}

fn rejection(reason: &str) -> CheckError {
    let (reason, line) = (reason.to_owned(), Vec::new());
    CheckError::Rejected { reason, line }
}
