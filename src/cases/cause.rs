//! Plays a failed run again under watch, to find its cause. No verdict is taken from that run.

use anyhow::Result;
use procstate::internal::interrupt;

use super::definition::{Oracle, Plan};
use super::verdict::{Judgement, Verdict};
use crate::cases::runner::{End, Invocation, Moment, Outcome, Runner};
use crate::observe::Report;
use crate::support::terminal::safe;

/// Watching slows a start, so what failed at one moment of it may now fail at a later one.
const LATER_MOMENTS: [u32; 7] = [0, 1, 2, 4, 8, 16, 32];

/// The cause, or why none was found.
pub struct Diagnosis(Result<Report, String>);

impl Diagnosis {
    /// `name` is what the sentences call the program.
    pub fn of(failed: &Outcome, invocation: &Invocation, name: &str, runner: &Runner) -> Result<Self> {
        let tries = match (invocation.moments().is_empty(), failed.end) {
            (true, End::TimedOut) => 1,
            (true, _) | (false, End::TimedOut) => 3,
            (false, _) => LATER_MOMENTS.len(),
        };
        for later in &LATER_MOMENTS[..tries] {
            let again = invocation.at(Moment(invocation.moment.0 + later));
            match runner.run_watched(&again, runner.limit_of(invocation), name, |_| None) {
                Ok((outcome, report)) if fails_alike(&outcome, failed) => return Ok(Self(Ok(report))),
                Ok(_) => {}
                Err(error) if interrupt::interrupted() => return Err(error),
                Err(error) => return Ok(Self(Err(format!("it could not be watched: {error:#}")))),
            }
        }
        Ok(Self(Err("it did not fail so when it was played again under watch".to_owned())))
    }

    /// `None` unless a side of the case timed out.
    pub fn of_time_out(
        judgement: &Judgement,
        plan: &Plan,
        name: &str,
        runner: &Runner,
    ) -> Result<Option<Self>> {
        let (failed, invocation) =
            match (judgement.verdict, &judgement.differing, judgement.on_node(), &plan.oracle) {
                (Verdict::TimedOut, Some(failed), ..) => (failed, &plan.subject),
                (Verdict::TimedOut, None, Some(failed), Oracle::Node(node)) => (failed, node),
                _ => return Ok(None),
            };
        let moment = judgement.failed_at.first().map(|&(moment, _)| moment).unwrap_or_default();
        Self::of(failed, &invocation.at(moment), name, runner).map(Some)
    }

    pub fn kind(&self) -> Option<&'static str> {
        self.0.as_ref().ok().map(|report| report.cause.kind)
    }

    /// The cause as `--json` reports give it, or null.
    pub fn document(&self) -> serde_json::Value {
        serde_json::json!(self.0.as_ref().ok().map(|report| &report.cause))
    }

    /// Made harmless.
    pub fn lines(&self) -> Vec<String> {
        match &self.0 {
            Ok(report) => report.cause.lines().iter().map(safe).collect(),
            Err(reason) => vec![format!("No cause was found, as {}.", safe(reason))],
        }
    }
}

fn fails_alike(one: &Outcome, other: &Outcome) -> bool {
    let marks = |run: &Outcome| {
        let has_failed_step = run.stuck.as_ref().is_some_and(|stuck| stuck.reason.is_some());
        (run.end, has_failed_step, run.left_running.is_empty())
    };
    marks(one) == marks(other)
}
