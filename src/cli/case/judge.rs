//! Runs both sides of a plan and decides whether they agree.

use anyhow::ensure;

use super::Plan;
use crate::runner::{End, Outcome, Runner};

/// Before procstate is blamed for a difference, Node must give its result this many times in all.
const CONFIRMING_RUNS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Match,
    Diverged,
    /// One side passed the time limit.
    TimedOut,
    /// Node disagrees with itself, so the case says nothing about procstate.
    NodeVaries,
    KnownDivergence,
    /// The case is marked as a known divergence, but matches.
    NoLongerDiverges,
}

#[derive(Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Node's first run, or the one that timed out.
    pub expected: Outcome,
    /// The first run that differs from `expected`: procstate's, or Node's own if it varies.
    pub differing: Option<Outcome>,
    /// How often procstate ran. Judging stops at a time-out, and when Node varies.
    pub runs: u32,
    /// How many of those runs matched.
    pub matching: u32,
    /// How many of those runs gave the very bytes of some run of Node. Only in a race can this
    /// be less than `matching`.
    pub in_node_order: u32,
}

/// Runs each side `repeat` times, and Node a few more before a difference counts.
pub fn judge(plan: &Plan, runner: &Runner, repeat: u32) -> anyhow::Result<Judgement> {
    let expected = runner.run(&plan.oracle)?;
    ensure!(expected.end != End::TooMuchOutput, "on Node it {}", expected.end);
    let mut trial = Trial {
        plan,
        runner,
        node_orders: vec![expected.stdout.clone()],
        result: Judgement {
            verdict: Verdict::Match,
            expected,
            differing: None,
            runs: 0,
            matching: 0,
            in_node_order: 0,
        },
    };
    trial.result.verdict = trial.decide(repeat)?;
    Ok(trial.result)
}

struct Trial<'a> {
    plan: &'a Plan,
    runner: &'a Runner,
    /// Each different stdout that Node gave.
    node_orders: Vec<Vec<u8>>,
    result: Judgement,
}

impl Trial<'_> {
    fn decide(&mut self, repeat: u32) -> anyhow::Result<Verdict> {
        if self.result.expected.end == End::TimedOut {
            return Ok(Verdict::TimedOut);
        }
        if let Some(verdict) = self.rerun_node(repeat.saturating_sub(1))? {
            return Ok(verdict);
        }
        for _ in 0..repeat {
            let outcome = self.runner.run(&self.plan.procstate)?;
            self.result.runs += 1;
            if self.matches(&outcome) {
                self.result.matching += 1;
                self.result.in_node_order += u32::from(self.node_orders.contains(&outcome.stdout));
            } else if outcome.end == End::TimedOut {
                self.result.differing = Some(outcome);
                return Ok(Verdict::TimedOut);
            } else {
                self.result.differing.get_or_insert(outcome);
            }
        }
        let known = self.plan.marks.known_divergence.is_some();
        if self.result.differing.is_none() {
            return Ok(if known { Verdict::NoLongerDiverges } else { Verdict::Match });
        }
        let unsteady = self.rerun_node(CONFIRMING_RUNS.saturating_sub(repeat))?;
        Ok(unsteady.unwrap_or(if known { Verdict::KnownDivergence } else { Verdict::Diverged }))
    }

    /// Gives a verdict if Node does not repeat itself.
    fn rerun_node(&mut self, times: u32) -> anyhow::Result<Option<Verdict>> {
        for _ in 0..times {
            let outcome = self.runner.run(&self.plan.oracle)?;
            if outcome.end == End::TimedOut {
                (self.result.expected, self.result.differing) = (outcome, None);
                return Ok(Some(Verdict::TimedOut));
            }
            if !self.matches(&outcome) {
                self.result.differing = Some(outcome);
                return Ok(Some(Verdict::NodeVaries));
            }
            if !self.node_orders.contains(&outcome.stdout) {
                self.node_orders.push(outcome.stdout);
            }
        }
        Ok(None)
    }

    fn matches(&self, outcome: &Outcome) -> bool {
        let same = if self.plan.marks.race.is_some() { Outcome::same_in_any_order } else { Outcome::same_as };
        same(outcome, &self.result.expected)
    }
}
