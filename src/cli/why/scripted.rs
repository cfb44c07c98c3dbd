//! Plays a case file's steps under watch, and then prints what the program did.

use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::patience::{Patience, TICK};
use crate::cases::runner::{self, Invocation, Runner, Step};
use crate::observe::{End, Occasion, Report, Watch};
use crate::support::terminal::{self, safe_lines};

/// The runner ends a case this long after the report was due.
const LAST_RESORT: Duration = Duration::from_secs(120);

pub fn play(
    runner: &Runner,
    name: &str,
    case: &Invocation,
    mut patience: Patience,
    keep_stdout: bool,
) -> Result<Report> {
    let watch = Watch::start()?;
    let mut words =
        watch.gate().into_iter().chain([case.program.clone().into()]).chain(case.args.iter().cloned());
    let gated = Invocation {
        program: words.next().unwrap_or_default().into(),
        args: words.collect(),
        ..case.clone()
    };
    let steps = case.script.iter().flat_map(|script| &script.steps);
    let sent: Vec<_> = steps
        .filter_map(|step| if let Step::Signal(signal, _) = step { Some(*signal as i32) } else { None })
        .collect();
    let limit = patience.limit() + LAST_RESORT;
    let (outcome, report) = thread::scope(|scope| {
        let playing = scope.spawn(|| runner.run_within(&gated, limit));
        while !playing.is_finished() && !patience.is_over(&watch) {
            thread::sleep(TICK);
        }
        let occasion = |end| Occasion { name, end, waited: Some(patience.waited()), sent: &sent };
        let early = (!playing.is_finished()).then(|| watch.examine(&occasion(None)));
        watch.kill_all();
        let outcome = playing.join().expect("the runner does not panic")?;
        let end = match outcome.end {
            runner::End::Exited(code) => Some(End::Exited(code)),
            runner::End::Signaled(number) => Some(End::Signaled(number)),
            _ => None,
        };
        anyhow::Ok((outcome, early.unwrap_or_else(|| watch.examine(&occasion(end)))?))
    })?;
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
