//! Formats that players have and five does not read, so that a refusal can name them.

use std::path::Path;

use crate::{Format, ReadError};

const DATABASE: &str = "no Yixin or Rapfi database: it does not begin with a position";
const ARCHIVE: &str = "an archive: unpack it first";
const DOCUMENT: &str = "an office document: save its moves as plain text";
const PICTURE: &str = "a picture, which is not read: set its stones up in the explorer, or give them with --black and --white";
const CERTIFICATE: &str = "a certificate, and no game: `five convert` exports it as one";
const JSON: &str = "JSON, which is not read: save the game as SGF";
const BINARY: &str = "found no game in this binary file; if it is text, save it as UTF-8";
const PAGE: &str = "an HTML page: save its moves as plain text";

const SIGNATURES: [(&[u8], &str); 16] = [
    (b"\x1f\x8b", ARCHIVE),
    (b"7z\xbc\xaf", ARCHIVE),
    (b"Rar!", ARCHIVE),
    (b"\xfd7zXZ", ARCHIVE),
    (
        b"PK\x03\x04",
        "a ZIP archive or an office document: unpack it first, or save it as plain text",
    ),
    (b"SQLite format", "an SQLite database, which is not read"),
    (b"\xd0\xcf\x11\xe0", DOCUMENT),
    (b"{\\rtf", "an RTF document: save it as plain text"),
    (b"%PDF", "a PDF document: save its moves as plain text"),
    (b"\x89PNG", PICTURE),
    (b"\xff\xd8\xff", PICTURE),
    (b"GIF8", PICTURE),
    (b"\x89FIVE", CERTIFICATE),
    (b"five-proof", CERTIFICATE),
    (b"<!doctype html", PAGE),
    (b"<html", PAGE),
];

/// Other programs' records, by their extensions.
const EXTENSIONS: [(&str, &str); 10] = [
    ("bdt", "a BDT game base"),
    ("pdb", "a PDB game base"),
    ("ren", "a .ren record"),
    ("rnj", "a .rnj record"),
    ("wzq", "a .wzq record"),
    ("renju", "a .renju record"),
    ("sav", "a .sav game, as Yixin-Board saves"),
    ("bin", "engines' training data"),
    ("binpack", "engines' training data"),
    ("json", "JSON"),
];

/// The refusal for a file whose first bytes show such a format.
pub fn by_content(bytes: &[u8], name: &str) -> Option<ReadError> {
    // Old systems pad text with zeros.
    let length = bytes
        .iter()
        .rposition(|&byte| byte != 0)
        .map_or(bytes.len(), |last| last + 1);
    let head = bytes[..length.min(64)].trim_ascii_start();
    let signed = SIGNATURES.into_iter().find(|(signature, _)| {
        (head.get(..signature.len())).is_some_and(|start| start.eq_ignore_ascii_case(signature))
    });
    let is_database = Format::of_path(Path::new(name)) == Some(Format::Yixin);
    let what = match signed {
        Some((_, what)) => what,
        None if head.starts_with(b"{\"") || head.starts_with(b"{\n") => JSON,
        None if !head.contains(&0) => return None,
        None if is_database => DATABASE,
        None => return by_name(name).or(Some(ReadError::new(BINARY))),
    };
    Some(ReadError::new(format_args!("this is {what}")))
}

/// The refusal for a file that could not be read, if its extension is that of such a format.
pub fn by_name(name: &str) -> Option<ReadError> {
    let extension = Path::new(name).extension()?;
    let mut known = EXTENSIONS.into_iter();
    let (_, what) = known.find(|(known, _)| extension.eq_ignore_ascii_case(known))?;
    Some(ReadError::new(format_args!(
        "this is {what}, which is not read: save the game as SGF"
    )))
}
