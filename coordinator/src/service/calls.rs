//! What a program may ask of a data folder, be it open in its own process or served by another.

use five_game::{Color, Game, Point, Position};
use five_migrations::journal::Secret;
use five_migrations::schema::{self, Entry, SOURCE};
use five_migrations::{decode, encode};
use five_proof::{CertificateFile, Proved};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::coordinator::Coordinator;
use super::keeping::Checked;
use super::merging::Taken;
use crate::error::Error;
use crate::queries::{Allowance, Verdict, View};
use crate::storage::{Changes, Stored};

/// The calls' layout changes freely, so both ends have to be of one release.
pub const CALL_PATH: &str = concat!("/folder/", env!("CARGO_PKG_VERSION"));

/// A position, and its stones in the order of play as far as that is known.
pub type Place = (schema::Position, Vec<schema::Cell>);
/// A verdict: its winner, its move, and the colours that cannot win.
pub type Told = (Option<u8>, Option<schema::Cell>, Vec<u8>);

#[derive(Serialize, Deserialize)]
pub enum Call {
    /// Gives a `Told` for each.
    Verdicts(Vec<Place>),
    /// Gives the moves of which something is known, each with its `Told`, and whether the pass is lost.
    Moves(Place),
    /// Gives its bytes, if there is one.
    Certificate(Place),
    /// Gives the bytes of a certificate by which the mover may hold, if there is one.
    Hold(Place),
    /// With whether it is the proof after a pass.
    Keep(ByteBuf, bool),
    /// Gives a position the verdict that follows from those of its moves.
    Join(Place),
    /// With the depth and the form's name. Gives the bytes, and the positions written and left out.
    Export(schema::Line, usize, String),
    /// Gives the page after a mark.
    Feed(String),
    /// Gives the certificate of the entry with a mark, if there is one.
    Whole(String),
    /// Gives the mark of the last entry that was taken from a source.
    LastMark(String),
    /// Gives for each entry what became of it or why it is refused, up to the first that is unfounded.
    /// The first may come with its whole certificate.
    Take(Vec<Entry>, Option<ByteBuf>),
    /// Notes a source's last mark.
    NoteMark(String, String),
}

/// Whoever can read a folder's journal may make calls.
pub fn call_key(secret: &Secret) -> String {
    let key = secret.derive("five coordinator: calls on the folder");
    blake3::Hash::from_bytes(key).to_hex().to_string()
}

pub fn read_reply<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    decode(bytes)
        .map_err(|_| Error::refused("the answer is not that of a coordinator of this release"))
}

fn place_of((position, order): Place) -> Result<(Position, Vec<Point>), Error> {
    Ok((Position::from_record(position)?, Vec::from_record(order)?))
}

fn told(verdict: Verdict) -> Told {
    let cannot_win = Vec::from_iter(verdict.cannot_win.iter());
    (
        verdict.winner.to_record(),
        verdict.play.to_record(),
        cannot_win.to_record(),
    )
}

pub fn verdict_of((winner, play, cannot_win): Told) -> Result<Verdict, Error> {
    Ok(Verdict {
        winner: Option::from_record(winner)?,
        play: Option::from_record(play)?,
        cannot_win: Vec::<Color>::from_record(cannot_win)?.into_iter().collect(),
    })
}

fn source_key(name: &str) -> Vec<u8> {
    [&[SOURCE], &blake3::hash(name.as_bytes()).as_bytes()[..]].concat()
}

impl Coordinator {
    /// All that it changes is stored when it returns.
    pub(crate) fn answer_call(&self, call: Call) -> Result<Vec<u8>, Error> {
        // The callers have the shipped proofs themselves.
        let view = View {
            uses_shipped_proofs: false,
            ..self.view()
        };
        let survey =
            |place| place_of(place).and_then(|(position, order)| view.survey_of(&position, &order));
        Ok(match call {
            Call::Verdicts(places) => {
                let wins = places
                    .into_iter()
                    .map(|place| Ok(told(view.verdict(survey(place)?)?)));
                encode(&wins.collect::<Result<Vec<_>, Error>>()?)
            }
            Call::Moves(place) => {
                let survey = survey(place)?;
                let is_pass_lost = view.is_pass_lost(&survey.position)?;
                let children = view.whole_answer(survey)?.children.into_iter();
                let known = children.filter(|(_, child)| !child.cannot_win.is_empty());
                let known = known.map(|(cell, child)| (cell.to_record(), told(child)));
                encode(&(Vec::from_iter(known), is_pass_lost))
            }
            Call::Certificate(place) => {
                let certificate = view.any_certificate(&survey(place)?, Allowance::UNLIMITED)?;
                encode(&certificate.map(|certificate| ByteBuf::from(certificate.to_bytes())))
            }
            Call::Hold(place) => {
                let survey = survey(place)?;
                let draw =
                    view.draw_on_the_way(&survey.answer, survey.position.turn().opponent())?;
                encode(&draw.map(|draw| ByteBuf::from(draw.to_bytes())))
            }
            Call::Keep(bytes, is_after_pass) => {
                self.ensure_ready()?;
                let options = self.check_options();
                let checked = match CertificateFile::read(&bytes[..]).map_err(Error::refused)? {
                    CertificateFile::Win(win) => {
                        let win = win.plain().map_err(Error::refused)?;
                        Checked::all_of(Proved::Win(&win), is_after_pass, &options)?
                    }
                    CertificateFile::Draw(draw) => {
                        return self
                            .import(CertificateFile::Draw(draw))
                            .map(|()| Vec::new());
                    }
                };
                checked
                    .into_iter()
                    .try_for_each(|it| self.keep(it).map(drop))?;
                self.commit().map(|()| Vec::new())?
            }
            Call::Join(place) => {
                let survey = survey(place)?;
                let position = survey.position.clone();
                let answer = view.whole_answer(survey)?;
                if answer.verdict.is_open() && self.join_moves(&position, &answer, &drop)? {
                    self.commit()?;
                }
                Vec::new()
            }
            Call::Export(line, depth, form) => {
                let (game, moves): (Game, Vec<Point>) = Stored::from_record(line)?;
                let form = form.parse().map_err(Error::refused)?;
                let file = self.export(game, &moves, depth, form)?;
                encode(&(ByteBuf::from(file.bytes), file.written, file.left_out))
            }
            Call::Feed(after) => encode(&self.journal.feed_page(&after)?),
            Call::Whole(mark) => encode(
                &self
                    .whole_of(&mark, Allowance::UNLIMITED)?
                    .map(ByteBuf::from),
            ),
            Call::LastMark(source) => encode(
                &view
                    .archive
                    .with_store(|store| store.record::<String>(&source_key(&source)))?,
            ),
            Call::Take(entries, whole) => encode(&self.take_entries(entries, whole)?),
            Call::NoteMark(source, mark) => {
                let mut changes = Changes::default();
                changes.put_bytes(&source_key(&source), encode(&mark));
                view.archive.publish(changes);
                self.commit().map(|()| Vec::new())?
            }
        })
    }

    fn take_entries(
        &self,
        entries: Vec<Entry>,
        mut whole: Option<ByteBuf>,
    ) -> Result<Vec<Result<Taken, String>>, Error> {
        let mut outcomes = Vec::new();
        for entry in entries {
            let taken = self.take_entry(entry, whole.take().map(ByteBuf::into_vec));
            // A check that a shutdown cut short says nothing of the proof.
            self.ensure_ready()?;
            outcomes.push(match taken {
                Err(Error::Refused(cause)) => Err(cause),
                taken => Ok(taken?),
            });
            if outcomes.last() == Some(&Ok(Taken::Unfounded)) {
                break;
            }
        }
        self.commit().map(|()| outcomes)
    }
}
