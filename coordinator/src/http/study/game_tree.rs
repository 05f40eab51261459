//! A record with all its variations and notes, as JSON. Nothing is lost on the way there and back.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use five_game::{Color, MAX_MOVES, Outcome};
use five_records::{Move, NodeId, Notes, Opening, Record};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::body::Object;
use crate::names::cell_names;

const PASS: &str = "pass";
const DRAW: &str = "draw";

/// A game or a library. No rule is applied to it, so its lines need not be legal.
#[derive(Default, Deserialize, Serialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GameTree {
    /// Null if the file names none.
    rule: Option<String>,
    /// 15 by default.
    board: Option<String>,
    black: String,
    white: String,
    /// `black`, `white` or `draw`, as the file says.
    result: Option<String>,
    /// The event, date and so on, by their names in SGF.
    details: BTreeMap<String, String>,
    #[schema(value_type = Option<OpeningDecisions>)]
    opening: Option<Object<OpeningDecisions>>,
    /// The start, which has no move, and then each node after its parent. A first child is the main line.
    #[schema(value_type = Vec<TreeNode>)]
    nodes: Vec<Object<TreeNode>>,
}

/// What the moves of an opening do not show.
#[derive(Default, Deserialize, Serialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
struct OpeningDecisions {
    rule: String,
    /// For each swap, the number of stones then on the board.
    swaps: Vec<usize>,
    declared: Option<usize>,
    offers: Vec<String>,
}

#[derive(Default, Deserialize, Serialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
struct TreeNode {
    /// Its index in `nodes`; null for the start.
    parent: Option<usize>,
    /// A cell or `pass`; null in a node that only has notes.
    r#move: Option<String>,
    /// Whose move it is.
    color: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<NodeNotes>)]
    notes: Option<Box<Object<NodeNotes>>>,
}

#[derive(Default, Deserialize, Serialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
struct NodeNotes {
    /// By cell, the colour of a stone that is put there before the move, or null for one taken off.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    setup: BTreeMap<String, Option<String>>,
    /// The side to move next, where the file names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    comment: String,
    /// By cell, the text shown there after the move.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_marked: bool,
    /// The SGF properties that five has no use for, with their values still escaped.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    others: BTreeMap<String, Vec<String>>,
}

fn parse<T: FromStr<Err: Display>>(text: impl AsRef<str>) -> Result<T, String> {
    (text.as_ref().parse()).map_err(|cause: T::Err| cause.to_string())
}

fn word(it: impl Display) -> String {
    it.to_string()
}

impl GameTree {
    pub fn of(record: Record) -> GameTree {
        // The indices of the nodes above the next one.
        let mut path = Vec::new();
        let nodes = (record.tree.walk().enumerate()).map(|(index, (node, depth))| {
            path.truncate(depth);
            let (parent, play) = (path.last().copied(), record.tree.play(node));
            path.push(index);
            Object(TreeNode {
                parent,
                r#move: play.map(|play| play.point.map_or(word(PASS), word)),
                color: play.map(|play| word(play.color)),
                notes: Some(record.tree.notes(node))
                    .filter(|&notes| *notes != Notes::default())
                    .map(|notes| Box::new(Object(NodeNotes::of(notes)))),
            })
        });
        GameTree {
            nodes: nodes.collect(),
            rule: record.rule.map(word),
            board: Some(word(record.board)),
            black: record.black,
            white: record.white,
            result: (record.result).map(|result| result.winner().map_or(word(DRAW), word)),
            details: (record.details.into_iter())
                .map(|(name, text)| (word(name), text))
                .collect(),
            opening: record.opening.map(|opening| {
                Object(OpeningDecisions {
                    offers: cell_names(&opening.offers),
                    rule: opening.rule,
                    swaps: opening.swaps,
                    declared: opening.declared,
                })
            }),
        }
    }

    pub fn into_record(self) -> Result<Record, String> {
        let mut record = Record::new(self.board.map(parse).transpose()?.unwrap_or_default());
        record.rule = self.rule.map(parse).transpose()?;
        (record.black, record.white) = (self.black, self.white);
        record.result = match self.result.as_deref() {
            None => None,
            Some(DRAW) => Some(Outcome::Draw),
            Some(winner) => Some(Outcome::Won(parse(winner)?)),
        };
        for (name, text) in self.details {
            record.set_detail(&name, text)?;
        }
        if let Some(Object(decisions)) = self.opening {
            let opening = record.opening.insert(Opening::new(decisions.rule));
            (opening.swaps, opening.declared) = (decisions.swaps, decisions.declared);
            opening.offers = (decisions.offers.iter().map(parse)).collect::<Result<_, _>>()?;
        }
        let mut added = Vec::new();
        for (index, Object(node)) in self.nodes.into_iter().enumerate() {
            let place = node.add_to(&mut record, &added);
            added.push(place.map_err(|cause| format!("node {index}: {cause}"))?);
        }
        Ok(record)
    }
}

impl TreeNode {
    /// `added` has the nodes before it, each with its depth.
    fn add_to(
        self,
        record: &mut Record,
        added: &[(NodeId, usize)],
    ) -> Result<(NodeId, usize), String> {
        let play = match (self.r#move, self.color) {
            (None, None) => None,
            (Some(cell), Some(color)) => Some(Move {
                color: parse(color)?,
                point: (cell != PASS).then(|| parse(cell)).transpose()?,
            }),
            _ => return Err("a move and its colour come together".into()),
        };
        let (node, depth) = match self.parent.map(|parent| added.get(parent)) {
            None if added.is_empty() && play.is_none() => (NodeId::ROOT, 0),
            Some(Some(&(_, MAX_MOVES))) => {
                return Err(format!("a line holds at most {MAX_MOVES} nodes"));
            }
            Some(Some(&(parent, depth))) => (record.tree.add(parent, play), depth + 1),
            _ => {
                return Err("the start has no move, and each other node follows its parent".into());
            }
        };
        if let Some(notes) = self.notes {
            notes.0.write_to(record.tree.notes_mut(node))?;
        }
        Ok((node, depth))
    }
}

impl NodeNotes {
    fn of(notes: &Notes) -> NodeNotes {
        NodeNotes {
            setup: (notes.setup.iter())
                .map(|(cell, stone)| (word(cell), stone.map(word)))
                .collect(),
            turn: notes.turn.map(word),
            title: notes.title.clone(),
            comment: notes.comment.clone(),
            labels: (notes.labels.iter())
                .map(|(cell, label)| (word(cell), label.clone()))
                .collect(),
            is_marked: notes.is_marked,
            others: notes.other_properties().clone(),
        }
    }

    fn write_to(self, notes: &mut Notes) -> Result<(), String> {
        for (cell, stone) in self.setup {
            (notes.setup).insert(parse(cell)?, stone.map(parse::<Color>).transpose()?);
        }
        for (cell, label) in self.labels {
            notes.labels.insert(parse(cell)?, label);
        }
        for (name, values) in self.others {
            notes.set_other_property(name, values)?;
        }
        notes.turn = self.turn.map(parse).transpose()?;
        (notes.title, notes.comment, notes.is_marked) = (self.title, self.comment, self.is_marked);
        Ok(())
    }
}
