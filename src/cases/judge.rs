//! Runs a plan and decides whether its subject does what it should.

use anyhow::{Result, ensure};

use super::definition::{Oracle, Plan};
use super::spread;
use super::verdict::{CONFIRMING_RUNS, Expected, Judgement, Verdict};
use crate::cases::runner::{End, Invocation, Outcome, Runner};

/// Runs each side `repeat` times, and Node a few more before a difference counts.
pub fn judge(plan: &Plan, runner: &Runner, repeat: u32) -> Result<Judgement> {
    if !plan.subject.moments().is_empty() {
        return spread::judge(plan, runner, repeat);
    }
    let (node, expected) = match &plan.oracle {
        Oracle::Node(node) => (Some(node), Expected::Node(runner.run(node)?)),
        Oracle::Stated(expectation) => (None, Expected::Stated(expectation.clone())),
    };
    let result = Judgement::new(plan, expected);
    let node_orders = Vec::from_iter(result.on_node().map(|first| first.stdout.clone()));
    let mut trial = Trial { plan, node, runner, node_orders, result };
    trial.result.verdict = trial.decide(repeat)?;
    if trial.result.verdict != Verdict::Match {
        trial.result.warnings.clear();
    }
    Ok(trial.result)
}

struct Trial<'a> {
    plan: &'a Plan,
    node: Option<&'a Invocation>,
    runner: &'a Runner,
    /// Each different stdout that Node gave.
    node_orders: Vec<Vec<u8>>,
    result: Judgement,
}

impl Trial<'_> {
    fn decide(&mut self, repeat: u32) -> Result<Verdict> {
        if let Some(first) = self.result.on_node().filter(|first| !first.is_complete()) {
            ensure!(first.end != End::TooMuchOutput, "on Node it {}", first.end);
            return Ok(Verdict::of_failed(first));
        }
        if let Some(verdict) = self.rerun_node(repeat.saturating_sub(1))? {
            return Ok(verdict);
        }
        for _ in 0..repeat {
            let outcome = self.runner.run(&self.plan.subject)?;
            self.result.runs += 1;
            if self.matches(&outcome) {
                self.result.matching += 1;
                self.result.in_node_order += u32::from(self.node_orders.contains(&outcome.stdout));
                self.result.warnings = Vec::from_iter(self.result.expected.doubt(&outcome, &self.plan.marks));
            } else if outcome.end == End::TimedOut {
                self.result.differing = Some(outcome);
                return Ok(Verdict::TimedOut);
            } else {
                self.result.differing.get_or_insert(outcome);
            }
        }
        let known = self.plan.marks.known_divergence.is_some();
        let Some(failure) = self.result.differing.as_ref().map(Verdict::of_failed) else {
            return Ok(if known { Verdict::NoLongerDiverges } else { Verdict::Match });
        };
        let unsteady = self.rerun_node(CONFIRMING_RUNS.saturating_sub(repeat))?;
        Ok(unsteady.unwrap_or(if known { Verdict::KnownDivergence } else { failure }))
    }

    /// Gives a verdict if Node does not repeat itself.
    fn rerun_node(&mut self, times: u32) -> Result<Option<Verdict>> {
        let Some(node) = self.node else { return Ok(None) };
        for _ in 0..times {
            let outcome = self.runner.run(node)?;
            if outcome.end == End::TimedOut || outcome.stuck.is_some() {
                let verdict = Verdict::of_failed(&outcome);
                (self.result.expected, self.result.differing) = (Expected::Node(outcome), None);
                return Ok(Some(verdict));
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
        match &self.result.expected {
            Expected::Node(first) => self.plan.marks.agree(outcome, first),
            Expected::Stated(expectation) => expectation.is_met_by(outcome),
        }
    }
}
