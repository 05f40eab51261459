//! A data folder as a program's personal database. It works while a coordinator serves the folder,
//! and beside other programs that use it in this way.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use five_game::{Game, Point, Position};
use five_map::MoveMap;
use five_player::{Keeper, Oracle, Source};
use five_proof::{CertificateFile, DrawCertificate, Proved};
use five_records::{Export, Exported};
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use super::door::Door;
use crate::error::Error;
use crate::locks::locked;
use crate::queries::Verdict;
use crate::service::{Call, Place, Told, read_reply, verdict_of};
use crate::storage::{Folder, Stored};

/// Further certificates make their search wait for the disk.
const MAX_WAITING: usize = 256;

type Reply = Result<Vec<u8>, Error>;

enum Message {
    /// Without a way back, a failure is noted for [`Database::finish`].
    Call(Call, Option<mpsc::Sender<Reply>>),
    /// Lets go of the folder, and then drops the sender.
    Close(mpsc::Sender<Reply>),
}

/// Its copies share one thread, which opens the folder while there are calls.
#[derive(Clone)]
pub struct Database {
    pub(super) folder: PathBuf,
    messages: SyncSender<Message>,
    failure: Arc<Mutex<Option<Error>>>,
}

fn place(position: &Position, order: &[Point]) -> Place {
    (position.to_record(), order.to_vec().to_record())
}

impl Database {
    /// Makes the folder if it is missing. `note` is told of a long wait for it.
    pub fn open(folder: &Path, note: fn(&str)) -> Result<Database, Error> {
        let (messages, inbox) = mpsc::sync_channel(MAX_WAITING);
        let failure = Arc::<Mutex<Option<Error>>>::default();
        let (mut door, failed) = (Door::new(folder, note), Arc::clone(&failure));
        std::thread::spawn(move || {
            loop {
                match inbox.recv_timeout(door.patience()) {
                    Ok(Message::Call(call, Some(back))) => drop(back.send(door.call(call))),
                    Ok(Message::Call(call, None)) => {
                        if let Err(error) = door.call(call) {
                            locked(&failed).get_or_insert(error);
                        }
                    }
                    Ok(Message::Close(_back)) => door.close(),
                    Err(RecvTimeoutError::Timeout) => door.close(),
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        let database = Database {
            folder: folder.to_owned(),
            messages,
            failure,
        };
        database.verdicts([]).map(|_| database)
    }

    /// The same for one that has to be there.
    pub fn open_existing(folder: &Path, note: fn(&str)) -> Result<Database, Error> {
        Folder::ensure_exists(folder)?;
        Database::open(folder, note)
    }

    pub(super) fn call<T: DeserializeOwned>(&self, call: Call) -> Result<T, Error> {
        self.call_within(call, Duration::MAX)
    }

    fn call_within<T: DeserializeOwned>(&self, call: Call, time: Duration) -> Result<T, Error> {
        let (back, reply) = mpsc::channel();
        let message = Message::Call(call, Some(back));
        match time {
            Duration::MAX => drop(self.messages.send(message)),
            _ => drop(self.messages.try_send(message)),
        }
        let late = |_| Error::Unavailable("it did not answer in time".to_owned());
        let reply = reply
            .recv_timeout(time)
            .map_err(late)
            .and_then(|reply| read_reply(&reply?));
        reply.map_err(|error| error.in_folder(&self.folder))
    }

    /// For each position, with its stones in the order of play as far as that is known.
    pub fn verdicts<'a>(
        &self,
        positions: impl IntoIterator<Item = (&'a Position, Vec<Point>)>,
    ) -> Result<Vec<Verdict>, Error> {
        let places = positions
            .into_iter()
            .map(|(position, order)| place(position, &order));
        let told: Vec<Told> = self.call(Call::Verdicts(places.collect()))?;
        told.into_iter().map(verdict_of).collect()
    }

    fn moves(&self, place: Place, time: Duration) -> Result<(Vec<(Point, Verdict)>, bool), Error> {
        let (told, is_pass_lost): (Vec<(_, Told)>, _) =
            self.call_within(Call::Moves(place), time)?;
        let verdict = |((x, y), told)| Ok((Point::new(x, y), verdict_of(told)?));
        Ok((
            told.into_iter()
                .map(verdict)
                .collect::<Result<_, Error>>()?,
            is_pass_lost,
        ))
    }

    /// Adds the marks that the folder knows.
    pub fn mark(&self, map: &mut MoveMap, order: &[Point]) -> Result<(), Error> {
        let (known, is_pass_lost) = self.moves(place(map.position(), order), Duration::MAX)?;
        (known.into_iter()).for_each(|(cell, verdict)| verdict.mark(map, cell));
        map.is_pass_lost |= is_pass_lost;
        Ok(())
    }

    /// It is put together from checked parts, and not checked again.
    pub fn certificate(
        &self,
        position: &Position,
        order: &[Point],
    ) -> Result<Option<CertificateFile>, Error> {
        let bytes: Option<ByteBuf> = self.call(Call::Certificate(place(position, order)))?;
        let read = |bytes: ByteBuf| CertificateFile::read(&bytes[..]).map_err(Error::damaged);
        bytes.map(read).transpose()
    }

    /// Checks and stores a certificate in the background. One that `is_after_pass` of the loser
    /// also settles his moves outside its zone.
    pub fn keep(&self, certificate: Proved, is_after_pass: bool) {
        let call = Call::Keep(certificate.to_bytes().into(), is_after_pass);
        drop(self.messages.send(Message::Call(call, None)));
    }

    /// For an engine, whose clock counts more than a certificate: it never waits for the folder.
    pub fn keeper(&self) -> Keeper {
        let database = self.clone();
        Arc::new(move |certificate| {
            let call = Call::Keep(certificate.to_bytes().into(), false);
            if database
                .messages
                .try_send(Message::Call(call, None))
                .is_err()
            {
                let cause = "it was too slow, so some proofs were not stored".to_owned();
                locked(&database.failure).get_or_insert(Error::Unavailable(cause));
            }
        })
    }

    /// Stores, in the background, the verdict that follows from those of the position's moves.
    pub fn join(&self, position: &Position, order: &[Point]) {
        let call = Call::Join(place(position, order));
        drop(self.messages.send(Message::Call(call, None)));
    }

    /// All that is proved at and below a position, with `depth` moves of its own strategy.
    pub fn export(
        &self,
        game: Game,
        moves: &[Point],
        depth: usize,
        form: Export,
    ) -> Result<Exported, Error> {
        let call = Call::Export((game, moves.to_vec()).to_record(), depth, form.to_string());
        let (bytes, written, left_out): (ByteBuf, _, _) = self.call(call)?;
        Ok(Exported {
            bytes: bytes.into_vec(),
            written,
            left_out,
        })
    }

    /// Waits until all is stored and the folder is free.
    pub fn finish(&self) -> Result<(), Error> {
        let (back, closed) = mpsc::channel();
        drop(self.messages.send(Message::Close(back)));
        drop(closed.recv());
        (locked(&self.failure).take()).map_or(Ok(()), |error| Err(error.in_folder(&self.folder)))
    }
}

impl Oracle for Database {
    fn verdicts(
        &mut self,
        position: &Position,
        moves: Option<&[Point]>,
        time: Duration,
    ) -> Vec<(Point, five_player::Verdict)> {
        let known =
            (!time.is_zero()).then(|| self.moves(place(position, moves.unwrap_or_default()), time));
        let known = known.and_then(Result::ok).unwrap_or_default().0.into_iter();
        (known.filter_map(|(cell, verdict)| Some((cell, verdict.for_move_of(position.turn())?))))
            .collect()
    }

    fn draw(
        &mut self,
        position: &Position,
        moves: Option<&[Point]>,
        time: Duration,
    ) -> Option<DrawCertificate> {
        let call = Call::Hold(place(position, moves.unwrap_or_default()));
        let bytes = self.call_within::<Option<ByteBuf>>(call, time).ok()??;
        DrawCertificate::from_bytes_within(&bytes, usize::MAX).ok()
    }

    fn source(&self) -> Source {
        Source::Certificate
    }
}
