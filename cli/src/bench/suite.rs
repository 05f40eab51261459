//! The positions of a benchmark.

use anyhow::{Context, Result, bail, ensure};
use five_game::Rule;
use five_tables::{Row, parse};

/// The rows to run.
pub struct Suite {
    pub rows: Vec<Row>,
}

impl Suite {
    /// An empty filter keeps every row.
    pub fn select(mut rows: Vec<Row>, classes: &[String], rules: &[Rule]) -> Result<Suite> {
        for class in classes {
            if !rows.iter().any(|row| row.is_in(class)) {
                let known = class_names(&rows);
                ensure!(!known.is_empty(), "--class: the table gives no classes");
                bail!(
                    "no row has the class `{class}`: expected {}",
                    known.join(", ")
                );
            }
        }
        rows.retain(|row| classes.is_empty() || classes.iter().any(|class| row.is_in(class)));
        rows.retain(|row| rules.is_empty() || rules.contains(&row.position.game().rule));
        ensure!(!rows.is_empty(), "no row matches --class and --rule");

        for row in &rows {
            if let Some(outcome) = row.position.outcome() {
                let (id, rule) = (&row.id, row.position.game().rule);
                bail!("{id}: the game is already over under the {rule} rule; {outcome}");
            }
            five_search::supports(&row.position).with_context(|| row.id.clone())?;
        }
        Ok(Suite { rows })
    }
}

/// In order of first appearance.
pub fn class_names<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<&'a str> {
    let mut names: Vec<&str> = Vec::new();
    for class in rows.into_iter().filter_map(|row| row.class.as_deref()) {
        if !names.iter().any(|name| name.eq_ignore_ascii_case(class)) {
            names.push(class);
        }
    }
    names
}

pub fn openings() -> Vec<Row> {
    parse(include_bytes!("openings.tsv")).expect("the built-in table is well formed")
}

pub fn hard_set() -> Vec<Row> {
    parse(include_bytes!("hard.tsv")).expect("the built-in table is well formed")
}
