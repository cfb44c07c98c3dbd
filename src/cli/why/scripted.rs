//! Plays a case file's steps under watch, and then prints what the program did.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;

use super::patience::Patience;
use crate::cases::runner::{Invocation, Runner};
use crate::observe::{Report, Watch};
use crate::support::terminal::{self, safe_lines};

const NEVER: Duration = Duration::from_secs(u32::MAX as u64);

pub fn play(
    runner: &Runner,
    name: &str,
    case: &Invocation,
    mut patience: Patience,
    keep_stdout: bool,
) -> Result<Report> {
    let gives_up = |watch: &Watch| patience.is_over(watch).then(|| patience.waited());
    // Only our own patience ends it.
    let (outcome, report) =
        runner.run_watched(&Invocation { within: None, ..case.clone() }, NEVER, name, gives_up)?;
    let shown = |bytes: &[u8]| safe_lines(String::from_utf8_lossy(bytes).replace("\r\n", "\n"));
    let mut stdout: Box<dyn Write> =
        if keep_stdout { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    _ = stdout.write_all(shown(&outcome.stdout).as_bytes()).and_then(|()| stdout.flush());
    anstream::eprint!("{}", shown(&outcome.stderr));
    if let Some(stuck) = &outcome.stuck {
        terminal::warning(format_args!(
            "step {} of the case, {}, was not finished",
            stuck.number, stuck.step
        ));
    }
    Ok(report)
}
