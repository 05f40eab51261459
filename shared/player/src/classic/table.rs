//! What each pattern is worth.

use std::fmt;
use std::io::Read;
use std::str::FromStr;

use super::Pattern;

const MAX_BYTES: usize = 1 << 16;

/// The scores of each pattern, as one's own and as the enemy's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScoreTable([[i32; 2]; Pattern::ALL.len()]);

impl ScoreTable {
    pub const CLASSIC: ScoreTable = ScoreTable([
        [120, 100],
        [230, 200],
        [600, 480],
        [1800, 1200],
        [1200, 1000],
        [1600, 1400],
        [2100, 1800],
        [8000, 5000],
        [6000, 4000],
        [15000, 15000],
    ]);

    /// Found by `five tune`; docs/results.md has the command.
    pub const TUNED: ScoreTable = ScoreTable([
        [79, 11],
        [476, 444],
        [607, 347],
        [3604, 1617],
        [2711, 1216],
        [3269, 1283],
        [5931, 861],
        [11286, 14218],
        [3293, 255],
        [15000, 15000],
    ]);

    /// The highest score, which leaves the scores above it to mean a win.
    pub const MOST: i32 = 15_000;

    /// Reads the text that `Display` writes, in UTF-8 or UTF-16.
    pub fn read(input: impl Read) -> Result<ScoreTable, TableError> {
        let mut bytes = Vec::new();
        let read = input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
        if read.map_err(|error| TableError(error.to_string()))? > MAX_BYTES {
            return Err(TableError(format!("a table has at most {MAX_BYTES} bytes")));
        }
        five_files::text(&bytes).parse()
    }

    /// As one's own, and as the enemy's.
    pub fn get(&self, pattern: Pattern) -> [i32; 2] {
        self.0[pattern as usize]
    }

    /// Scores are kept from 1 to [`ScoreTable::MOST`].
    pub fn set(&mut self, pattern: Pattern, scores: [i32; 2]) {
        self.0[pattern as usize] = scores.map(|score| score.clamp(1, ScoreTable::MOST));
    }
}

/// A line for each pattern: its name and its two scores.
impl fmt::Display for ScoreTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:14}{:>6}{:>6}", "pattern", "own", "enemy")?;
        for (pattern, [own, enemy]) in Pattern::ALL.iter().zip(self.0) {
            write!(f, "\n{pattern:14}{own:6}{enemy:6}")?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TableError(String);

impl FromStr for ScoreTable {
    type Err = TableError;

    fn from_str(text: &str) -> Result<ScoreTable, TableError> {
        let mut found = [None; Pattern::ALL.len()];
        let text = text.to_lowercase();
        for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
            let fail = |cause: &str| Err(TableError(format!("line {number}: {cause}")));
            let data = line.split('#').next().unwrap_or_default();
            let words = data.split(|c: char| c.is_whitespace() || ",;/\"".contains(c));
            let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
            let (name, scores) = match words[..] {
                [] | ["pattern", "own", "enemy"] => continue,
                [name, own, enemy] => (name, [own, enemy]),
                _ => return fail("expected a pattern and two scores, such as `live-two 230 200`"),
            };
            let Some(at) = Pattern::ALL.iter().position(|known| known.name() == name) else {
                let names = Pattern::ALL.map(Pattern::name).join(", ");
                return fail(&format!("unknown pattern: expected one of {names}"));
            };
            let [Ok(own @ 1..=Self::MOST), Ok(enemy @ 1..=Self::MOST)] = scores.map(str::parse)
            else {
                return fail(&format!(
                    "a score is a whole number from 1 to {}",
                    Self::MOST
                ));
            };
            if found[at].replace([own, enemy]).is_some() {
                return fail(&format!("{name} is given twice"));
            }
        }
        match found.iter().position(Option::is_none) {
            Some(at) => Err(TableError(format!("{} is missing", Pattern::ALL[at]))),
            None => Ok(ScoreTable(found.map(Option::unwrap_or_default))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_it_writes_however_that_is_saved() {
        let text = ScoreTable::TUNED.to_string();
        let saved = format!(
            "\u{feff}# Mine\r\n\r\n{}",
            text.to_uppercase().replace('\n', "\r\n")
        );
        assert_eq!(text.parse(), Ok(ScoreTable::TUNED));
        assert_eq!(ScoreTable::read(saved.as_bytes()), Ok(ScoreTable::TUNED));
        let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(ScoreTable::read(&wide[..]), Ok(ScoreTable::TUNED));
    }

    #[test]
    fn names_what_is_wrong() {
        for (text, cause) in [
            ("five 1 1", "sleep-two is missing"),
            ("five 1 1\nfive 2 2", "line 2: five is given twice"),
            ("five 1 0", "line 1: a score is a whole number"),
            ("six 1 1", "line 1: unknown pattern"),
            ("\nfive 1", "line 2: expected a pattern and two scores"),
        ] {
            let error = text.parse::<ScoreTable>().unwrap_err().to_string();
            assert!(error.starts_with(cause), "{error}");
        }
    }
}
