//! `--library`: a players' file whose moves a search tries first.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use five_game::Game;
use five_records::{Games, Library, ReadOptions};
use five_search::Favourites;

#[derive(clap::Args)]
pub struct LibraryArgs {
    /// An opening library or a proof's skeleton, such as .sgf or .lib, whose moves are tried first
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
}

impl LibraryArgs {
    pub fn path(&self) -> Option<&Path> {
        self.library.as_deref()
    }

    pub fn read(&self, game: Game) -> Result<Option<Library>> {
        let read = |path: &Path| {
            let mut options = ReadOptions::default();
            options.board = Some(game.board);
            Library::read(game, Games::open(path, &options)?)
                .with_context(|| format!("cannot use {} as a library", path.display()))
        };
        self.path().map(read).transpose()
    }
}

pub fn favourites(library: Option<&Library>) -> Favourites {
    let moves = library.into_iter().flat_map(Library::moves);
    Favourites::new((moves.filter(|play| !play.is_lost)).map(|play| (&play.position, play.cell)))
}
