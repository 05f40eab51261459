//! Laying the chosen steps out in one orientation, with labels and titles.

use std::cmp::Reverse;

use five_game::{Color, Point};

use super::forest::{Forest, ROOT, Step};
use super::hash::Hashes;
use super::{Entry, Mark};
use crate::stones::turn_after;
use crate::tree::{DRAWN_LABEL, LOST_LABEL, WON_LABEL};
use crate::{Move, NodeId, Tree, limits};

const TRANSPOSITION_TITLE: &str = "see another order of these moves";

/// A node of the forest at its place in the tree.
struct Branch {
    node: usize,
    place: NodeId,
    hashes: Hashes,
    depth: usize,
}

struct Builder<'a> {
    forest: &'a Forest<'a>,
    tree: Tree,
    labels: usize,
}

pub fn build(forest: &Forest) -> Result<Tree, String> {
    let steps = forest.steps()?;
    let mut builder = Builder {
        forest,
        tree: Tree::default(),
        labels: 0,
    };
    let mut waiting = vec![builder.start()];
    while let Some(branch) = waiting.pop() {
        let rest = &steps[steps.partition_point(|step| step.parent < branch.node)..];
        let own = rest.iter().take_while(|step| step.parent == branch.node);
        builder.add_moves(&branch, own, &mut waiting);
        if let Some(entry) = forest.entry(branch.node) {
            builder.annotate(&branch, entry);
        }
        limits::check_tree(builder.tree.node_count() + builder.labels, branch.depth)?;
    }
    Ok(builder.tree)
}

impl Builder<'_> {
    fn start(&mut self) -> Branch {
        let start = self.forest.start;
        let mut place = NodeId::ROOT;
        for (index, &cell) in start.iter().enumerate() {
            if let Some(entry) = self.forest.entry(ROOT).filter(|_| index + 1 == start.len()) {
                self.label(place, [cell], label_of(&entry.mark));
            }
            place = self.add(place, turn_after(index), cell);
        }
        Branch {
            node: ROOT,
            place,
            hashes: self.forest.hasher.of_line(start),
            depth: start.len(),
        }
    }

    fn add_moves<'s>(
        &mut self,
        branch: &Branch,
        steps: impl Iterator<Item = &'s Step>,
        waiting: &mut Vec<Branch>,
    ) {
        let (forest, color) = (self.forest, turn_after(branch.depth));
        let mark = |step: &Step| forest.entry(step.child).map(|entry| &entry.mark);
        let cells = |step: &Step| forest.hasher.own_cells(&branch.hashes, step.cell);
        // The highest image, as openings are written: h8 h9 and h8 i9.
        let mut moves: Vec<_> =
            (steps.filter_map(|step| Some((cells(step).max()?, step)))).collect();
        moves.sort_by_key(|&(cell, step)| (rank(mark(step)), step.is_transposition, Reverse(cell)));
        moves.dedup_by_key(|&mut (cell, _)| cell);
        for (cell, step) in moves {
            self.label(branch.place, cells(step), mark(step).map_or("", label_of));
            if !step.is_transposition {
                waiting.push(Branch {
                    node: step.child,
                    place: self.add(branch.place, color, cell),
                    hashes: forest.hasher.toggled(&branch.hashes, color, cell),
                    depth: branch.depth + 1,
                });
            } else if matches!(mark(step), Some(Mark::Won)) {
                // Hints are taken from moves, and not from labels.
                let leaf = self.add(branch.place, color, cell);
                self.tree.notes_mut(leaf).title = format!("{color} wins; {TRANSPOSITION_TITLE}");
            }
        }
    }

    fn annotate(&mut self, branch: &Branch, entry: &Entry) {
        let turn = turn_after(branch.depth);
        let title = match entry.mark {
            Mark::Won => format!("{} wins", turn.opponent()),
            Mark::Lost => format!("{turn} wins"),
            Mark::Drawn => "draw".to_owned(),
            Mark::Other(_) => String::new(),
        };
        if !(title.is_empty() && entry.comment.is_empty()) {
            let notes = self.tree.notes_mut(branch.place);
            (notes.title, notes.comment) = (title, entry.comment.clone());
        }
        let hasher = &self.forest.hasher;
        for (cell, text) in &entry.texts {
            let cell = hasher.standard_cell(&hasher.of(&entry.stones), *cell);
            self.label(branch.place, hasher.own_cells(&branch.hashes, cell), text);
        }
    }

    fn add(&mut self, parent: NodeId, color: Color, cell: Point) -> NodeId {
        let point = Some(cell);
        self.tree.add(parent, Some(Move { color, point }))
    }

    /// A label that is there stays in front, where programs look for the result.
    fn label(&mut self, place: NodeId, cells: impl IntoIterator<Item = Point>, text: &str) {
        for cell in cells.into_iter().filter(|_| !text.is_empty()) {
            let label = self.tree.notes_mut(place).labels.entry(cell).or_default();
            if label.is_empty() {
                self.labels += 1;
                label.push_str(text);
            } else if !label.ends_with(text) {
                label.extend(["/", text]);
            }
        }
    }
}

fn label_of(mark: &Mark) -> &str {
    match mark {
        Mark::Won => WON_LABEL,
        Mark::Lost => LOST_LABEL,
        Mark::Drawn => DRAWN_LABEL,
        Mark::Other(label) => label,
    }
}

/// Winning moves come first, and losing ones last.
fn rank(mark: Option<&Mark>) -> u8 {
    match mark {
        Some(Mark::Won) => 0,
        Some(Mark::Drawn | Mark::Other(_)) | None => 1,
        Some(Mark::Lost) => 2,
    }
}
