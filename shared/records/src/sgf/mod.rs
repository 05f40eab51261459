//! SGF: trees of nodes, which hold properties.

mod properties;
mod scanner;
mod trees;
mod write;

pub use scanner::find_start;
pub use trees::Trees;
pub use write::write;

/// The facts about a game that are kept as they stand.
pub const DETAILS: [&str; 17] = [
    "AN", "BR", "BT", "CP", "DT", "EV", "GC", "GN", "ON", "OT", "PC", "RO", "SO", "TM", "US", "WR",
    "WT",
];

/// `text` as a value. `[` is escaped too, so that no text looks like a move that an unclosed value has swallowed.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace(']', "\\]")
        .replace('[', "\\[")
}

/// Private properties of the root. They are named at length, so that no other program's are mistaken for them.
mod opening {
    pub const RULE: &str = "OPENINGRULE";
    pub const SWAPS: &str = "SWAPS";
    pub const DECLARED: &str = "DECLARED";
    pub const OFFERS: &str = "OFFERS";
}
