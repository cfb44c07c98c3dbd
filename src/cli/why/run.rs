//! What is seen of a run from outside, and the run of a case file.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process};
use serde::Serialize;

use super::question::{Activity, Question, TICK};
use crate::cases::runner::{End, Invocation, Runner};
use crate::cli::trace::reader::Reader;
use crate::support::terminal::{self, safe_lines};

/// The runner ends a case this long after the question was due, should it have no core to ask.
const LAST_RESORT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Sender {
    Kernel,
    Itself,
    CaseFile,
    Process { pid: u32, program: Option<String> },
}

pub struct Run {
    pub end: End,
    /// `None` unless we ended it.
    pub activity: Option<Activity>,
    /// Who is behind the signals that the program got from us, by number.
    pub relayed: HashMap<i32, Sender>,
    /// The names of its descendants that we had to end.
    pub left_running: Vec<String>,
}

/// Plays a case file's steps, and then prints what the program did.
pub fn scripted(
    runner: &Runner,
    case: &Invocation,
    mut question: Question,
    trace: &Path,
    json: bool,
) -> Result<Run> {
    let limit = question.time_left() + LAST_RESORT;
    let (outcome, activity) = thread::scope(|scope| {
        let playing = scope.spawn(|| runner.run_within(case, limit));
        let mut activity = None;
        while activity.is_none() && !playing.is_finished() {
            thread::sleep(TICK);
            let Ok(header) = Reader::open(trace).map(|reader| reader.header) else { continue };
            activity = question.advance(header.pid);
            if let Some(program) = activity.and(Pid::from_raw(header.pid.cast_signed())) {
                _ = kill_process(program, Signal::KILL);
            }
        }
        (playing.join().expect("the runner does not panic"), activity)
    });
    let outcome = outcome?;
    let shown = |bytes: &[u8]| safe_lines(String::from_utf8_lossy(bytes).replace("\r\n", "\n"));
    let mut stdout: Box<dyn Write> = if json { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    _ = stdout.write_all(shown(&outcome.stdout).as_bytes()).and_then(|()| stdout.flush());
    anstream::eprint!("{}", shown(&outcome.stderr));
    if let Some(stuck) = &outcome.stuck {
        terminal::warning(format_args!(
            "step {} of the case, {}, was not finished",
            stuck.number, stuck.step
        ));
    }
    let steps = case.script.iter().flat_map(|script| &script.steps);
    let relayed = steps.filter_map(|step| match step {
        crate::cases::runner::Step::Signal(signal, _) => Some((*signal as i32, Sender::CaseFile)),
        _ => None,
    });
    Ok(Run { end: outcome.end, activity, relayed: relayed.collect(), left_running: outcome.left_running })
}
