//! One level of a blockade that is too large for one search. Its *parts* are those after single moves.

use five_game::{Color, Map, Point, Position};
use five_proof::{Answer, DrawCertificate, DrawNode, Promise};

use crate::blocker::{Block, Blockade, Blocker, Symmetry, keeping};
use crate::board::Board;
use crate::cells::Cells;
use crate::windows;

/// The defender's moves that are offered.
const MAX_DEFENCES: usize = 8;

/// The checked blockade of a position, in a frame of its own.
pub struct Part {
    pub promise: Promise,
    /// The defender's move that comes before it.
    pub play: Option<Point>,
    /// From its frame.
    pub map: Map,
}

pub enum Split {
    /// Its first nodes stand in for the parts after these moves. It has not been checked.
    Whole(DrawCertificate, Vec<Point>),
    /// The moves whose parts are to be sought, the likeliest first: any one of the defender's, or the
    /// attacker's until the rest are covered.
    Open(Vec<Point>),
}

type Tools<'a, const N: usize> = (&'a Board<N>, &'a mut Blocker<N>, &'a [Symmetry]);

pub fn split<const N: usize>(
    position: &Position,
    attacker: Color,
    parts: &[(Point, Part)],
    (board, blocker, symmetries): Tools<N>,
) -> Split {
    let layout = &board.layout;
    parts
        .iter()
        .for_each(|_| _ = blocker.plans.push(DrawNode::EMPTY));
    let mut open = board.open_windows(attacker);
    windows::drop_larger(&mut open);
    let mut turned = Vec::new();
    for (id, (step, part)) in (0..).zip(parts) {
        let node = blocker.plans.push(DrawNode::Turn(part.map.symmetry(), id));
        turned.push((*step, part, node));
    }
    // A part that needs no move of its own serves here as it is.
    let found = match turned.iter().find(|(_, part, _)| part.play.is_none()) {
        Some(&(step, _, then)) => Ok(Answer {
            play: layout.cell(step).filter(|_| position.turn() != attacker),
            then,
        }),
        None if position.turn() != attacker => Err(defences(blocker, &open)),
        None => {
            let blocks = turned
                .iter()
                .filter_map(|&(_, part, node)| block_of(board, part, node));
            against_each_move(blocker, &open, blocks.collect(), symmetries)
        }
    };
    let mut root = match found {
        Ok(root) => root,
        Err(moves) => {
            let point = |number: usize| layout.point(layout.cells[number]);
            return Split::Open(moves.into_iter().map(point).collect());
        }
    };
    let steps = parts.iter().zip(blocker.plans.reached([root.then]));
    let steps = steps.filter_map(|((step, _), is_used)| is_used.then_some(*step));
    let (nodes, mut roots) = (blocker.plans.reached_from(&mut [&mut root.then]), [None; 2]);
    roots[attacker as usize] = Some(root);
    let whole = DrawCertificate::new(position.clone(), roots, nodes).expect("it is well formed");
    Split::Whole(whole, steps.collect())
}

fn block_of<const N: usize>(board: &Board<N>, part: &Part, node: u32) -> Option<Block<N>> {
    let (layout, back) = (&board.layout, part.map.inverse());
    let play = board
        .set_of(layout.cell(part.map.apply(part.play?))?)
        .first()?;
    let is_carried = |&number: &usize| {
        let own = layout.cell(back.apply(layout.point(layout.cells[number])));
        own.is_some_and(|cell| part.promise.carries(cell))
    };
    let carrier = Cells::from_iter((0..layout.cells.len()).filter(is_carried)).with(play);
    Some((play, Blockade { node, carrier }))
}

fn defences<const N: usize>(blocker: &mut Blocker<N>, open: &[Cells<N>]) -> Vec<usize> {
    let (moves, _) = windows::urgent_cells(open);
    let (scores, mut moves) = (
        blocker.ranking(open, moves, Cells::NONE),
        Vec::from_iter(moves.iter()),
    );
    moves.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    moves.truncate(MAX_DEFENCES);
    moves
}

fn against_each_move<const N: usize>(
    blocker: &mut Blocker<N>,
    open: &[Cells<N>],
    mut blocks: Vec<Block<N>>,
    symmetries: &[Symmetry],
) -> Result<Answer, Vec<usize>> {
    let key = windows::key(open.iter().copied());
    let symmetries = keeping(&Vec::from_iter(symmetries), open, key);
    let (scores, betters) = (windows::attack_scores(open), windows::betters(open));
    let (all, mut lacking) = (Cells::union(open), Vec::new());
    let mut left = (blocks.iter()).fold(all, |left, block| left & block.1.carrier);
    while let Some(attack) = scores.highest(left) {
        let adapt = |&block| blocker.adapted(block, attack, betters[attack], &symmetries);
        let block = blocks.iter().find_map(adapt).unwrap_or_else(|| {
            // At worst its part will need every other cell.
            lacking.push(attack);
            let (node, carrier) = (0, all.without(attack));
            (attack, Blockade { node, carrier })
        });
        left &= block.1.carrier;
        blocks.push(block);
    }
    if !lacking.is_empty() || blocks.is_empty() {
        return Err(lacking);
    }
    let then = blocker.any(blocks).node;
    Ok(Answer { play: None, then })
}
