//! A certificate as a tree of moves that a player's own program can show.

use five_game::{Color, Outcome, Point};
use five_proof::{Certificate, Cursor};

use crate::format::size_of;
use crate::limits::MAX_EXPORTED_NODES;
use crate::{Move, NodeId, Record, WriteError};

/// How libraries mark a winning move.
const WIN_LABEL: &str = "a";
const PASS_TITLE: &str = "any other move";
const CUT_TITLE: &str = "the proof goes on";

struct Branch<'a> {
    node: NodeId,
    cursor: Cursor<'a>,
    depth: usize,
    is_main: bool,
}

impl Record {
    /// The first `depth` moves, of both sides together, of the games that a certificate lists.
    /// The record claims a win, so check the certificate first.
    pub fn from_certificate(certificate: &Certificate, depth: usize) -> Result<Record, WriteError> {
        let mut record = start(certificate)?;
        let (tree, winner) = (&mut record.tree, certificate.winner());
        let main_line = certificate.main_line();
        let root = Branch {
            node: NodeId::ROOT,
            cursor: certificate.cursor(),
            depth: 0,
            is_main: true,
        };
        // Level by level, so that a refusal can name the depth that fits.
        let mut waiting = std::collections::VecDeque::from([root]);
        while let Some(branch) = waiting.pop_front() {
            let position = branch.cursor.position();
            if position.outcome().is_some() {
                continue;
            }
            if branch.depth == depth {
                let title = &mut tree.notes_mut(branch.node).title;
                *title = if title.is_empty() {
                    CUT_TITLE.into()
                } else {
                    format!("{title}; {CUT_TITLE}")
                };
                continue;
            }
            let color = position.turn();
            let main_move = main_line
                .get(branch.depth)
                .copied()
                .filter(|_| branch.is_main);
            let is_main = |point: Option<Point>| point.is_some() && point == main_move;
            let mut steps = match color == winner {
                true => play_each(&branch.cursor, branch.cursor.winner_move()),
                false => replies(&branch.cursor, position.five_points(winner)),
            };
            steps.sort_by_key(|&(point, _)| !is_main(point));
            for (point, cursor) in steps {
                let node = tree.add(branch.node, Some(Move { color, point }));
                match point {
                    None => tree.notes_mut(node).title = PASS_TITLE.into(),
                    Some(point) if color == winner => drop(
                        tree.notes_mut(branch.node)
                            .labels
                            .insert(point, WIN_LABEL.into()),
                    ),
                    Some(_) => {}
                }
                waiting.push_back(Branch {
                    node,
                    cursor,
                    depth: branch.depth + 1,
                    is_main: is_main(point),
                });
            }
            if tree.node_count() > MAX_EXPORTED_NODES {
                let fits = branch.depth;
                return Err(WriteError(format!(
                    "to depth {depth} the tree has more than {MAX_EXPORTED_NODES} moves; depth {fits} is the most that fits"
                )));
            }
        }
        Ok(record)
    }
}

fn start(certificate: &Certificate) -> Result<Record, WriteError> {
    let (position, winner) = (certificate.position(), certificate.winner());
    let game = position.game();
    size_of(game.board)?;
    let mut record = Record::from_moves(game, &[]);
    record.result = Some(Outcome::Won(winner));
    let notes = record.tree.notes_mut(NodeId::ROOT);
    for color in [Color::Black, Color::White] {
        notes.setup.extend(
            position
                .stones(color)
                .iter()
                .map(|&stone| (stone, Some(color))),
        );
    }
    notes.turn = Some(position.turn());
    notes.comment = format!(
        "{winner} wins under the {} rule. A pass stands for every reply that is not shown, except \
         mirror images of those shown, and fours, which {winner} blocks before going on.",
        game.rule
    );
    Ok(record)
}

type Steps<'a> = Vec<(Option<Point>, Cursor<'a>)>;

/// Against a four only the blocks are worth showing.
pub(crate) fn replies<'a>(cursor: &Cursor<'a>, fives: Vec<Point>) -> Steps<'a> {
    let is_four = !fives.is_empty();
    let mut steps = play_each(
        cursor,
        if is_four {
            fives
        } else {
            cursor.listed_replies()
        },
    );
    let mut passed = cursor.clone();
    if (!is_four || steps.is_empty()) && passed.pass() {
        steps.push((None, passed));
    }
    steps
}

/// Leaves out the moves that are illegal here: one node of a certificate serves many positions.
fn play_each<'a>(cursor: &Cursor<'a>, points: impl IntoIterator<Item = Point>) -> Steps<'a> {
    let play = |point| {
        let mut next = cursor.clone();
        next.play(point).then_some((Some(point), next))
    };
    points.into_iter().filter_map(play).collect()
}
