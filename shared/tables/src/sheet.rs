//! Tables as editors and spreadsheets save them.

use anyhow::{Result, bail};

/// The first of these that the header holds parts the cells.
const DELIMITERS: [char; 4] = ['\t', ';', '|', ','];

/// One row below the header.
pub struct Record {
    /// From 1, as an editor counts.
    pub line: u64,
    cells: Vec<String>,
}

pub struct Sheet {
    header: Vec<String>,
    pub records: Vec<Record>,
}

impl Sheet {
    /// The header is the first line that names all the columns of one of the `layouts`.
    /// Lines above it, empty rows, `#` comments and repeats of the header are left out.
    pub fn parse(bytes: &[u8], layouts: &[&[&str]]) -> Result<Sheet> {
        let text = five_files::text(bytes)
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let (lines_above, header, table) = find_header(&text, layouts)?;
        let delimiter = DELIMITERS.into_iter().find(|&mark| header.contains(mark));
        let delimiter = delimiter.unwrap_or(DELIMITERS[0]);
        let mut records = split(table, delimiter, lines_above).into_iter();
        let header = records.next().map_or(Vec::new(), |record| record.names());
        let records: Vec<Record> = records.filter(|record| record.names() != header).collect();
        for Record { line, cells } in &records {
            if cells.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                bail!(
                    "line {line}: {} cells under {} column names; put quotes round a cell that holds {delimiter:?}",
                    cells.len(),
                    header.len(),
                );
            }
        }
        Ok(Sheet { header, records })
    }

    pub fn has(&self, name: &str) -> bool {
        self.header.iter().any(|column| column == name)
    }

    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let mut places = (0..self.header.len()).filter(|&place| self.header[place] == name);
        let first = places.next();
        if places.next().is_some() {
            bail!("two columns are named `{name}`");
        }
        Ok(first)
    }
}

impl Record {
    /// `None` if there is no such column, or the row ends before it.
    pub fn cell(&self, column: Option<usize>) -> Option<&str> {
        self.cells.get(column?).map(String::as_str)
    }

    /// The cells read as a header.
    fn names(&self) -> Vec<String> {
        self.cells.iter().map(|cell| name(cell)).collect()
    }
}

fn name(cell: &str) -> String {
    clean(cell).trim_start_matches(['#', ' ']).to_lowercase()
}

/// Returns the number of lines above the header, the header, and the text from the header on.
fn find_header<'a>(text: &'a str, layouts: &[&[&str]]) -> Result<(u64, &'a str, &'a str)> {
    // The layout that some line shares the most names with is the one that was meant.
    let (mut rest, mut most_found, mut missing) = (text, 0, layouts[0].to_vec());
    for (lines_above, line) in (0..).zip(text.split_inclusive('\n')) {
        let names: Vec<String> = line.split(DELIMITERS).map(name).collect();
        for layout in layouts {
            let mut lacking = layout.to_vec();
            lacking.retain(|wanted| !names.iter().any(|name| name == wanted));
            if lacking.is_empty() {
                return Ok((lines_above, line.trim(), rest));
            }
            let found = layout.len() - lacking.len();
            if found > most_found {
                (most_found, missing) = (found, lacking);
            }
        }
        rest = &rest[line.len()..];
    }
    let headers: Vec<String> = layouts.iter().map(|layout| layout.join(", ")).collect();
    bail!(
        "no column is named {}: the table needs a header with {}, parted by tabs, commas or semicolons",
        missing.join(" or "),
        headers.join(" or with "),
    )
}

/// Keeps the first record whatever it starts with, since a header may be written as a comment.
fn split(text: &str, delimiter: char, lines_above: u64) -> Vec<Record> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter as u8)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut records = Vec::new();
    // A flexible reader of text in memory has no way to fail.
    for record in reader.records().flatten() {
        let cells: Vec<String> = record.iter().map(clean).collect();
        let is_comment = cells.first().is_some_and(|cell| is_comment(cell)) && !records.is_empty();
        if is_comment || cells.iter().all(String::is_empty) {
            continue;
        }
        // The reader's position lies before any empty lines that it then skipped.
        let line = record.position().map_or(0, |position| {
            let after = text.as_bytes()[position.byte() as usize..].iter();
            position.line() + after.take_while(|&&byte| byte == b'\n').count() as u64
        });
        records.push(Record {
            line: lines_above + line,
            cells,
        });
    }
    records
}

/// `#7` is an id.
fn is_comment(cell: &str) -> bool {
    cell.strip_prefix('#')
        .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// Trims padding, and the quotes that the reader leaves when padding comes before them.
fn clean(cell: &str) -> String {
    let padding = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{1a}');
    let cell = cell.trim_matches(padding);
    let quoted = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    quoted.unwrap_or(cell).into()
}
