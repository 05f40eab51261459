//! Shrinking keeps a certificate right.

use five_game::{Color, Map};
use five_proof::Certificate;
use five_search::{Options, Part, Solver, shrink};

use crate::common::{assert_proves, middle_game, options, position, solve};

fn shrunk(certificate: &Certificate) -> Certificate {
    let shrunk = shrink(certificate, &mut |_| {}).unwrap();
    assert_proves(&shrunk, certificate.position(), certificate.winner());
    assert!(shrunk.nodes().len() <= certificate.nodes().len());
    shrunk
}

#[test]
fn random_proofs_stay_right_on_every_grid() {
    let mut proofs = 0;
    for (board, seed) in ["15", "20", "unbounded"].into_iter().cycle().zip(0..90) {
        if let Ok(certificate) = solve(&mut Solver::new(options()), &middle_game(board, seed), 500)
        {
            shrunk(&certificate);
            proofs += 1;
        }
    }
    assert!(proofs >= 30, "only {proofs} positions were proved");
}

#[test]
fn replies_that_were_searched_apart_come_to_share_plans() {
    let options = Options {
        without: vec![Part::Neighbours],
        memory_mb: 64,
        ..options()
    };
    let certificate = solve(
        &mut Solver::new(options),
        &position("15", "h8a1h9c1"),
        200_000,
    )
    .unwrap();
    assert_eq!(certificate.winner(), Color::Black);
    assert!(shrunk(&certificate).nodes().len() < certificate.nodes().len());
}

#[test]
fn mirrored_replies_and_mapped_links_are_followed() {
    let symmetrical = position("15", "h8a1i9o15g7");
    let options = Options {
        memory_mb: 64,
        ..options()
    };
    let certificate = solve(&mut Solver::new(options), &symmetrical, 400_000).unwrap();
    shrunk(&certificate);
    shrunk(&certificate.mapped(Map::new(4, 0, 0)).unwrap());
}
