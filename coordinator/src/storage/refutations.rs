//! The stored proofs that a colour cannot win, and the whole certificates that are made of them.

use std::collections::HashMap;

use five_game::{Color, Colors, Game, Position};
use five_migrations::decode;
use five_migrations::schema::{self, Entry, NO_WIN, Refutation};
use five_proof::{Answer, DrawCertificate, DrawNodes, Promise};

use super::archive::Archive;
use super::records::Stored;
use crate::error::Error;
use crate::graph::PieceId;

impl Archive {
    pub fn refutation(&self, piece: PieceId) -> Result<Refutation, Error> {
        match self.journal.entry(piece)? {
            Entry::Refutation(refutation) => Ok(refutation),
            _ => Err(Error::DamagedJournal(piece)),
        }
    }

    /// `None` unless it is a blockade.
    pub fn promise(&self, piece: PieceId) -> Result<Option<Promise>, Error> {
        (self.promises)
            .get_or_insert_with(&piece, || Ok(self.refutation(piece)?.promise.map(Promise)))
    }

    /// The canonical positions of a game that are proved to be drawn, as far as they are written.
    pub fn draws_of(&self, game: Game) -> Result<Vec<Position>, Error> {
        let mut draws = Vec::new();
        self.with_store(|store| {
            store.scan(&[NO_WIN], |_, record| {
                let (claim, _): (schema::NoWin, PieceId) =
                    decode(record).map_err(Error::damaged)?;
                let position = Position::from_record(claim.position)?;
                let is_draw = || self.no_wins.cannot_win(&position) == Colors::BOTH;
                if claim.attacker == Color::Black.to_record()
                    && position.game() == game
                    && is_draw()
                {
                    draws.push(position);
                }
                Ok(())
            })
        })?;
        Ok(draws)
    }

    /// What [`Archive::draw_certificate`] would have at most.
    pub fn draw_nodes(&self, position: &Position, colors: Colors) -> u64 {
        let claims = colors
            .iter()
            .filter_map(|color| self.no_wins.get(position, color));
        claims.fold(0, |nodes, claim| nodes.saturating_add(claim.nodes))
    }

    /// Of the claims on these colours that are stored. It is put together, and not checked again.
    pub fn draw_certificate(
        &self,
        position: &Position,
        colors: Colors,
    ) -> Result<Option<DrawCertificate>, Error> {
        let (mut nodes, mut roots, mut added) = (DrawNodes::default(), [None; 2], HashMap::new());
        let colors = colors.filter(|&color| self.no_wins.get(position, color).is_some());
        for color in colors.iter() {
            roots[color as usize] = Some(self.add_nodes(position, color, &mut nodes, &mut added)?);
        }
        let (canonical, map) = position.canonical();
        let whole = (!colors.is_empty()).then(|| DrawCertificate::new(canonical, roots, nodes));
        Ok((whole.transpose().map_err(Error::damaged)?).map(|whole| whole.mapped(map.inverse())))
    }

    fn add_nodes(
        &self,
        position: &Position,
        attacker: Color,
        nodes: &mut DrawNodes,
        added: &mut HashMap<PieceId, Answer>,
    ) -> Result<Answer, Error> {
        let gap = || Error::damaged("a proof has a gap");
        let piece = self.no_wins.get(position, attacker).ok_or_else(gap)?.piece;
        if let Some(&root) = added.get(&piece) {
            return Ok(root);
        }
        let (refutation, mut parts) = (self.refutation(piece)?, Vec::new());
        for part in Vec::<Position>::from_record(refutation.parts)? {
            parts.push(self.add_nodes(&part, attacker, nodes, added)?.then);
        }
        let own = DrawCertificate::from_bytes_within(&refutation.certificate, usize::MAX);
        let own = own.map_err(Error::damaged)?;
        let mut root = own.roots()[attacker as usize].ok_or_else(gap)?;
        root.then = nodes.append(own.nodes(), &parts, root.then);
        added.insert(piece, root);
        Ok(root)
    }
}
