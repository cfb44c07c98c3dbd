//! What judging a case gives.

use std::time::Duration;

use super::definition::Plan;
use super::expect::Expectation;
use super::marks::Marks;
use super::place::Place;
use super::uncaught;
use crate::cases::runner::{End, Moment, Outcome};

/// Before the subject is blamed for a difference, Node must give its result this many times in all.
pub const CONFIRMING_RUNS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Match,
    Diverged,
    /// One side passed the time limit.
    TimedOut,
    /// One side ended without printing what a step waits for.
    WaitFailed,
    /// On one side a step could not be played, or saw what it does not allow.
    StepFailed,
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
        match (outcome.end, &outcome.stuck) {
            (End::TimedOut, _) => Self::TimedOut,
            (_, Some(stuck)) if stuck.reason.is_some() => Self::StepFailed,
            (End::Exited(_) | End::Signaled(_), Some(_)) => Self::WaitFailed,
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

impl Expected {
    /// Why a run that matches may test nothing.
    pub(super) fn doubt(&self, outcome: &Outcome, marks: &Marks) -> Option<String> {
        let crash = |outcome| uncaught::error_of(outcome).filter(|_| marks.uncaught.is_none());
        match self {
            Self::Node(node) => {
                crash(node).map(|error| format!("both sides die of an uncaught error: {error}"))
            }
            Self::Stated(stated) if stated.states_nothing() => {
                Some("[expect] states nothing, so any result passes; `check --bless` fills it in".to_owned())
            }
            Self::Stated(Expectation { end: None, stderr: None, .. }) => {
                crash(outcome).map(|error| format!("it dies of an uncaught error: {error}"))
            }
            Self::Stated(_) => None,
        }
    }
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
    /// With a range of sleeps, those at which it failed.
    pub failed_at: Vec<(Moment, Duration)>,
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
            failed_at: Vec::new(),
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
