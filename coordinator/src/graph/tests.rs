use five_game::{Color, Game, Point, Position};
use five_proof::{Certificate, CheckOptions, check};
use five_protocol::Task;

use super::nodes::Graph;
use super::proof::{Edge, NodeId, Proof, Source};
use crate::tasks::goal;

fn task(moves: &str) -> Task {
    goal(
        &Position::parse(Game::default(), moves).unwrap(),
        Color::Black,
    )
}

/// For a node in which Black makes five at once.
fn five_at(graph: &Graph, id: NodeId) -> Proof {
    let position = graph[id].position().clone();
    let play = position.five_points(Color::Black).first().copied();
    let root = five_proof::Node {
        play,
        ..Default::default()
    };
    let certificate = Certificate::new(position, Color::Black, vec![root]).unwrap();
    Proof {
        source: Source::Children(Vec::new()),
        zone: check(&certificate, &CheckOptions::default()).unwrap().zone,
        play,
        visits: 1,
    }
}

fn link(graph: &mut Graph, parent: &Task, cell: &str) -> (NodeId, Edge) {
    let (id, map) = graph.find_or_add(parent);
    let step = map.apply(cell.parse::<Point>().unwrap());
    (id, graph.link(id, Some(step)).unwrap())
}

#[test]
fn transposed_and_mirrored_lines_meet() {
    let mut graph = Graph::default();
    let (first, edge) = link(&mut graph, &task("h8h9"), "i9");
    let (second, other) = link(&mut graph, &task("g9h9"), "h8");
    assert_eq!(edge.child, other.child);
    assert_eq!(graph[edge.child].parents(), [first, second]);
    assert_eq!(graph.open(), 3);
}

#[test]
fn only_the_reply_that_is_needed_proves_the_losers_node() {
    let (mut graph, open_four) = (Graph::default(), task("g8a1h8a3i8a5j8"));
    let (id, elsewhere) = link(&mut graph, &open_four, "c3");
    let five = graph[id].position().five_points(Color::Black)[0];
    let block = graph.link(id, Some(five)).unwrap();
    assert!(graph.justify(id, &[block]).is_none());
    for edge in [elsewhere, block] {
        graph.prove(edge.child, five_at(&graph, edge.child));
    }
    assert!(graph.justify(id, &[elsewhere]).is_none());
    assert!(graph.justify(id, &[block]).is_some());
}

#[test]
fn a_proof_that_was_put_away_is_asked_for_and_counts_only_once_it_is_back() {
    let (mut graph, open_four) = (Graph::default(), task("g8a1h8a3i8a5j8"));
    let (id, _) = graph.find_or_add(&open_four);
    let five = Some(graph[id].position().five_points(Color::Black)[0]);
    let block = graph.link(id, five).unwrap();
    let (below, proof) = (graph[block.child].to_task(), five_at(&graph, block.child));
    graph.prove(block.child, proof.clone());
    graph.unlink_all(id);
    graph.release(block.child);
    assert!(graph.find(&below).is_none() && graph.has_proof_of(&below));

    assert_eq!(graph.link(id, five), Some(block));
    assert_eq!(Vec::from_iter(graph.missing()), [block.child]);
    assert!(graph.justify(id, &[block]).is_none());
    graph.take_back(block.child, &below, proof);
    assert!(graph.justify(id, &[block]).is_some());
    assert_eq!((graph.missing().count(), graph.proved()), (0, 1));
}

#[test]
fn a_released_open_node_is_forgotten_and_its_id_used_again() {
    let mut graph = Graph::default();
    let (id, _) = graph.find_or_add(&task("h8"));
    graph.release(id);
    assert_eq!(graph.find_or_add(&task("h8h9")).0, id);
    assert!(graph.find(&task("h8")).is_none());
}
