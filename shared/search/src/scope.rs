//! Which wins a search may look for.

use crate::options::By;
use crate::zone::MOST_PASSES;

/// No line of play is followed further, which bounds the stack.
pub const MOST_PLIES: u16 = 240;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    /// After this many passes of the defender the attacker makes only fours.
    pub most_passes: u8,
    /// The last ply at which the attacker may move without making five.
    pub last_ply: u16,
    /// The attacker's stones with his five, where that is limited. It tells two limits apart.
    most_stones: u16,
}

impl Scope {
    /// The threat of five counts as one more pass.
    pub const ANY: Scope = Scope {
        most_passes: MOST_PASSES - 1,
        last_ply: MOST_PLIES,
        most_stones: 0,
    };

    pub fn new(by: By) -> Scope {
        let most_passes = match by {
            By::Fours => 0,
            By::Threats => 1,
            By::Any => Scope::ANY.most_passes,
        };
        Scope {
            most_passes,
            ..Scope::ANY
        }
    }

    /// Wins in at most `moves` moves, two or more, of an attacker who starts with `stones`.
    pub fn within(self, moves: u16, stones: usize) -> Scope {
        Scope {
            last_ply: (2 * moves - 3).min(MOST_PLIES),
            most_stones: stones as u16 + moves,
            ..self
        }
    }

    /// Without the limit that only keeps zones small.
    pub fn with_any_passes(self) -> Scope {
        Scope {
            most_passes: if self.is_forcing() {
                self.most_passes
            } else {
                u8::MAX
            },
            ..self
        }
    }

    /// Each spare four lengthens a win, so all have to be played out where the length counts.
    pub fn limits_length(self) -> bool {
        self.most_stones > 0
    }

    /// Whether the attacker has to keep threatening, so that no node may do without the pass.
    pub fn is_forcing(self) -> bool {
        self.most_passes < Scope::ANY.most_passes
    }

    /// Differs between scopes, above its lowest byte.
    #[inline(always)]
    pub fn code(self) -> u64 {
        u64::from(self.most_passes ^ Scope::ANY.most_passes) << 8
            | u64::from(self.most_stones) << 16
    }
}
