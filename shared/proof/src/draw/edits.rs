//! Certificates that are made of others. What comes out is right if what went in was.

use std::collections::HashMap;

use five_game::{Color, Colors, Map};

use super::{Answer, Cell, DrawCertificate, DrawNode, DrawNodes, cell_of, point_of};

impl DrawCertificate {
    /// Its claims on some colours, with only the nodes that they need.
    pub fn only(&self, colors: Colors) -> Option<DrawCertificate> {
        let mut roots = [Color::Black, Color::White]
            .map(|color| self.roots[color as usize].filter(|_| colors.has(color)));
        let mut links = Vec::from_iter(roots.iter_mut().flatten().map(|root| &mut root.then));
        let nodes = (!links.is_empty()).then(|| self.nodes.reached_from(&mut links))?;
        Some(DrawCertificate {
            position: self.position.clone(),
            roots,
            nodes,
        })
    }

    /// With the further claim of another for the same position.
    pub fn joined(mut self, other: &DrawCertificate) -> DrawCertificate {
        assert_eq!(self.position, other.position);
        for (own, other_root) in self.roots.iter_mut().zip(other.roots) {
            if let (None, Some(Answer { play, then })) = (*own, other_root) {
                let then = self.nodes.append(&other.nodes, &[], then);
                *own = Some(Answer { play, then });
            }
        }
        self
    }

    /// Under one of the board's symmetries. It only adds nodes.
    pub fn mapped(mut self, map: Map) -> DrawCertificate {
        if map == Map::IDENTITY {
            return self;
        }
        let size = self.size();
        let image = |cell: Cell| {
            cell_of(map.apply(point_of(cell, size)), size).expect("it is one of the board's")
        };
        let mut images = HashMap::new();
        let nodes = &mut self.nodes;
        let turned =
            |Answer { play, then }, images: &mut HashMap<u32, u32>, nodes: &mut DrawNodes| {
                let turn = || nodes.push(DrawNode::Turn(map.symmetry(), then));
                Answer {
                    play: play.map(image),
                    then: *images.entry(then).or_insert_with(turn),
                }
            };
        for id in 0..nodes.len() as u32 {
            if let Some(mut replies) = nodes.replies(id) {
                for (reply, answer) in &mut replies {
                    (*reply, *answer) = (reply.map(image), turned(*answer, &mut images, nodes));
                }
                images.insert(id, nodes.push(DrawNode::Replies(replies)));
            }
        }
        for root in self.roots.iter_mut().flatten() {
            *root = turned(*root, &mut images, nodes);
        }
        self.position = (self.position.mapped(map)).expect("it is one of the board's");
        self
    }
}
