//! What is agreed before a game.

use std::fmt;
use std::str::FromStr;

use five_game::{Board, Game, Rule};

use crate::words::{UnknownWord, bare};

/// The least board that holds Taraguchi's 9x9 square, and 20 different fifth moves after any four.
const MIN_SIZE: u8 = 9;

/// How the first stones are placed, and who gets which colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OpeningRule {
    /// The first player is Black, and plays anywhere.
    None,
    /// Three stones, a swap, the fourth stone and N, a swap, N fifth moves. Also called Soosyrv-8.
    Competition,
    /// A named opening, a swap, the fourth stone, two fifth moves.
    Rif,
    /// A named opening and N, a swap, the fourth stone, N fifth moves.
    Yamaguchi,
    /// A swap after each of five stones in growing squares, or ten fifth moves.
    Taraguchi10,
    /// Three stones anywhere; the other player picks a colour, or adds two and lets the first pick.
    Swap2,
}

impl OpeningRule {
    pub const ALL: &[OpeningRule] = &[
        OpeningRule::None,
        OpeningRule::Competition,
        OpeningRule::Rif,
        OpeningRule::Yamaguchi,
        OpeningRule::Taraguchi10,
        OpeningRule::Swap2,
    ];

    /// The most fifth moves that can be asked for, under a rule in which a player declares N.
    pub(crate) fn most_offers(self) -> Option<u8> {
        match self {
            OpeningRule::Competition => Some(8),
            // The rule sets no limit. This one is far above use, and can always be met.
            OpeningRule::Yamaguchi => Some(20),
            _ => None,
        }
    }
}

impl fmt::Display for OpeningRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            OpeningRule::None => "none",
            OpeningRule::Competition => "competition",
            OpeningRule::Rif => "rif",
            OpeningRule::Yamaguchi => "yamaguchi",
            OpeningRule::Taraguchi10 => "taraguchi-10",
            OpeningRule::Swap2 => "swap2",
        })
    }
}

impl FromStr for OpeningRule {
    type Err = UnknownWord;

    fn from_str(text: &str) -> Result<OpeningRule, UnknownWord> {
        let word = bare(text);
        if word == "soosyrv8" || word == "soosorv8" {
            return Ok(OpeningRule::Competition);
        }
        let expected = "competition, rif, yamaguchi, taraguchi-10, swap2 or none";
        let mut rules = OpeningRule::ALL.iter().copied();
        rules
            .find(|rule| bare(&rule.to_string()) == word)
            .ok_or_else(|| UnknownWord::new("opening rule", text, expected))
    }
}

/// What is agreed before a game. Start from [`Terms::new`], and change the fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Terms {
    pub game: Game,
    pub opening_rule: OpeningRule,
    /// Under the competition rule, lets the first three stones stand anywhere.
    pub free_start: bool,
    /// Under the competition rule or Yamaguchi, N, which nobody then declares.
    pub fixed_offers: Option<u8>,
}

/// Why no game can be played on some terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TermsError {
    #[error("an opening rule, and Renju, need a bounded board")]
    Unbounded,
    #[error("the opening rule {0} needs a board of odd size, {MIN_SIZE} or more, and not {1}")]
    Board(OpeningRule, Board),
    #[error("only the competition rule has a free start, and the opening rule is {0}")]
    FreeStart(OpeningRule),
    #[error("N can be fixed only under competition and yamaguchi, and the opening rule is {0}")]
    FixedOffers(OpeningRule),
    #[error("N must be from 1 to {most}, and not {offers}")]
    Offers { offers: u8, most: u8 },
}

impl Terms {
    /// The customary terms: 15x15, and Renju but for Swap2 (standard) and no rule (freestyle).
    pub fn new(opening_rule: OpeningRule) -> Terms {
        let rule = match opening_rule {
            OpeningRule::None => Rule::Freestyle,
            OpeningRule::Swap2 => Rule::Standard,
            _ => Rule::Renju,
        };
        Terms {
            game: Game {
                rule,
                board: Board::default(),
            },
            opening_rule,
            free_start: false,
            fixed_offers: None,
        }
    }

    pub(crate) fn check(self) -> Result<(), TermsError> {
        let rule = self.opening_rule;
        let size = self.game.board.size();
        if size.is_none() && (rule != OpeningRule::None || self.game.rule == Rule::Renju) {
            return Err(TermsError::Unbounded);
        }
        let is_for_renju = !matches!(rule, OpeningRule::None | OpeningRule::Swap2);
        if is_for_renju && size.is_some_and(|size| size < MIN_SIZE || size % 2 == 0) {
            return Err(TermsError::Board(rule, self.game.board));
        }
        if self.free_start && rule != OpeningRule::Competition {
            return Err(TermsError::FreeStart(rule));
        }
        match (self.fixed_offers, rule.most_offers()) {
            (Some(_), None) => Err(TermsError::FixedOffers(rule)),
            (Some(offers), Some(most)) if !(1..=most).contains(&offers) => {
                Err(TermsError::Offers { offers, most })
            }
            _ => Ok(()),
        }
    }
}
