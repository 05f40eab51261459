//! Reading a database as a library for each rule and board.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use five_game::{Game, Point, Position};

use super::records::{self, Span};
use super::{RULES, UTF_8_NOTE, body};
use crate::format::stated_board;
use crate::stones::{Stones, turn_after};
use crate::{CodePage, NodeId, ReadError, ReadOptions, Record, lines, text};

/// The game with the most records comes first.
pub fn read(
    bytes: Vec<u8>,
    options: &ReadOptions,
) -> Result<impl Iterator<Item = Result<Record, ReadError>> + use<>, ReadError> {
    let bytes = records::unpack(bytes)?;
    let spans = records::split(&bytes)?;
    let page = code_page(&bytes, &spans, options);
    let mut games = BTreeMap::<_, Vec<Span>>::new();
    for span in spans.into_iter().filter(|span| !is_note(span)) {
        games.entry(span.game).or_default().push(span);
    }
    if games.is_empty() {
        return Err(ReadError::new("the database holds no position"));
    }
    let mut games = Vec::from_iter(games);
    games.sort_by_key(|(_, spans)| Reverse(spans.len()));
    let build = move |(game, spans): (_, Vec<_>)| library(game, &spans, &bytes, page);
    Ok((games.into_iter().map(build)).map(|record| record.map_err(ReadError::new)))
}

fn is_note(span: &Span) -> bool {
    matches!(span.game, [_, 0, 0])
}

/// One label is too short to tell its code page, so all text is judged together.
fn code_page(bytes: &[u8], spans: &[Span], options: &ReadOptions) -> CodePage {
    let text = |span: &Span| body::text_of(&bytes[span.body.clone()]);
    if (spans.iter()).any(|span| is_note(span) && text(span).starts_with(UTF_8_NOTE)) {
        return CodePage::UTF_8;
    }
    options.code_page.unwrap_or_else(|| {
        let foreign = spans.iter().map(text).filter(|text| !text.is_ascii());
        let sample = foreign.flat_map(|text| text.iter().map(|&byte| byte.max(b' ')).chain([b' ']));
        CodePage::of(&sample.collect::<Vec<_>>(), None)
    })
}

fn library(
    [rule, width, height]: [u8; 3],
    spans: &[Span],
    bytes: &[u8],
    page: CodePage,
) -> Result<Record, String> {
    let game = Game {
        rule: RULES[usize::from(rule)],
        board: stated_board(&width.to_string(), &height.to_string())?,
    };
    let entry = |span: &Span| {
        let stones = stones(game, &bytes[span.stones.clone()])?;
        Some(body::entry(stones, &bytes[span.body.clone()], page))
    };
    let entries: Vec<_> = spans.iter().filter_map(entry).collect();
    let lines = lines::through(game, &[], &entries)?;
    let mut record = Record::from_moves(game, &[]);
    record.tree = lines.tree;
    let left_out = spans.len() - lines.is_reached.iter().filter(|&&is| is).count();
    if left_out > 0 {
        let note = format!(
            "Positions left out, as no legal order of moves without a pass was found: {left_out}"
        );
        text::append(&mut record.tree.notes_mut(NodeId::ROOT).comment, &note);
    }
    Ok(record)
}

/// `None` for a key with a pass, which lies off the board. Such a key does not say for certain
/// whose its stones are.
fn stones(game: Game, key: &[u8]) -> Option<Stones> {
    let cell = |pair: &[u8]| Point::new(pair[0].into(), pair[1].into());
    let cells: Vec<Point> = key.chunks(2).map(cell).collect();
    let (black, white) = cells.split_at(cells.len().div_ceil(2));
    Stones::of(&Position::from_stones(game, black, white, turn_after(cells.len())).ok()?)
}
