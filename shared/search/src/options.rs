//! How a solver is set up.

use std::fmt;
use std::str::FromStr;

use five_game::Color;

use crate::{Favourites, Throttle};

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
    pub by: By,
    /// Where either side's win would be sought: the only side whose win is.
    pub seek: Option<Color>,
    pub favourites: Favourites,
    pub throttle: Throttle,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            threads: 1,
            memory_mb: 256,
            seed: 0,
            without: Vec::new(),
            by: By::Any,
            seek: None,
            favourites: Favourites::default(),
            throttle: Throttle::default(),
        }
    }
}

impl Options {
    pub(crate) fn uses(&self, part: Part) -> bool {
        !self.without.contains(&part)
    }

    pub(crate) fn seeks(&self, winner: Color) -> bool {
        self.seek.is_none_or(|only| only == winner)
    }
}

/// The moves that the winner may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum By {
    /// Each move threatens five (VCF).
    Fours,
    /// Each move threatens five, or a win by fours (VCT).
    Threats,
    #[default]
    Any,
}

#[derive(Debug, thiserror::Error)]
#[error("unknown kind of win {0:?}: expected fours (VCF), threats (VCT) or any")]
pub struct UnknownKind(String);

impl FromStr for By {
    type Err = UnknownKind;

    fn from_str(text: &str) -> Result<By, UnknownKind> {
        match text.trim().to_lowercase().as_str() {
            "fours" | "vcf" => Ok(By::Fours),
            "threats" | "vct" => Ok(By::Threats),
            "any" => Ok(By::Any),
            _ => Err(UnknownKind(text.to_owned())),
        }
    }
}

impl fmt::Display for By {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            By::Fours => "fours",
            By::Threats => "threats",
            By::Any => "any",
        })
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
    /// The unbounded board and the rules other than freestyle keep them.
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
