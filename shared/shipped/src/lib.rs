//! The proofs that are built into the programs. `.ci/run` checks their files.
//!
//! Unpacking one takes a second or two, so each comes with enough to tell where it cannot help.

use std::sync::LazyLock;

use five_game::{Game, Position};

/// What a certificate takes once it is unpacked, and on the way there, for each byte of its file.
const MEMORY_PER_BYTE: usize = 32;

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
    "renju" "15" "h8i9i6" "" "renju-openings/i8-rangetsu",
    "renju" "15" "h8i9h7" "" "renju-openings/i9-gingetsu",
    "renju" "15" "h8i9g6" "" "renju-openings/i12-meigetsu",
    "renju" "15" "h8i9f6" "j9" "renju-openings/i13-suisei",
    "renju" "15" "" "h8" "renju-15",
    "standard" "15" "" "h8" "standard-15",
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
