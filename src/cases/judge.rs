//! Runs a plan and decides whether its subject does what it should.

use anyhow::{Result, ensure};

use super::definition::{Oracle, Plan};
use super::expect::Expectation;
use super::place::Place;
use super::uncaught;
use crate::cases::runner::{End, Invocation, Outcome, Runner};

/// Before the subject is blamed for a difference, Node must give its result this many times in all.
const CONFIRMING_RUNS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Match,
    Diverged,
    /// One side passed the time limit.
    TimedOut,
    /// One side ended without printing what a step waits for.
    WaitFailed,
    /// Node disagrees with itself, so the case says nothing about procstate.
    NodeVaries,
    KnownDivergence,
    /// The case is marked as a known divergence, but matches.
    NoLongerDiverges,
    /// The case file was rewritten to state the result.
    Blessed,
}

impl Verdict {
    /// Of a run that is not as it should be.
    pub(super) fn of_failed(outcome: &Outcome) -> Self {
        match outcome.end {
            End::TimedOut => Self::TimedOut,
            End::Exited(_) | End::Signaled(_) if outcome.stuck.is_some() => Self::WaitFailed,
            _ => Self::Diverged,
        }
    }
}

#[derive(Debug)]
pub enum Expected {
    /// Node's first run, or the one that did not finish.
    Node(Outcome),
    Stated(Expectation),
}

#[derive(Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub expected: Expected,
    /// The first run that is not as expected: the subject's, or Node's own if it varies.
    pub differing: Option<Outcome>,
    /// How often the subject ran. Judging stops at a time-out, and when Node varies.
    pub runs: u32,
    /// How many of those runs matched.
    pub matching: u32,
    /// How many of those runs gave the very bytes of some run of Node. Only in a race can this
    /// be less than `matching`.
    pub in_node_order: u32,
    /// Reasons to doubt that a case which passes tests what it was meant to.
    pub warnings: Vec<String>,
    /// Where the subject ran, if it was built.
    pub place: Option<Place>,
}

impl Judgement {
    pub(super) fn new(plan: &Plan, expected: Expected) -> Self {
        let (differing, warnings) = (None, Vec::new());
        Self {
            verdict: Verdict::Match,
            expected,
            differing,
            runs: 0,
            matching: 0,
            in_node_order: 0,
            warnings,
            place: plan.subject.place.clone(),
        }
    }

    /// `None` if the result was stated.
    pub fn on_node(&self) -> Option<&Outcome> {
        match &self.expected {
            Expected::Node(outcome) => Some(outcome),
            Expected::Stated(_) => None,
        }
    }
}

/// Runs each side `repeat` times, and Node a few more before a difference counts.
pub fn judge(plan: &Plan, runner: &Runner, repeat: u32) -> Result<Judgement> {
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
                self.result.warnings = Vec::from_iter(self.doubt(&outcome));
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

    /// Why a run that matches may test nothing.
    fn doubt(&self, outcome: &Outcome) -> Option<String> {
        let crash = |outcome| uncaught::error_of(outcome).filter(|_| self.plan.marks.uncaught.is_none());
        match &self.result.expected {
            Expected::Node(node) => {
                crash(node).map(|error| format!("both sides die of an uncaught error: {error}"))
            }
            Expected::Stated(stated) if stated.states_nothing() => {
                Some("[expect] states nothing, so any result passes; `check --bless` fills it in".to_owned())
            }
            Expected::Stated(Expectation { end: None, stderr: None, .. }) => {
                crash(outcome).map(|error| format!("it dies of an uncaught error: {error}"))
            }
            Expected::Stated(_) => None,
        }
    }
}
