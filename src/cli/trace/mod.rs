//! `procstate trace`: a trace as a timeline, or in another format.

mod export;
mod filter;

use std::io::{self, BufRead, BufWriter, Write};
use std::path::PathBuf;

use anstyle::Style;
use anyhow::{Context, Result};

use self::filter::Filter;
use crate::observe::trace::reader::Reader;
use crate::observe::trace::record::Kind;
use crate::observe::trace::wording;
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

#[cfg(test)]
mod tests {
    use std::io::BufRead;

    use proptest::prelude::*;

    use super::*;
    use crate::observe::trace::reader::FORMAT;

    const STORED: &[u8] = include_bytes!("../../../tests/fixtures/trace-v1.jsonl");

    /// Prints `bytes` in every format. Whatever is accepted must come out harmless, and as valid JSON.
    fn print_every_way(bytes: &[u8]) -> usize {
        let accepted = [Format::Timeline, Format::Json, Format::Perfetto].into_iter().filter(|&format| {
            let mut out = Vec::new();
            let printed = Reader::new(bytes)
                .and_then(|mut reader| print(&mut reader, &mut Default::default(), format, false, &mut out));
            let text = String::from_utf8(out).unwrap();
            assert!(!text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{text:?}");
            if printed.is_ok() && format != Format::Timeline {
                serde_json::from_str::<serde_json::Value>(&text).unwrap();
            }
            printed.is_ok()
        });
        accepted.count()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn damaged_bytes_give_an_error_or_harmless_output(
            edits in prop::collection::vec((0..STORED.len(), any::<u8>()), 1..4),
        ) {
            let mut bytes = STORED.to_vec();
            for (place, byte) in edits {
                bytes[place] = byte;
            }
            print_every_way(&bytes);
        }

        #[test]
        fn any_text_and_any_order_of_events_is_printed_harmlessly(
            text in "(.|[\\x00-\\x1f\\x7f-\\x9f\u{202e}]){0,12}",
            number in prop_oneof![0..4u32, Just(i32::MAX as u32)],
            lines in Just(STORED.lines().skip(1).map(Result::unwrap).collect::<Vec<_>>()).prop_shuffle(),
        ) {
            let mut trace = serde_json::json!({"format": FORMAT, "version": 1, "pid": 1, "program": text}).to_string();
            for line in lines {
                let mut record: serde_json::Map<_, _> = serde_json::from_str(&line).unwrap();
                for (_, value) in record.iter_mut().filter(|(key, _)| *key != "type") {
                    match value {
                        serde_json::Value::String(_) => *value = text.clone().into(),
                        serde_json::Value::Number(_) => *value = number.into(),
                        _ => {}
                    }
                }
                trace += &format!("\n{}", serde_json::Value::from(record));
            }
            prop_assert_eq!(print_every_way(trace.as_bytes()), 3);
        }
    }
}
