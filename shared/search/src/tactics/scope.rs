//! Which wins a search may look for.

use crate::options::By;
use five_proof::MAX_PASSES;

/// No line of play is followed further, which bounds the stack.
pub const MAX_PLIES: u16 = 240;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    /// After this many passes of the defender the attacker makes only fours.
    pub max_passes: u8,
    /// The last ply at which the attacker may move without making five.
    pub last_ply: u16,
    /// The attacker's stones with his five, where that is limited. It tells two limits apart.
    max_stones: u16,
}

impl Scope {
    /// The threat of five counts as one more pass.
    pub const ANY: Scope = Scope {
        max_passes: MAX_PASSES - 1,
        last_ply: MAX_PLIES,
        max_stones: 0,
    };

    pub fn new(by: By) -> Scope {
        let max_passes = match by {
            By::Fours => 0,
            By::Threats => 1,
            By::Any => Scope::ANY.max_passes,
        };
        Scope {
            max_passes,
            ..Scope::ANY
        }
    }

    /// Wins in at most `moves` moves, two or more, of an attacker who starts with `stones`.
    pub fn within(self, moves: u16, stones: usize) -> Scope {
        Scope {
            last_ply: (2 * moves - 3).min(MAX_PLIES),
            max_stones: stones as u16 + moves,
            ..self
        }
    }

    /// Without the limit that only keeps zones small.
    pub fn with_any_passes(self) -> Scope {
        Scope {
            max_passes: if self.is_forcing() {
                self.max_passes
            } else {
                u8::MAX
            },
            ..self
        }
    }

    /// Each spare four lengthens a win, so all have to be played out where the length counts.
    pub fn limits_length(self) -> bool {
        self.max_stones > 0
    }

    /// Whether the attacker has to keep threatening, so that no node may do without the pass.
    pub fn is_forcing(self) -> bool {
        self.max_passes < Scope::ANY.max_passes
    }

    /// Differs between scopes, above its lowest byte.
    #[inline(always)]
    pub fn code(self) -> u64 {
        u64::from(self.max_passes ^ Scope::ANY.max_passes) << 8 | u64::from(self.max_stones) << 16
    }
}
