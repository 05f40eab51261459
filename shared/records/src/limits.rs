//! How much a file may hold. docs/records.md states the same figures.

pub const MAX_FILE_MB: usize = 256;
/// A compressed database, once it is unpacked.
pub const MAX_UNPACKED_MB: usize = 512;
pub const MAX_OPENINGS_MB: usize = 16;
/// In one game or library. Set-up stones and labels count too. Also the records of a database.
pub const MAX_NODES: usize = 20_000_000;
/// Nodes along one line, and variations within variations.
pub const MAX_DEPTH: usize = five_game::MAX_MOVES;
pub const MAX_SGF_VALUES_A_NODE: usize = 10_000;
pub const MAX_XML_DEPTH: usize = 64;
/// Games, players, rules and tournaments together.
pub const MAX_XML_ENTRIES: usize = 2_000_000;
/// Characters kept of an attribute, since one name is copied into every game that refers to it.
pub const MAX_XML_ATTRIBUTE: usize = 200;
/// A text format has to begin within so many bytes.
pub const MAX_PREAMBLE: usize = 1 << 16;
pub const MAX_EXPORTED_NODES: usize = 500_000;
/// Those that are kept of a file that is read as hints.
pub const MAX_LIBRARY_MOVES: usize = 200_000;
/// A hint's memory grows with its position, and so deep a search needs none.
pub const MAX_LIBRARY_PLIES: usize = 40;

/// Refuses a tree that has grown too large or too deep.
pub fn check_tree(nodes: usize, depth: usize) -> Result<(), String> {
    if nodes > MAX_NODES {
        return Err(format!(
            "a game holds at most {MAX_NODES} nodes, set-up stones and labels"
        ));
    }
    if depth > MAX_DEPTH {
        return Err(format!("a line holds at most {MAX_DEPTH} nodes"));
    }
    Ok(())
}
