//! `procstate trace`, and the trace reader that `explain` and `why` share.

mod export;
mod filter;
pub mod place;
pub mod reader;
pub mod record;
pub mod wording;

use std::io::{self, BufRead, BufWriter, Write};
use std::path::PathBuf;

use anstyle::Style;
use anyhow::{Context, Result};

use self::filter::Filter;
use self::reader::Reader;
use self::record::Kind;
use crate::support::status::Status;
use crate::support::terminal::{self, BAD, BOLD, DIM, WARN, safe, safe_path};

/// Show a trace as a timeline, or export it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  PROCSTATE_TRACE=run.jsonl procstate run server.js
  procstate trace run.jsonl
  procstate trace run.jsonl --event SIGINT --package signal-exit
  procstate trace run.jsonl --perfetto > run.perfetto.json")]
pub struct Args {
    /// A file that PROCSTATE_TRACE named
    file: PathBuf,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    /// Print Trace Event JSON, which Perfetto opens
    #[arg(long, conflicts_with = "json")]
    perfetto: bool,
    #[command(flatten)]
    filter: Filter,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Timeline,
    Json,
    Perfetto,
}

pub fn main(mut args: Args) -> Result<Status> {
    let format = match args {
        Args { json: true, .. } => Format::Json,
        Args { perfetto: true, .. } => Format::Perfetto,
        _ => Format::Timeline,
    };
    let name = safe_path(&args.file);
    let mut reader = Reader::open(&args.file).with_context(|| format!("cannot read {name}"))?;
    let coloured = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let mut out = BufWriter::new(io::stdout().lock());
    match print(&mut reader, &mut args.filter, format, coloured, &mut out).and_then(|()| Ok(out.flush()?)) {
        Err(error)
            if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) => {}
        printed => printed.with_context(|| format!("cannot show all of {name}"))?,
    }
    if let Some(line) = reader.cut() {
        terminal::warning(format_args!("{name} is cut off in line {line}; all before it was read"));
    }
    Ok(Status::Success)
}

fn print(
    reader: &mut Reader<impl BufRead>,
    filter: &mut Filter,
    format: Format,
    coloured: bool,
    out: &mut impl Write,
) -> Result<()> {
    match format {
        Format::Timeline => timeline(reader, filter, coloured, out),
        Format::Json => export::json(reader, filter, out),
        Format::Perfetto => export::perfetto(reader, filter, out),
    }
}

fn timeline(
    reader: &mut Reader<impl BufRead>,
    filter: &mut Filter,
    coloured: bool,
    out: &mut impl Write,
) -> Result<()> {
    let paint = |style: Style| if coloured { style } else { Style::new() };
    let (bold, dim) = (paint(BOLD), paint(DIM));
    writeln!(out, "{bold}{}{bold:#}, process {}", safe(&reader.header.program), reader.header.pid)?;
    let mut labels = wording::Labels::default();
    let mut exited = false;
    while let Some(record) = reader.read()? {
        exited |= matches!(record.kind, Kind::Exit { .. });
        let (style, text) = (paint(style_of(&record.kind)), safe(labels.describe(&record.kind)));
        if filter.passes(&record.kind) {
            writeln!(out, "{dim}{:>10.3} ms{dim:#}  {style}{text}{style:#}", record.t / 1000.0)?;
        }
    }
    if !exited && reader.cut().is_none() {
        writeln!(
            out,
            "No exit is recorded: the process died by a signal, was replaced, or is still running."
        )?;
    }
    Ok(())
}

fn style_of(kind: &Kind) -> Style {
    match kind {
        Kind::Audit { .. } | Kind::Overflow { .. } | Kind::Uncaught { .. } => BAD,
        Kind::Drop { .. } => WARN,
        Kind::Delivery { .. } | Kind::Switch(_) | Kind::Exit { .. } => BOLD,
        _ => Style::new(),
    }
}
