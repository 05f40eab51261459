//! The folder's verdicts as a file for players' programs.

use five_game::{Game, Point};
use five_records::{Export, Exported};

use super::coordinator::Coordinator;
use crate::error::Error;

impl Coordinator {
    /// All that is proved at and below a position, with `depth` moves of its own strategy.
    pub(crate) fn export(
        &self,
        game: Game,
        moves: &[Point],
        depth: usize,
        form: Export,
    ) -> Result<Exported, Error> {
        // A campaign's position may be settled by a proof that only passes through it.
        let campaigns = self.listed_campaigns().into_iter();
        let listed =
            Vec::from_iter(campaigns.filter_map(|campaign| self.list_positions(&campaign)));
        let lines = (listed.iter()).flat_map(|all| (0..all.len()).map(|index| all.line(index)));
        let wanted = lines
            .filter(|&(own, _)| own == game)
            .map(|(_, moves)| moves);
        let verdicts = self.view().verdicts(game, moves, depth, wanted)?;
        verdicts.export(form).map_err(Error::refused)
    }
}
