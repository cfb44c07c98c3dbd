//! Recognises a run that died of an uncaught error. Such a run may agree with Node and test nothing.

use crate::cases::runner::{End, Outcome};

/// The line of the fatal report that says what was thrown.
pub fn error_of(outcome: &Outcome) -> Option<String> {
    let on_terminal = outcome.terminal.is_some();
    let output = String::from_utf8_lossy(if on_terminal { &outcome.stdout } else { &outcome.stderr });
    let plain = anstream::adapter::strip_str(&output).to_string();
    if outcome.end == End::Exited(0) {
        return None;
    }
    // A binary that has not loaded Node says it in one line.
    let compiled = || plain.lines().rfind(|line| line.starts_with("Uncaught "));
    let report = plain.rsplit_once("\nNode.js v").map(|(report, _)| report);
    report.map_or_else(compiled, thrown).map(|line| line.trim().to_owned())
}

/// Node shows the source of the throw, points at it with carets, and then prints the value.
fn thrown(report: &str) -> Option<&str> {
    let lines: Vec<_> = report.lines().filter(|line| !line.trim().is_empty()).collect();
    let carets = lines.iter().rposition(|line| line.trim().chars().all(|c| c == '^'));
    let before_stack = || lines.iter().position(|line| line.starts_with("    at "))?.checked_sub(1);
    carets.map(|at| at + 1).or_else(before_stack).and_then(|at| lines.get(at)).or(lines.last()).copied()
}
