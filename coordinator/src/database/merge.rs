//! Takes what is new from another folder, or from a coordinator anywhere.

use std::io::Read;
use std::thread::sleep;
use std::time::Duration;

use five_migrations::decode_start;
use five_migrations::schema::Entry;
use reqwest::{Method, StatusCode};
use serde_bytes::ByteBuf;

use super::handle::Database;
use super::remote::{Remote, refusal, send};
use crate::error::Error;
use crate::service::{Call, Taken, read_reply};
use crate::storage::{FEED_VERSION, FeedPage};

/// A page ends with an entry that may be a whole imported certificate.
const MAX_ANSWER_BYTES: u64 = 600 << 20;
const MAX_MARK_BYTES: usize = 256;
const MAX_TRIES: usize = 30;
const RETRY_PAUSE: Duration = Duration::from_secs(2);

pub enum Origin {
    Folder(Database),
    Server(Remote),
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Merged {
    pub new: usize,
    pub known: usize,
    pub rejected: usize,
    /// Why the first was rejected.
    pub reason: Option<String>,
    /// Of the origin's journal.
    pub bytes_left: u64,
}

impl Origin {
    fn name(&self) -> Result<String, Error> {
        Ok(match self {
            Origin::Folder(database) => database.folder.canonicalize()?.display().to_string(),
            Origin::Server(remote) => remote.address().to_owned(),
        })
    }

    fn page(&self, after: &str) -> Result<FeedPage, Error> {
        let remote = match self {
            Origin::Folder(database) => return database.call(Call::Feed(after.to_owned())),
            Origin::Server(remote) => remote,
        };
        let bytes = fetch(remote, "/api/v1/feed", ("after", after))?.map_err(Error::Refused)?;
        match decode_start::<u32>(&bytes) {
            Ok(FEED_VERSION) => read_reply(&bytes),
            _ => Err(Error::refused(
                "its feed is of another kind; one of the two needs an update",
            )),
        }
    }

    /// The certificate of an entry, or why there is none.
    fn whole(&self, mark: &str) -> Result<Result<ByteBuf, String>, Error> {
        Ok(match self {
            Origin::Folder(database) => {
                let whole: Option<ByteBuf> = database.call(Call::Whole(mark.to_owned()))?;
                whole.ok_or_else(|| "its own folder does not hold it proved".to_owned())
            }
            Origin::Server(remote) => {
                fetch(remote, "/api/v1/feed/proof", ("mark", mark))?.map(Into::into)
            }
        })
    }
}

/// The inner error is a refusal that will stay.
fn fetch(
    remote: &Remote,
    path: &str,
    query: (&str, &str),
) -> Result<Result<Vec<u8>, String>, Error> {
    let mut tries = 0;
    loop {
        let request = remote.request(Method::GET, path).query(&[query]);
        let response = send(request).map_err(|cause| Error::Unavailable(format!("{cause:#}")))?;
        tries += 1;
        match response.status() {
            StatusCode::OK => {
                let mut bytes = Vec::new();
                response.take(MAX_ANSWER_BYTES).read_to_end(&mut bytes)?;
                return Ok(Ok(bytes));
            }
            StatusCode::SERVICE_UNAVAILABLE | StatusCode::TOO_MANY_REQUESTS
                if tries < MAX_TRIES =>
            {
                sleep(RETRY_PAUSE)
            }
            StatusCode::NOT_FOUND | StatusCode::UNPROCESSABLE_ENTITY => {
                return Ok(Err(refusal(response).to_string()));
            }
            _ => return Err(Error::Unavailable(refusal(response).to_string())),
        }
    }
}

impl Database {
    /// Checks and stores the origin's proofs, from where the last merge of it stopped. `progress` is
    /// told after each page. After a rejection the next merge starts before it again.
    pub fn merge(
        &self,
        origin: &Origin,
        progress: &mut dyn FnMut(&Merged),
    ) -> Result<Merged, Error> {
        let (name, mut merged) = (origin.name()?, Merged::default());
        let mut mark: String = self.call(Call::LastMark(name.clone()))?;
        loop {
            let page = origin.page(&mark)?;
            if page.last.len() > MAX_MARK_BYTES {
                return Err(Error::refused("its feed is malformed"));
            }
            self.take_page(origin, &page.entries, &mut merged)?;
            if merged.rejected == 0 && page.last != mark {
                self.call::<()>(Call::NoteMark(name.clone(), page.last.clone()))?;
            }
            let is_over = page.bytes_left == 0 || page.last == mark;
            (mark, merged.bytes_left) = (page.last, page.bytes_left);
            progress(&merged);
            if is_over {
                return Ok(merged);
            }
        }
    }

    fn take_page(
        &self,
        origin: &Origin,
        mut entries: &[(String, Entry)],
        merged: &mut Merged,
    ) -> Result<(), Error> {
        let mut whole = None;
        while !entries.is_empty() {
            let batch = Vec::from_iter(entries.iter().map(|(_, entry)| entry.clone()));
            let outcomes: Vec<Result<Taken, String>> =
                self.call(Call::Take(batch, whole.take()))?;
            for outcome in outcomes {
                let outcome = match outcome {
                    Ok(Taken::Unfounded) => match origin.whole(&entries[0].0)? {
                        Ok(bytes) => {
                            whole = Some(bytes);
                            break;
                        }
                        Err(cause) => Err(cause),
                    },
                    outcome => outcome,
                };
                match outcome {
                    Ok(Taken::Known) => merged.known += 1,
                    Ok(_) => merged.new += 1,
                    Err(cause) => {
                        merged.rejected += 1;
                        merged.reason.get_or_insert(cause);
                    }
                }
                entries = &entries[1..];
            }
        }
        Ok(())
    }
}
