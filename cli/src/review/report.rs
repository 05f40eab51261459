//! One game's review as text, as JSON, and as comments in its record.

use five_game::{Colors, Game, Outcome};
use five_records::{NodeId, Record};
use five_review::{Mistake, Review, Standing};
use serde_json::{Value, json};

/// As an export marks a winning move.
const WIN_LABEL: &str = "W";

pub fn describe(review: &Review, Game { rule, board }: Game) -> String {
    let standings = &review.standings;
    let played = standings.len() - 1;
    let end = match standings[played] {
        Standing::Over(outcome) => outcome.to_string(),
        Standing::Proved { winner, .. } => format!("{winner} wins from the last position"),
        Standing::Drawn { .. } => "the last position is a draw".into(),
        Standing::Unknown => "the last position is unknown".into(),
    };
    let mut lines = vec![format!("{rule}, board {board}, {played} moves; {end}")];
    lines.extend(review.mistakes.iter().map(Mistake::to_string));
    lines.push(review.summary());
    let unknown = review.unknown();
    if unknown > 0 {
        lines.push(format!(
            "{unknown} of {} positions are unknown; more --seconds may find more",
            standings.len()
        ));
    }
    lines.join("\n")
}

pub fn to_json(review: &Review, Game { rule, board }: Game) -> Value {
    let position = |(standing, cannot_win): (&Standing, &Colors)| {
        json!({
            "verdict": Outcome::verdict_name(standing.outcome()),
            "cannot_win": cannot_win.names(),
            "move": standing.play().map(|by| by.to_string()),
        })
    };
    let mistake = |mistake: &Mistake| {
        json!({
            "number": mistake.number,
            "side": mistake.play.color.to_string(),
            "move": mistake.play.to_string(),
            "loses": mistake.loses,
            "at_the_latest": mistake.at_the_latest,
            "missed": mistake.miss.map(|miss| miss.by.to_string()),
            "throws_away_win": mistake.miss.is_some_and(|miss| miss.is_thrown_away),
        })
    };
    json!({
        "rule": rule.to_string(),
        "board": board.to_string(),
        "first_loss": review.first_loss().map(|mistake| mistake.number),
        "at_the_latest": review.first_loss().is_some_and(|mistake| mistake.at_the_latest),
        "mistakes": review.mistakes.iter().map(mistake).collect::<Value>(),
        "positions": review.standings.iter().zip(&review.cannot_win).map(position).collect::<Value>(),
    })
}

/// Adds the summary, a comment on each mistake, and a label on each win that was missed.
pub fn annotate(record: &mut Record, review: &Review) {
    let line = Vec::from_iter(record.tree.main_line());
    let moves = line
        .windows(2)
        .filter(|pair| record.tree.play(pair[1]).is_some());
    let moves: Vec<(NodeId, NodeId)> = moves.map(|pair| (pair[0], pair[1])).collect();
    add_comment(record, NodeId::ROOT, &review.summary());
    for mistake in &review.mistakes {
        let (before, node) = moves[mistake.number - 1];
        add_comment(record, node, &mistake.to_string());
        if let Some(miss) = mistake.miss {
            let labels = &mut record.tree.notes_mut(before).labels;
            labels.entry(miss.by).or_insert_with(|| WIN_LABEL.into());
        }
    }
}

fn add_comment(record: &mut Record, node: NodeId, text: &str) {
    let comment = &mut record.tree.notes_mut(node).comment;
    let gap = if comment.is_empty() { "" } else { "\n" };
    *comment += &format!("{gap}five: {text}");
}
