//! Shows how two runs differ.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use crate::runner::Outcome;
use crate::terminal::{BAD, DIM, GOOD, safe};

const DIFF_LINES: usize = 60;
const STDERR_LINES: usize = 12;
const LINE_BYTES: usize = 200;
const CONTEXT_LINES: usize = 3;

/// After this long, the search for the shortest diff settles for a longer one.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// Styled, bounded and harmless lines on how two named runs ended and what they printed.
pub fn describe_difference(
    (old_name, old): (&str, &Outcome),
    (new_name, new): (&str, &Outcome),
) -> Vec<String> {
    let mut lines = Vec::new();
    if old.end != new.end {
        lines.push(format!("{old_name} {}, but {new_name} {}", old.end, new.end));
    }
    if old.stdout != new.stdout {
        let common = old.stdout.iter().zip(&new.stdout).take_while(|(old, new)| old == new).count();
        lines.push(format!(
            "stdout differs from byte {} ({BAD}- {old_name}{BAD:#}, {GOOD}+ {new_name}{GOOD:#}):",
            common + 1
        ));
        lines.extend(at_most(DIFF_LINES, diff_lines(&old.stdout, &new.stdout).into_iter()));
    }
    if !new.stderr.is_empty() && new.stderr != old.stderr {
        lines.push(format!("stderr of {new_name} (not compared):"));
        let stderr = new.stderr.split_inclusive(|&byte| byte == b'\n');
        lines.extend(at_most(STDERR_LINES, stderr.map(|line| format!("  {}", shortened(line)))));
    }
    lines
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
                return lines;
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
