//! What a program may ask of a data folder, be it open in its own process or served by another.

use five_game::{Color, Game, Point, Position};
use five_migrations::journal::Secret;
use five_migrations::schema::{self, Entry, SOURCE};
use five_migrations::{decode, encode};
use five_proof::Certificate;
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
/// Whether Black is the winner, and the winner's move if he is to move.
pub type Win = (bool, Option<schema::Cell>);

#[derive(Serialize, Deserialize)]
pub enum Call {
    /// Gives an `Option<Win>` for each.
    Verdicts(Vec<Place>),
    /// Gives the settled moves, each with its `Win`, and whether the pass is lost.
    Moves(Place),
    /// Gives its bytes, if there is one.
    Certificate(Place),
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

fn win_of(verdict: Verdict) -> Option<Win> {
    Some((verdict.winner? == Color::Black, verdict.play.to_record()))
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
                    .map(|place| Ok(win_of(view.verdict(survey(place)?)?)));
                encode(&wins.collect::<Result<Vec<_>, Error>>()?)
            }
            Call::Moves(place) => {
                let survey = survey(place)?;
                let is_pass_lost = view.is_pass_lost(&survey.position)?;
                let children = view.whole_answer(survey)?.children.into_iter();
                let wins =
                    children.filter_map(|(cell, child)| Some((cell.to_record(), win_of(child)?)));
                encode(&(Vec::from_iter(wins), is_pass_lost))
            }
            Call::Certificate(place) => {
                let certificate = view.certificate_after(&survey(place)?, Allowance::UNLIMITED)?;
                encode(&certificate.map(|certificate| ByteBuf::from(certificate.to_bytes())))
            }
            Call::Keep(bytes, is_after_pass) => {
                self.ensure_ready()?;
                let certificate = Certificate::from_bytes(&bytes).map_err(Error::refused)?;
                self.keep(Checked::of(
                    &certificate,
                    is_after_pass,
                    &self.check_options(),
                )?)?;
                self.commit().map(|()| Vec::new())?
            }
            Call::Join(place) => {
                let survey = survey(place)?;
                let position = survey.position.clone();
                let answer = view.whole_answer(survey)?;
                if answer.verdict.winner.is_none() && self.join_moves(&position, &answer, &drop)? {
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
