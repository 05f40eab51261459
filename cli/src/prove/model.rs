//! Lays a proof from another board on the position to prove.

use anyhow::{Context, Result, ensure};
use five_game::{Map, Point, Position};
use five_proof::{AnyCertificate, Certificate};

/// The hint's strategy, shifted so that the winner's first stones coincide. Where he has none, his
/// first move goes to the middle.
pub fn laid_on(position: &Position, hint: AnyCertificate) -> Result<Certificate> {
    let (theirs, winner) = (hint.position(), hint.winner());
    let outline = |position: &Position| (position.turn(), position.stones(winner).len());
    ensure!(
        outline(theirs) == outline(position),
        "it needs the same side to move, and as many stones of the winner; `five convert --after MOVES` cuts a branch out"
    );
    let first = |position: &Position| position.stones(winner).first().copied();
    let from = first(theirs).or(hint.play());
    let shift = from.map_or(Map::IDENTITY, |from| {
        let to = first(position).unwrap_or(middle(position));
        Map::new(0, to.x - from.x, to.y - from.y)
    });
    let strategy = match hint {
        AnyCertificate::Far(hint) => {
            let cells = position.game().board.cells();
            let cells = cells.context("one of format 2 serves only a bounded board")?;
            hint.restricted_to(cells.map(|cell| shift.inverse().apply(cell)))?
        }
        hint => hint.plain()?,
    };
    let mut nodes = strategy.nodes().to_vec();
    nodes.pop();
    nodes.push(strategy.root().mapped(shift));
    Ok(Certificate::new(position.clone(), winner, nodes)?)
}

/// Where the search puts the first stone.
fn middle(position: &Position) -> Point {
    let middle = (position.game().board.size()).map_or(7, |size| i32::from(size) / 2);
    Point::new(middle, middle)
}
