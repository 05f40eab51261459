//! `five review`.

mod bulk;
mod report;
mod session;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use five_files::printable;
use five_game::Game;
use five_records::{Format, Record};
use five_review::{Review, Reviewer};
use five_search::Options;
use serde_json::json;

use self::bulk::{Entry, Summary};
use self::session::Session;
use crate::args::{self, GameArgs};
use crate::certificate_file::{Destination, has_extension};
use crate::progress::Progress;
use crate::proofs::ProofArgs;
use crate::record_file::{self, FileArgs};
use crate::{console, data, status};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// Name a game's first move that provably lost, and each proved win that was missed
#[derive(clap::Args)]
pub struct Args {
    /// A .sgf, .psq, .rec, .pos, .lib or RIF XML file, or moves such as h8i9g7. Of several files, a folder or a table, all games are reviewed
    #[arg(value_name = "FILE", required = true)]
    words: Vec<OsString>,
    /// Review only the first N moves
    #[arg(long = "move", value_name = "N")]
    moves: Option<usize>,
    #[command(flatten)]
    file: FileArgs,
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    proofs: ProofArgs,
    /// Search each position this long; time that is saved goes to where the game was lost
    #[arg(long, value_name = "S", value_parser = args::seconds, default_value = "1")]
    seconds: Duration,
    #[arg(long, value_name = "T", value_parser = args::threads, default_value_t = args::all_cores())]
    threads: usize,
    /// The most memory for the search's tables
    #[arg(long, value_name = "MB", default_value_t = 512, value_parser = clap::value_parser!(u32).range(32..=1 << 20))]
    memory: u32,
    /// Review all games of one file
    #[arg(long, conflicts_with = "number")]
    all: bool,
    /// Write the games here, with a comment on each mistake
    #[arg(long, value_name = "FILE")]
    sgf: Option<PathBuf>,
    /// Print one JSON object: rule, board, first_loss, at_the_latest, mistakes, positions. For many games: games, summary
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let board = args.game.game().board;
    let named = |word| record_file::named_file(std::slice::from_ref(word), board);
    let is_many = match &args.words[..] {
        [word] => named(word).is_some_and(|path| args.all || path.is_dir() || bulk::is_table(path)),
        words => words.iter().all(|word| named(word).is_some()),
    };
    match is_many {
        true => args.review_many(),
        false => args.review_one(),
    }
}

impl Args {
    /// With the place for the SGF, which is tried before the long work.
    fn session(
        &self,
        game: Option<Game>,
        files: &[PathBuf],
    ) -> Result<(Session, Option<Destination>)> {
        let options = Options {
            threads: self.threads,
            memory_mb: self.memory as usize,
            ..Options::default()
        };
        let session = Session::new(&self.proofs, game, options, self.seconds)?;
        let inputs = files
            .iter()
            .map(PathBuf::as_path)
            .chain(self.proofs.files());
        let inputs = Vec::from_iter(inputs.map(Some).chain([self.proofs.data.folder()]));
        let destination = |path: &Path| {
            ensure!(
                has_extension(path, "sgf"),
                "{} has to end in .sgf",
                path.display()
            );
            Destination::new(path, &inputs)
        };
        Ok((session, self.sgf.as_deref().map(destination).transpose()?))
    }

    fn review_one(&self) -> Result<ExitCode> {
        let (mut record, rule) = self.file.record(&self.words, &self.game)?;
        let (length, board) = (record.main_line().len(), record.board);
        let moves = self.moves.unwrap_or(length);
        ensure!(
            moves <= length,
            "there is no move {moves}: the main line has {length}"
        );
        let game = Game { rule, board };
        let reviewer = Reviewer::new(&record, rule, moves)
            .map_err(|cause| record_file::line_error(cause, &self.words, board))?;
        let file = record_file::named_file(&self.words, board).map(Path::to_owned);
        let (mut session, sgf) = self.session(Some(game), file.as_slice())?;
        let mut shown = Instant::now();
        let review = session.review(reviewer, &mut |count| {
            if shown.elapsed() >= PROGRESS_INTERVAL {
                shown = Instant::now();
                console::note(format_args!(
                    "searching the position after move {count} of {moves}"
                ));
            }
        })?;
        let played = review.standings.len() - 1;
        if played < moves {
            console::note(format_args!(
                "the game ends at move {played}; the record runs on to {moves}"
            ));
        }
        let printed = match self.json {
            true => console::print(report::to_json(&review, game)),
            false => console::print(report::describe(&review, game)),
        };
        data::finish(session.database)?;
        if let Some(sgf) = sgf {
            let text = annotated(&mut record, game, &review)?;
            sgf.fill(|mut file| file.write_all(&text))?;
        }
        printed.map(|()| ExitCode::SUCCESS)
    }

    fn review_many(&self) -> Result<ExitCode> {
        ensure!(
            self.file.number.is_none(),
            "--game chooses among the games of one file"
        );
        let files = bulk::files_in(&self.words)?;
        let (mut session, sgf) = self.session(None, &files)?;
        let entries = files
            .iter()
            .flat_map(|file| bulk::entries_of(file, &self.file, &self.game));
        let entries: Vec<Entry> = entries.collect();
        let has_no_rule = |entry: &&Entry| entry.record.as_ref().is_ok_and(|it| it.rule.is_none());
        for file in BTreeSet::from_iter(entries.iter().filter(has_no_rule).map(|entry| &entry.file))
        {
            let rule = self.game.game().rule;
            console::note(format_args!(
                "{file:?} names no known rule, so it is taken as {rule}: choose with --rule"
            ));
        }
        let (progress, mut summary) = (Progress::of_games(entries.len()), Summary::default());
        let (mut listed, mut collection) = (Vec::new(), Vec::new());
        for (index, entry) in entries.into_iter().enumerate() {
            let name = entry.name();
            let reviewed = entry.record.and_then(|mut record| {
                let rule = record.rule.unwrap_or(self.game.game().rule);
                let (game, moves) = (
                    Game {
                        rule,
                        board: record.board,
                    },
                    self.moves.unwrap_or(usize::MAX),
                );
                let review = session.review(Reviewer::new(&record, rule, moves)?, &mut |_| {
                    progress.set(index, &name)
                })?;
                if sgf.is_some() {
                    collection.extend(annotated(&mut record, game, &review)?);
                }
                Ok((record, game, review))
            });
            let reviewed = match &reviewed {
                Ok((record, game, review)) => {
                    summary.add(review);
                    if !self.json {
                        progress.print(&bulk::line(&name, record, review))?;
                    }
                    Ok((review, *game))
                }
                Err(cause) => {
                    summary.unreadable += 1;
                    progress.note(&printable(format_args!("{name} is left out: {cause:#}")));
                    Err(format!("{cause:#}"))
                }
            };
            listed.extend(
                self.json
                    .then(|| bulk::entry_json(&entry.file, entry.number, reviewed)),
            );
        }
        drop(progress);
        let printed = match self.json {
            true => console::print(json!({"games": listed, "summary": summary.to_json()})),
            false => console::print(summary.describe()),
        };
        if let Some(sgf) = sgf.filter(|_| !collection.is_empty()) {
            sgf.fill(|mut file| file.write_all(&collection))?;
        }
        data::finish(session.database).and(printed)?;
        Ok(ExitCode::from(if summary.unreadable > 0 {
            status::BAD_INPUT
        } else {
            0
        }))
    }
}

fn annotated(record: &mut Record, game: Game, review: &Review) -> Result<Vec<u8>> {
    record.rule = Some(game.rule);
    report::annotate(record, review);
    Ok(record.to_bytes(Format::Sgf)?)
}
