//! Joins stored pieces into one certificate.

use std::collections::HashMap;

use five_game::{Map, Position};
use five_proof::{Builder, Certificate, Link, Node};

use super::archive::Archive;
use crate::error::Error;
use crate::graph::{Edge, NodeId, Source};

/// The strategy of a proved node under `map`, as a certificate for `position`.
pub fn stitch(
    archive: &Archive,
    root: NodeId,
    map: Map,
    position: Position,
) -> Result<Certificate, Error> {
    let mut stitcher = Stitcher {
        archive,
        builder: Builder::new(),
        links: HashMap::new(),
    };
    let (link, winner) = (stitcher.link(root)?, archive.proof(root)?.0.winner);
    let mut builder = stitcher.builder;
    builder.add(builder.node(link.node).mapped(map.after(link.map)));
    builder.finish(position, winner).map_err(Error::damaged)
}

struct Stitcher<'a> {
    archive: &'a Archive,
    builder: Builder,
    links: HashMap<NodeId, Link>,
}

impl Stitcher<'_> {
    /// It leads to a node's strategy, and maps it into that node's frame.
    fn link(&mut self, id: NodeId) -> Result<Link, Error> {
        if let Some(&link) = self.links.get(&id) {
            return Ok(link);
        }
        let (task, proof) = self.archive.proof(id)?;
        let link = match proof.source {
            Source::Piece { piece, map, .. } => Link {
                node: self.builder.import(&self.archive.journal.piece(piece)?),
                map,
            },
            Source::Reused { neighbour, map } => self.link(neighbour)?.under(map),
            // In a certificate the winner's move and the answers to it are one node.
            Source::Children(edges) if task.position.turn() == task.winner => {
                let below = self.through(edges[0])?;
                let node = Node {
                    play: edges[0].step.map(|cell| below.map.inverse().apply(cell)),
                    ..self.builder.node(below.node).clone()
                };
                Link {
                    node: self.builder.add(node),
                    map: below.map,
                }
            }
            Source::Children(edges) => {
                let mut node = Node::default();
                for edge in edges {
                    let link = self.through(edge)?;
                    match edge.step {
                        Some(reply) => node.replies.push((reply, link)),
                        None => node.other = Some(link),
                    }
                }
                Link::to(self.builder.add(node))
            }
        };
        self.links.insert(id, link);
        Ok(link)
    }

    fn through(&mut self, edge: Edge) -> Result<Link, Error> {
        Ok(self.link(edge.child)?.under(edge.map.inverse()))
    }
}

/// Like [`Certificate::mapped`] for a certificate that lists its mirrors, which spares it a check.
pub fn reframed(certificate: Certificate, map: Map) -> Result<Certificate, Error> {
    if map == Map::IDENTITY {
        return Ok(certificate);
    }
    let mut nodes = certificate.nodes().to_vec();
    nodes.pop();
    nodes.push(certificate.root().mapped(map));
    let position = certificate.position().mapped(map).map_err(Error::refused)?;
    Certificate::new(position, certificate.winner(), nodes).map_err(Error::refused)
}
