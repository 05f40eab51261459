//! What the checker has learned of a right certificate: the one way from there to a [`Proof`].

use five_game::{Map, Point};
use five_proof::Zone;
use five_protocol::Approval;

use crate::error::Error;
use crate::graph::{NodeId, PieceId, Proof, Source};

pub const OMITS_MIRRORS: &str = "the proof leaves out mirrored replies";

/// A right certificate, and what the checker learned of it, in its node's frame.
pub struct Approved {
    pub bytes: Vec<u8>,
    pub size: u32,
    /// From the certificate's frame to the node's.
    pub map: Map,
    pub visits: u64,
    zone: Zone,
    play: Option<Point>,
    is_amended: bool,
}

impl Approved {
    /// `bytes` are those that were checked.
    pub fn new(approval: Approval, bytes: Vec<u8>) -> Result<Approved, Error> {
        Ok(Approved {
            is_amended: approval.amended.is_some(),
            bytes: approval.amended.map_or(bytes, |amended| amended.0),
            size: approval.nodes,
            map: Map::new(approval.map.0, approval.map.1, approval.map.2),
            visits: approval.visits,
            zone: Zone::from_bytes(&approval.zone).map_err(Error::refused)?,
            play: approval.play,
        })
    }

    pub fn proof(&self, piece: PieceId) -> Proof {
        let (size, map) = (self.size, self.map);
        self.by(Source::Piece { piece, size, map })
    }

    /// For a certificate that is the `neighbour`'s strategy under `map`.
    pub fn reused(&self, neighbour: NodeId, map: Map) -> Result<Proof, Error> {
        let map = self.map.after(map);
        Ok(self.as_it_was()?.by(Source::Reused { neighbour, map }))
    }

    pub fn as_it_was(&self) -> Result<&Approved, Error> {
        match self.is_amended {
            true => Err(Error::refused(OMITS_MIRRORS)),
            false => Ok(self),
        }
    }

    fn by(&self, source: Source) -> Proof {
        Proof {
            source,
            zone: self.zone.clone(),
            play: self.play,
            visits: self.visits,
        }
    }
}
