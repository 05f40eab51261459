//! The proofs that are built into the programs. `.ci/run` checks their files.
//!
//! Unpacking one takes a second or two, so each comes with enough to tell where it cannot help.

use std::sync::LazyLock;

use five_game::{Color, Game, Point, Position};

/// What a certificate takes once it is unpacked, and on the way there, for each byte of its file.
const MEMORY_PER_BYTE: usize = 32;
/// A game seldom passes into another opening's proof after this, though it comes to hold the stones of many.
const LATEST_TRANSPOSITION: usize = 7;

pub struct ShippedProof {
    /// The position that it proves.
    pub position: Position,
    /// The same after the winner's first move, if he is to move.
    pub start: Position,
    /// The certificate, of either format.
    pub bytes: &'static [u8],
}

/// The rule, the board, the moves to the position, the winner's first move there, and the file.
type Listing = (
    &'static str,
    &'static str,
    &'static str,
    &'static str,
    &'static [u8],
);

#[cfg(feature = "files")]
macro_rules! listings {
    ($($rule:literal $board:literal $moves:literal $first:literal $file:literal,)*) => {
        &[$(($rule, $board, $moves, $first, include_bytes!(concat!("../../../proofs/", $file, ".five")))),*]
    };
}

#[cfg(feature = "files")]
static LISTINGS: &[Listing] = listings! {
    "renju" "15" "h8h9h10" "" "renju-openings/d1-kansei",
    "renju" "15" "h8h9i10" "" "renju-openings/d2-keigetsu",
    "renju" "15" "h8h9j9" "" "renju-openings/d5-zangetsu",
    "renju" "15" "h8h9i8" "" "renju-openings/d6-ugetsu",
    "renju" "15" "h8h9j8" "" "renju-openings/d7-kinsei",
    "renju" "15" "h8h9h7" "" "renju-openings/d8-shogetsu",
    "renju" "15" "h8h9j7" "" "renju-openings/d10-shingetsu",
    "renju" "15" "h8h9h6" "" "renju-openings/d11-zuisei",
    "renju" "15" "h8h9i6" "" "renju-openings/d12-sangetsu",
    "renju" "15" "h8h9j6" "g8" "renju-openings/d13-yusei",
    "renju" "15" "h8i9j9" "" "renju-openings/i2-kyogetsu",
    "renju" "15" "h8i9j8" "" "renju-openings/i3-kosei",
    "renju" "15" "h8i9j7" "" "renju-openings/i4-suigetsu",
    "renju" "15" "h8i9i8" "" "renju-openings/i6-ungetsu",
    "renju" "15" "h8i9i6" "" "renju-openings/i8-rangetsu",
    "renju" "15" "h8i9h7" "" "renju-openings/i9-gingetsu",
    "renju" "15" "h8i9h6" "" "renju-openings/i10-myojo",
    "renju" "15" "h8i9g6" "" "renju-openings/i12-meigetsu",
    "renju" "15" "h8i9f6" "j9" "renju-openings/i13-suisei",
    "renju" "15" "" "h8" "renju-15",
    "standard" "15" "" "h8" "standard-15",
    "freestyle" "11" "" "e6" "freestyle-11",
    "freestyle" "12" "" "g7" "freestyle-12",
    "freestyle" "13" "" "g7" "freestyle-13",
    "freestyle" "14" "" "h8" "freestyle-14",
    "freestyle" "15" "" "h8" "freestyle-15",
    "freestyle" "19" "" "j10" "freestyle-19",
    "freestyle" "20" "" "k11" "freestyle-20",
    "freestyle" "unbounded" "" "h8" "freestyle-unbounded",
};

#[cfg(not(feature = "files"))]
static LISTINGS: &[Listing] = &[];

/// Of one game's, those of later positions come first.
pub fn all() -> &'static [ShippedProof] {
    static ALL: LazyLock<Vec<ShippedProof>> = LazyLock::new(|| {
        let listed = |listing| ShippedProof::of(listing).expect("the listings are legal");
        LISTINGS.iter().map(listed).collect()
    });
    &ALL
}

/// Those that are worth unpacking for a position, with the ones of its own opening first. `order` has
/// its stones, as far as possible in the order of play.
pub fn likely_for(position: &Position, order: &[Point]) -> Vec<&'static ShippedProof> {
    let is_own = |proof: &&ShippedProof| {
        let [black, white] = [Color::Black, Color::White].map(|color| {
            let played = order.iter().filter(|&&it| position.at(it) == Some(color));
            Vec::from_iter(played.take(proof.position.stones(color).len()).copied())
        });
        Position::from_stones(position.game(), &black, &white, proof.position.turn())
            .is_ok_and(|opening| opening.holds_image_of(&proof.position))
    };
    let reaching = all().iter().filter(|proof| proof.may_reach(position));
    let (mut own, others): (Vec<_>, Vec<_>) = reaching.partition(is_own);
    if position.stone_count() <= LATEST_TRANSPOSITION {
        own.extend(others);
    }
    own
}

impl ShippedProof {
    fn of(&(rule, board, moves, first, bytes): &Listing) -> Option<ShippedProof> {
        let game = Game {
            rule: rule.parse().ok()?,
            board: board.parse().ok()?,
        };
        Some(ShippedProof {
            position: Position::parse(game, moves).ok()?,
            start: Position::parse(game, &format!("{moves}{first}")).ok()?,
            bytes,
        })
    }

    pub fn memory_mb(&self) -> usize {
        (self.bytes.len() * MEMORY_PER_BYTE) >> 20
    }

    /// False if its strategy cannot reach the position or an image of it.
    pub fn may_reach(&self, position: &Position) -> bool {
        let known = match position.stone_count() > self.position.stone_count() {
            true => &self.start,
            false => &self.position,
        };
        position.game() == known.game() && position.holds_image_of(known)
    }

    /// Whether it is of format 2.
    pub fn is_far(&self) -> bool {
        self.position.game().board.size().is_none()
    }
}
