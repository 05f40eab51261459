//! Reading the frames of a journal, in its own file or inside a backup, and finding the damage between them.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use five_migrations::journal::{FRAME_HEAD_BYTES, FRAME_MARK, Secret, entry_length};

use crate::error::Error;

/// Ranges of a journal's bytes that hold no whole entry.
pub type Damage = Vec<Range<u64>>;

/// Whether all of `bytes` lie in one of the ranges.
pub fn covers(damage: &[Range<u64>], bytes: &Range<u64>) -> bool {
    (damage.iter()).any(|range| range.start <= bytes.start && bytes.end <= range.end)
}

pub struct Frames<'a> {
    pub file: &'a File,
    /// Where in the file the journal starts.
    pub base: u64,
    pub secret: Secret,
}

impl Frames<'_> {
    /// The entry at the start of `range`; `None` if there is no whole one.
    pub fn read(&self, range: Range<u64>) -> io::Result<Option<Vec<u8>>> {
        let mut file = self.file;
        file.seek(SeekFrom::Start(self.base + range.start))?;
        self.read_next(&mut file, range)
    }

    /// Shows `visit` each whole entry in a range, with the bytes of its frame.
    pub fn scan(
        &self,
        range: Range<u64>,
        mut visit: impl FnMut(Range<u64>, &[u8]) -> Result<(), Error>,
    ) -> Result<Damage, Error> {
        self.scan_while(range, |frame, entry| visit(frame, entry).map(|()| true))
    }

    /// The same for as long as `visit` returns true.
    pub fn scan_while(
        &self,
        Range { mut start, end }: Range<u64>,
        mut visit: impl FnMut(Range<u64>, &[u8]) -> Result<bool, Error>,
    ) -> Result<Damage, Error> {
        let mut input = BufReader::new(self.file);
        input.seek(SeekFrom::Start(self.base + start))?;
        let mut damage = Damage::new();
        while start < end {
            if let Some(entry) = self.read_next(&mut input, start..end)? {
                let next = start + (FRAME_HEAD_BYTES + entry.len()) as u64;
                if !visit(start..next, &entry)? {
                    break;
                }
                start = next;
                continue;
            }
            let next = (next_mark(&mut input, self.base + start + 1)? - self.base).min(end);
            match damage.last_mut() {
                Some(last) if last.end == start => last.end = next,
                _ => damage.push(start..next),
            }
            start = next;
        }
        Ok(damage)
    }

    /// `input` stands at the start of `range`.
    fn read_next(&self, input: &mut impl Read, range: Range<u64>) -> io::Result<Option<Vec<u8>>> {
        let Some(room) = range.end.checked_sub(range.start + FRAME_HEAD_BYTES as u64) else {
            return Ok(None);
        };
        let mut read = || {
            let mut head = [0; FRAME_HEAD_BYTES];
            input.read_exact(&mut head)?;
            let Some(length) = entry_length(&head).filter(|&length| length as u64 <= room) else {
                return Ok(None);
            };
            let mut entry = vec![0; length];
            input.read_exact(&mut entry)?;
            io::Result::Ok((self.secret.frame_head(range.start, &entry) == head).then_some(entry))
        };
        match read() {
            // The file has lost its end.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
            read => read,
        }
    }
}

/// Leaves `input` at the next place that may start a frame, and returns it.
fn next_mark(input: &mut BufReader<&File>, from: u64) -> io::Result<u64> {
    input.seek(SeekFrom::Start(from))?;
    let mut window = [0; FRAME_MARK.len()];
    for (end, byte) in (from + 1..).zip(input.by_ref().bytes()) {
        window.rotate_left(1);
        window[FRAME_MARK.len() - 1] = byte?;
        if window == FRAME_MARK {
            return input.seek(SeekFrom::Start(end - FRAME_MARK.len() as u64));
        }
    }
    Ok(u64::MAX)
}
