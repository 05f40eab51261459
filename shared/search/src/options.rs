//! How a solver is set up.

use std::fmt;
use std::str::FromStr;

/// A solver given less memory than this takes this much.
pub const MIN_MEMORY_MB: usize = 16;

#[derive(Clone, Debug)]
pub struct Options {
    /// At most one for each 4 MB of memory.
    pub threads: usize,
    /// The cap on the solver's tables.
    pub memory_mb: usize,
    /// With one thread and no time limit, equal seeds give equal searches.
    pub seed: u64,
    pub without: Vec<Part>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            threads: 1,
            memory_mb: 256,
            seed: 0,
            without: Vec::new(),
        }
    }
}

impl Options {
    pub(crate) fn uses(&self, part: Part) -> bool {
        !self.without.contains(&part)
    }
}

/// A part of the search that can be turned off, to see what it is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Choosing moves by what was found below them. Without it only the priors count.
    Ants,
    /// Trying the moves and proofs that beat a reply's siblings.
    Neighbours,
    /// The search for threat sequences. Without it the ants find them.
    ThreatSpace,
    /// The pass and its zone above the threat sequences. Without them every reply is answered there.
    /// The unbounded board keeps them.
    Zones,
    /// The learned network. Without it moves are ranked by the threats that they make and block.
    Evaluator,
}

const NAMES: [(Part, &str); 5] = [
    (Part::Ants, "ants"),
    (Part::Neighbours, "neighbours"),
    (Part::ThreatSpace, "threat-space"),
    (Part::Zones, "zones"),
    (Part::Evaluator, "evaluator"),
];

#[derive(Debug, thiserror::Error)]
#[error("unknown part {0:?}: expected one of {names}", names = NAMES.map(|(_, name)| name).join(", "))]
pub struct UnknownPart(String);

impl FromStr for Part {
    type Err = UnknownPart;

    fn from_str(text: &str) -> Result<Part, UnknownPart> {
        let name = text
            .trim()
            .to_lowercase()
            .replace("neighbors", "neighbours");
        let known = NAMES.iter().find(|(_, known)| *known == name);
        known
            .map(|&(part, _)| part)
            .ok_or_else(|| UnknownPart(text.to_owned()))
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(
            NAMES
                .iter()
                .find(|(part, _)| part == self)
                .map_or("", |(_, name)| name),
        )
    }
}
