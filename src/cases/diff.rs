//! Shows what is wrong with a run, in lines that are styled, bounded and harmless.

use std::fmt::Display;
use std::iter::once;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::expect::Expectation;
use crate::cases::runner::{End, Moment, Outcome, Step, Stuck};
use crate::support::terminal::{BAD, DIM, GOOD, safe};

const DIFF_LINES: usize = 60;
const STDERR_LINES: usize = 12;
const LATEST_LINES: usize = 30;
const LINE_BYTES: usize = 200;
const CONTEXT_LINES: usize = 3;

/// After this long, the search for the shortest diff settles for a longer one.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// How two named runs differ.
pub fn describe_difference(
    (old_name, old): (&str, &Outcome),
    (new_name, new): (&str, &Outcome),
) -> Vec<String> {
    if new.stuck.is_some() {
        return describe_unfinished(new_name, new);
    }
    let mut lines = Vec::new();
    let mut contrast = |old: &dyn Display, new: &dyn Display| {
        lines.push(format!("{old_name} {old}, but {new_name} {new}"));
    };
    if old.end != new.end {
        contrast(&old.end, &new.end);
    }
    if let (Some(old), Some(new)) = (old.terminal, new.terminal)
        && old != new
    {
        contrast(&old, &new);
    }
    if old.left_running.len() != new.left_running.len() && new.is_complete() {
        contrast(&left_running(old), &left_running(new));
    }
    for ((request, old), (_, new)) in old.record.answers.iter().zip(&new.record.answers) {
        let request = safe(request);
        if old.status != new.status {
            lines.push(format!(
                "{old_name} answered `{request}` with {}, but {new_name} with {}",
                old.status, new.status
            ));
        }
        if old.body != new.body {
            lines.push(format!("the answer to `{request}` differs {}:", legend(old_name, new_name)));
            lines.extend(diff_lines(&old.body, &new.body));
        }
    }
    if old.stdout != new.stdout {
        let common = old.stdout.iter().zip(&new.stdout).take_while(|(old, new)| old == new).count();
        lines.push(format!("stdout differs from byte {} {}:", common + 1, legend(old_name, new_name)));
        lines.extend(diff_lines(&old.stdout, &new.stdout));
    }
    if new.stderr != old.stderr {
        lines.extend(uncompared_stderr(new_name, new));
    }
    lines
}

/// How a named run falls short of what its case states.
pub fn describe_shortfall(stated: &Expectation, name: &str, run: &Outcome) -> Vec<String> {
    if !run.is_complete() {
        return describe_unfinished(name, run);
    }
    let actual = stated.updated(run);
    let mut lines = Vec::new();
    let mut contrast = |stated: &dyn Display, actual: &dyn Display| {
        lines.push(format!("the case states that it {stated}, but {name} {actual}"));
    };
    if let Some(end) = stated.end.as_ref().filter(|end| !end.allows(run.end)) {
        contrast(&end, &run.end);
    }
    if let Some(state) = stated.terminal.filter(|_| stated.terminal != run.terminal) {
        contrast(&state, &run.terminal.map_or("lost its terminal".to_owned(), |state| state.to_string()));
    }
    if let Some(count) = stated.left_running.filter(|&count| count != run.left_running.len()) {
        contrast(&left_count(count), &left_running(run));
    }
    let streams = [("stdout", &stated.stdout, actual.stdout), ("stderr", &stated.stderr, actual.stderr)];
    for (stream, old, new) in streams {
        if let Some((old, new)) = old.as_ref().zip(new.as_ref()).filter(|(old, new)| old != new) {
            lines.push(format!("{stream} differs {}:", legend("stated", name)));
            lines.extend(diff_lines(old.as_bytes(), new.as_bytes()));
        }
    }
    if stated.stderr.is_none() {
        lines.extend(uncompared_stderr(name, run));
    }
    lines
}

/// Where a named run that did not finish had got to.
pub fn describe_unfinished(name: &str, run: &Outcome) -> Vec<String> {
    let ending = match run.record.overdue {
        Some(within) => format!("{name} did not end within {} ms of the first signal", within.as_millis()),
        None => format!("{name} {}", run.end),
    };
    let mut lines = match &run.stuck {
        // A sleep that was cut short is not what went wrong.
        Some(Stuck { step: Step::Sleep(_), .. }) if run.record.overdue.is_some() => vec![ending],
        Some(Stuck { number, step, reason }) => {
            let step = format!("step {number}, {}", shortened(step.to_string().as_bytes()));
            let mut reason =
                reason.iter().flat_map(|reason| reason.lines()).map(|line| shortened(line.as_bytes()));
            match reason.next() {
                Some(first) if run.end != End::TimedOut => {
                    once(format!("{step}, failed: {first}")).chain(reason).chain([ending]).collect()
                }
                first => {
                    once(format!("{step}, never finished: {ending}")).chain(first).chain(reason).collect()
                }
            }
        }
        None => vec![ending],
    };
    lines.extend(latest_output(run));
    lines
}

/// The last lines that a run printed.
pub fn latest_output(run: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    for (stream, bytes) in [("stdout", &run.stdout), ("stderr", &run.stderr)] {
        let latest = bytes.split_inclusive(|&byte| byte == b'\n').rev().map(indented);
        let shown = at_most(LATEST_LINES, latest);
        lines.extend((!shown.is_empty()).then(|| format!("{stream} so far:")));
        lines.extend(shown.into_iter().rev());
    }
    if lines.is_empty() {
        lines.push("it printed nothing".to_owned());
    }
    lines
}

fn left_count(count: usize) -> String {
    match count {
        0 => "left no process running".to_owned(),
        1 => "left 1 process running".to_owned(),
        _ => format!("left {count} processes running"),
    }
}

pub fn left_running(run: &Outcome) -> String {
    match &run.left_running[..] {
        [] => left_count(0),
        names => format!("{} ({})", left_count(names.len()), shortened(names.join(", ").as_bytes())),
    }
}

fn legend(old_name: &str, new_name: &str) -> String {
    format!("({BAD}- {old_name}{BAD:#}, {GOOD}+ {new_name}{GOOD:#})")
}

fn uncompared_stderr(name: &str, run: &Outcome) -> impl Iterator<Item = String> {
    let shown = at_most(STDERR_LINES, run.stderr.split_inclusive(|&byte| byte == b'\n').map(indented));
    (!shown.is_empty()).then(|| format!("stderr of {name} (not compared):")).into_iter().chain(shown)
}

fn indented(line: &[u8]) -> String {
    format!("  {}", shortened(line))
}

fn diff_lines(old: &[u8], new: &[u8]) -> Vec<String> {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
    let mut lines = Vec::new();
    for hunk in diff.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
        lines.push(format!("{DIM}{}{DIM:#}", hunk.header()));
        for change in hunk.iter_changes() {
            let style = match change.tag() {
                ChangeTag::Delete => BAD,
                ChangeTag::Insert => GOOD,
                ChangeTag::Equal => anstyle::Style::new(),
            };
            let note = if change.missing_newline() { " (no newline)" } else { "" };
            lines.push(format!("{style}{} {}{style:#}{note}", change.tag(), shortened(change.value())));
            if lines.len() > DIFF_LINES {
                return at_most(DIFF_LINES, lines.into_iter());
            }
        }
    }
    lines
}

fn shortened(line: &[u8]) -> String {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    match line.split_at_checked(LINE_BYTES) {
        Some((start, rest)) if !rest.is_empty() => format!("{}... ({} bytes)", safe(start), line.len()),
        _ => safe(line),
    }
}

fn at_most(limit: usize, mut lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept: Vec<_> = lines.by_ref().take(limit).collect();
    kept.extend(lines.next().map(|_| format!("{DIM}... and more{DIM:#}")));
    kept
}

/// Names the sleeps of a range with which a case failed.
pub fn listed_sleeps(sleeps: &[(Moment, Duration)]) -> String {
    sleeps.iter().map(|(_, sleep)| sleep.as_millis().to_string()).collect::<Vec<_>>().join(", ") + " ms"
}
