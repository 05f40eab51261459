//! Sets of colours.

use std::ops::{BitOr, BitOrAssign, Not, Sub};

use crate::Color;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Colors([bool; 2]);

impl Colors {
    pub const NONE: Colors = Colors([false; 2]);
    pub const BOTH: Colors = Colors([true; 2]);

    pub fn has(self, color: Color) -> bool {
        self.0[color as usize]
    }

    pub fn is_empty(self) -> bool {
        self == Colors::NONE
    }

    /// Black comes first.
    pub fn iter(self) -> impl Iterator<Item = Color> {
        let both = [Color::Black, Color::White].into_iter();
        both.filter(move |&color| self.has(color))
    }

    pub fn filter(self, is_kept: impl FnMut(&Color) -> bool) -> Colors {
        self.iter().filter(is_kept).collect()
    }

    pub fn names(self) -> Vec<String> {
        self.iter().map(|color| color.to_string()).collect()
    }
}

impl From<Color> for Colors {
    fn from(color: Color) -> Colors {
        Colors([color == Color::Black, color == Color::White])
    }
}

impl FromIterator<Color> for Colors {
    fn from_iter<I: IntoIterator<Item = Color>>(colors: I) -> Colors {
        (colors.into_iter()).fold(Colors::NONE, |all, color| all | color.into())
    }
}

impl BitOr for Colors {
    type Output = Colors;

    fn bitor(self, other: Colors) -> Colors {
        Colors([0, 1].map(|at| self.0[at] || other.0[at]))
    }
}

impl BitOrAssign for Colors {
    fn bitor_assign(&mut self, other: Colors) {
        *self = *self | other;
    }
}

impl Not for Colors {
    type Output = Colors;

    fn not(self) -> Colors {
        Colors(self.0.map(|has| !has))
    }
}

impl Sub for Colors {
    type Output = Colors;

    fn sub(self, other: Colors) -> Colors {
        !(!self | other)
    }
}
