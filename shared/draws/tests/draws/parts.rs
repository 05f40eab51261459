//! Certificates whose first nodes stand in for parts.

use five_draws::{Claims, Part, Split};
use five_game::{Color, Map, Position, Rule};
use five_proof::{CheckOptions, DrawCertificate, DrawNodes, Promise};
use five_search::Limits;

use crate::empty;

const ATTACKER: Color = Color::Black;

fn blockade(position: &Position) -> (DrawCertificate, Promise) {
    let mut claims = Claims::new(position, ATTACKER.into(), 16).unwrap();
    claims.keep_to_blockades();
    claims
        .seek(ATTACKER, Limits::default(), &false.into())
        .unwrap();
    let certificate = claims.certificate(ATTACKER.into()).unwrap();
    let (_, [promise, _]) = certificate.check_given(&[], &Default::default()).unwrap();
    (certificate, promise.unwrap())
}

#[test]
fn a_top_is_right_just_with_the_parts_that_it_was_made_of() {
    let (start, options) = (empty(Rule::Freestyle, 7), CheckOptions::default());
    let (mut parts, mut proofs) = (Vec::new(), Vec::new());
    let (top, steps) = loop {
        match Claims::split(&start, ATTACKER, &parts) {
            Split::Whole(top, steps) => break (top, steps),
            Split::Open(moves) => {
                let (certificate, promise) = blockade(&start.after(moves[0]).unwrap());
                let (play, map) = (certificate.play(), Map::IDENTITY);
                proofs.push((moves[0], certificate, promise.clone()));
                parts.push((moves[0], Part { promise, play, map }));
            }
        }
    };
    proofs.retain(|(step, ..)| steps.contains(step));
    let mut promises = Vec::from_iter(proofs.iter().map(|(.., promise)| promise.clone()));
    let (_, given) = top.check_given(&promises, &options).unwrap();

    let (mut nodes, mut roots) = (DrawNodes::default(), top.roots());
    let root = |proof: &DrawCertificate| proof.roots()[0].unwrap().then;
    let ids = Vec::from_iter(
        proofs
            .iter()
            .map(|(_, it, _)| nodes.append(it.nodes(), &[], root(it))),
    );
    roots[0].as_mut().unwrap().then = nodes.append(top.nodes(), &ids, root(&top));
    let whole = DrawCertificate::new(start.clone(), roots, nodes).unwrap();
    assert_eq!(whole.check_given(&[], &options).unwrap().1, given);

    assert!(top.check(&options).is_err());
    let too_many = vec![promises[0].clone(); promises.len() + 1];
    assert!(top.check_given(&too_many, &options).is_err());
    promises[0] = blockade(&Position::parse(start.game(), "a1d4b1").unwrap()).1;
    assert!(top.check_given(&promises, &options).is_err());
    promises[0] = blockade(&empty(Rule::Freestyle, 5)).1;
    assert!(top.check_given(&promises, &options).is_err());
}
