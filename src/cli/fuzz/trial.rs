//! What all kinds of generated case share: how a mismatch is confirmed, and what was found.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::sample::Sample;
use crate::cases::runner::{End, Invocation, Outcome, Runner};
use crate::cases::{Case, Plan, Verdict, judge};

const CONFIRMING_RUNS: u32 = 5;
/// Shrinking a hang waits this long at each step that keeps it.
const SHRINKING_LIMIT: Duration = Duration::from_secs(3);

/// Generates one kind of case, and compares each with Node.
pub trait Bench: Sync {
    /// How many of so many cases to prepare together.
    fn batch_size(&self, cases: u32) -> u32;

    /// Every kind of step that it can generate.
    fn kinds(&self) -> Vec<&'static str>;

    /// Each case runs when the iterator reaches it.
    fn try_cases(&self, seed: u64, cases: Range<u64>) -> Result<impl Iterator<Item = Result<Trial>>>;
}

pub struct Trial {
    pub case: u64,
    pub generated: Sample,
    pub finding: Finding,
    pub is_compiled: bool,
}

pub enum Finding {
    Matched,
    NodeVaries,
    Diverged(Box<Divergence>),
}

pub struct Divergence {
    pub sample: Sample,
    pub node: Outcome,
    pub procstate: Outcome,
    /// Whether procstate differed in each of the confirming runs.
    pub steady: bool,
}

/// One case, ready to run.
pub struct Sides {
    pub node: Invocation,
    pub procstate: Invocation,
}

impl Sides {
    /// What Node and procstate give; nothing if Node does not finish.
    fn run(&self, runner: &Runner, limit: Duration) -> Result<Option<(Outcome, Outcome)>> {
        let node = runner.run_within(&self.node, limit)?;
        node.is_complete().then(|| Ok((node, runner.run_within(&self.procstate, limit)?))).transpose()
    }

    /// Runs each side once. A mismatch is judged again by `plan`, and if it is steady, `shrink` makes it small.
    pub fn compare(
        &self,
        runner: &Runner,
        sample: &Sample,
        plan: impl FnOnce() -> Result<Plan>,
        shrink: impl FnOnce(&Divergence) -> Result<Sample>,
    ) -> Result<Finding> {
        let Some((node, procstate)) = self.run(runner, runner.time_limit)? else {
            return Ok(Finding::NodeVaries);
        };
        if node.same_as(&procstate) {
            return Ok(Finding::Matched);
        }
        let whole = match confirm(&plan()?, runner, sample.clone(), Some(procstate))? {
            Finding::Diverged(whole) if whole.steady => whole,
            finding => return Ok(finding),
        };
        let (small, scratch) = (shrink(&whole)?, runner.scratch()?);
        let plan = plan_as_saved(&small, runner, scratch.path())?;
        Ok(match confirm(&plan, runner, small, None)? {
            Finding::Matched | Finding::NodeVaries => Finding::Diverged(whole),
            small => small,
        })
    }

    /// Whether this smaller case fails too, and hangs only if the whole one does.
    pub fn fails_like(&self, whole: &Divergence, runner: &Runner) -> Result<bool> {
        let hangs = |outcome: &Outcome| outcome.end == End::TimedOut;
        let outcomes = self.run(runner, runner.time_limit.min(SHRINKING_LIMIT))?;
        Ok(outcomes
            .is_some_and(|(node, ours)| !node.same_as(&ours) && hangs(&ours) == hangs(&whole.procstate)))
    }
}

/// The plan that `check` would make, of a copy in `folder`.
pub fn plan_as_saved(sample: &Sample, runner: &Runner, folder: &Path) -> Result<Plan> {
    Case::at(&sample.save(folder, "case")?)?.read()?.plan(runner, None)
}

/// A first run that only procstate fails to repeat still counts.
fn confirm(plan: &Plan, runner: &Runner, sample: Sample, first: Option<Outcome>) -> Result<Finding> {
    let judgement = judge(plan, runner, CONFIRMING_RUNS)?;
    let is_steady = |node: &&Outcome| node.is_complete() && judgement.verdict != Verdict::NodeVaries;
    let Some(node) = judgement.on_node().filter(is_steady).cloned() else { return Ok(Finding::NodeVaries) };
    let steady = judgement.matching == 0;
    Ok(match judgement.differing.or(first.filter(|first| !first.same_as(&node))) {
        Some(procstate) => Finding::Diverged(Box::new(Divergence { sample, node, procstate, steady })),
        None => Finding::Matched,
    })
}
