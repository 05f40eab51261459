//! `five convert`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use five_game::{format_moves, parse_cells};
use five_proof::{AnyCertificate, Certificate, CertificateFile, CheckError, CheckOptions};
use five_records::{CodePage, Format, Games, Record};

use crate::args::{self, GameArgs};
use crate::certificate_file::{self, Destination, has_extension};
use crate::record_file::{self, FileArgs};
use crate::{console, status, verify};

const DEFAULT_DEPTH: usize = 5;

/// Convert a file of games or a certificate, or export a certificate as a tree of moves
#[derive(clap::Args)]
pub struct Args {
    /// A certificate, or a file of games such as .sgf, .psq, .lib or .txt; - reads standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Its extension chooses the form: .sgf, .lib or .psq; for a certificate also .proof (text) or .five (binary)
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Export this many moves of a certificate, of both sides together [default: 5]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// Export the N moves above a certificate's largest branches instead, as a library that finds a proof again
    #[arg(long, value_name = "N", conflicts_with = "depth")]
    skeleton: Option<usize>,
    /// Take a certificate's branch after these moves from its position. It is of format 1
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true)]
    after: Option<String>,
    /// Keep only the main line, up to move N
    #[arg(long = "move", value_name = "N")]
    moves: Option<usize>,
    #[command(flatten)]
    file: FileArgs,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if has_extension(&args.output, "proof") || has_extension(&args.output, "five") {
        args.refuse_record_flags()?;
        if let Some(flag) = args.cutting_flag() {
            bail!("{flag} is for a tree of moves: a cut certificate would prove nothing");
        }
        let destination = Destination::new(&args.output, &[Some(&args.input)])?;
        destination.write(&match args.after {
            Some(_) => CertificateFile::Win(args.branch(certificate_file::read(&args.input)?)?),
            None => certificate_file::read_any(&args.input)?,
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    let Some(format) = Format::of_path(&args.output).filter(|format| format.is_writable()) else {
        bail!(
            "cannot tell which form {} should have: end its name in .proof (text) or .five (binary) for a certificate, or in .sgf, .lib or .psq for games",
            args.output.display()
        );
    };
    let destination = Destination::new(&args.output, &[Some(&args.input)])?;
    let unreadable = || format!("cannot read {}", args.input.display());
    let mut input: Box<dyn BufRead> = match args.input.to_str() {
        Some("-") => Box::new(io::stdin().lock()),
        _ => Box::new(BufReader::new(
            File::open(&args.input).with_context(unreadable)?,
        )),
    };
    if is_certificate(input.fill_buf().with_context(unreadable)?) {
        let certificate = args.branch(AnyCertificate::read(input).with_context(unreadable)?)?;
        return export(&args, &certificate.plain()?, format, &destination);
    }
    if let Some(flag) = args
        .cutting_flag()
        .or(args.after.as_ref().map(|_| "--after"))
    {
        bail!("{flag} is for certificates; --move N cuts a game");
    }
    let games = Games::read(
        input,
        &args.input.to_string_lossy(),
        &args.file.options(&args.game),
    )?;
    if format == Format::Sgf && args.file.number.is_none() {
        let bytes = args.encode_all(games)?;
        destination.fill(|mut file| file.write_all(&bytes))?;
    } else {
        let bytes = args.encode(args.file.pick(games, &args.input, &args.game)?, format)?;
        destination.fill(|mut file| file.write_all(&bytes))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn is_certificate(start: &[u8]) -> bool {
    start.starts_with(b"\x89FIVE")
        || five_files::text(start)
            .trim_start()
            .starts_with("five-proof")
}

/// The tree says who wins, so the certificate is checked.
fn export(
    args: &Args,
    certificate: &Certificate,
    format: Format,
    destination: &Destination,
) -> Result<ExitCode> {
    args.refuse_record_flags()?;
    let record = match args.skeleton {
        Some(moves) => Record::skeleton(certificate, moves),
        None => Record::from_certificate(certificate, args.depth.unwrap_or(DEFAULT_DEPTH)),
    }?;
    let bytes = record.to_bytes(format)?;
    let options = CheckOptions {
        threads: args::all_cores(),
        ..CheckOptions::default()
    };
    if let Err(error) = verify::check_with_progress(certificate, options) {
        console::note(format_args!(
            "error: the certificate did not pass the checker: {error}"
        ));
        return Ok(ExitCode::from(match error {
            CheckError::Rejected { .. } => status::REJECTED,
            CheckError::Undecided(_) => status::UNKNOWN,
        }));
    }
    destination.fill(|mut file| file.write_all(&bytes))?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn cutting_flag(&self) -> Option<&'static str> {
        (self.depth.map(|_| "--depth")).or(self.skeleton.map(|_| "--skeleton"))
    }

    fn branch(&self, whole: AnyCertificate) -> Result<AnyCertificate> {
        let Some(after) = &self.after else {
            return Ok(whole);
        };
        let moves = parse_cells(after, whole.position().game().board).context("--after")?;
        let branch = whole.follow(&moves).with_context(|| {
            let example = whole.main_line().into_iter().take(4).collect::<Vec<_>>();
            format!(
                "--after: the certificate has no such branch. The moves have to be legal, keep to the winner's strategy and leave the game open, as in {}; under format 2 they include a reply",
                format_moves(&example)
            )
        })?;
        Ok(branch.into())
    }

    fn refuse_record_flags(&self) -> Result<()> {
        let are_given = [
            ("--move", self.moves.is_some()),
            ("--game", self.file.number.is_some()),
            ("--encoding", self.file.encoding.is_some()),
            ("--rule", self.game.rule.is_some()),
            ("--board", self.game.board.is_some()),
        ];
        match are_given.into_iter().find(|&(_, is_given)| is_given) {
            Some((flag, _)) => bail!("{flag} is for files of games, and not for a certificate"),
            None => Ok(()),
        }
    }

    /// As SGF. A bad game is named and left out, where it does not cost those after it.
    fn encode_all(&self, games: Games) -> Result<Vec<u8>> {
        let outlasts_errors = games.outlasts_errors();
        let (mut bytes, mut left_out) = (Vec::new(), Vec::new());
        for (record, number) in games.zip(1_usize..) {
            match record {
                Err(cause) if outlasts_errors => left_out.push((number, cause)),
                record => {
                    let record = record_file::with_overrides(record?, &self.input, &self.game)?;
                    bytes.extend(self.encode(record, Format::Sgf)?);
                }
            }
        }
        for (number, cause) in left_out {
            ensure!(!bytes.is_empty(), cause);
            console::note(format_args!("game {number} is left out: {cause}"));
        }
        Ok(bytes)
    }

    fn encode(&self, mut record: Record, format: Format) -> Result<Vec<u8>> {
        if let Some(moves) = self.moves {
            record.keep_main_line(moves);
        }
        let bytes = record.to_bytes_in(format, self.file.encoding.unwrap_or(CodePage::UTF_8));
        let bytes = bytes.with_context(|| format!("cannot write {}", self.output.display()))?;
        let lost = record.lost_in(format);
        if !lost.is_empty() {
            console::note(format_args!(
                "{format} leaves out {}; SGF holds all",
                lost.join(", ")
            ));
        }
        Ok(bytes)
    }
}
