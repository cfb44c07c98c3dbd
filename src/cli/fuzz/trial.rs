//! Runs one generated scenario on both sides, and confirms and shrinks a mismatch.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::shrink::shrink;
use crate::case::{Case, Expected, Verdict, judge};
use crate::runner::{End, Outcome, Runner};
use crate::scenario::{self, Scenario};

const CONFIRMING_RUNS: u32 = 5;
/// Shrinking a hang waits this long at each step that keeps it.
const SHRINKING_LIMIT: Duration = Duration::from_secs(3);

pub enum Finding {
    Matched,
    NodeVaries,
    Diverged(Box<Divergence>),
}

pub struct Divergence {
    pub scenario: Scenario,
    pub node: Outcome,
    pub procstate: Outcome,
    /// Whether procstate differed in each of the confirming runs.
    pub steady: bool,
}

pub struct Bench<'a> {
    runner: &'a Runner,
    scratch: TempDir,
    /// Node with the interpreter already loaded, which starts in half the time.
    snapshot: PathBuf,
}

impl<'a> Bench<'a> {
    pub fn new(runner: &'a Runner) -> Result<Self> {
        let scratch = runner.scratch()?;
        let snapshot = scratch.path().join("interpreter.blob");
        let build = runner.stock_node()?.arg("--snapshot-blob").arg(&snapshot).arg("--build-snapshot");
        let built = runner.run_within(&build.arg(scenario::interpreter()?), Duration::from_secs(120))?;
        let complaint = String::from_utf8_lossy(&built.stderr);
        ensure!(built.end == End::Exited(0), "Node {} while building its snapshot:\n{complaint}", built.end);
        Ok(Self { runner, scratch, snapshot })
    }

    pub fn try_case(&self, case: u64, scenario: Scenario) -> Result<Finding> {
        let file = self.scratch.path().join(format!("{case}{}", scenario::EXTENSION));
        let finding = self.compare(&file, scenario)?;
        fs::remove_file(file)?;
        Ok(finding)
    }

    fn compare(&self, file: &Path, scenario: Scenario) -> Result<Finding> {
        let Some((node, procstate)) = self.run_once(file, &scenario, self.runner.time_limit)? else {
            return Ok(Finding::NodeVaries);
        };
        if node.same_as(&procstate) {
            return Ok(Finding::Matched);
        }
        match self.confirm(file, scenario, Some(procstate))? {
            Finding::Diverged(whole) if whole.steady => self.shrunk(file, whole).map(Finding::Diverged),
            finding => Ok(finding),
        }
    }

    /// What Node, from its snapshot, and procstate give; nothing if Node does not finish.
    fn run_once(
        &self,
        file: &Path,
        scenario: &Scenario,
        limit: Duration,
    ) -> Result<Option<(Outcome, Outcome)>> {
        write(file, scenario)?;
        let oracle = self.runner.stock_node()?.arg("--no-rehash-snapshot").arg("--snapshot-blob");
        let oracle = oracle.arg(&self.snapshot).arg(file);
        let node = self.runner.run_within(&oracle, limit)?;
        if node.end == End::TimedOut {
            return Ok(None);
        }
        Ok(Some((node, self.runner.run_within(&self.runner.procstate().arg("run").arg(file), limit)?)))
    }

    /// Judges as `check` does, with no snapshot. A first run that only procstate fails to repeat still counts.
    fn confirm(&self, file: &Path, scenario: Scenario, first: Option<Outcome>) -> Result<Finding> {
        write(file, &scenario)?;
        let judgement =
            judge(&Case::at(file)?.read()?.plan(self.runner, None)?, self.runner, CONFIRMING_RUNS)?;
        let Expected::Node(node) = judgement.expected else { return Ok(Finding::NodeVaries) };
        if judgement.verdict == Verdict::NodeVaries || node.end == End::TimedOut {
            return Ok(Finding::NodeVaries);
        }
        let steady = judgement.matching == 0;
        Ok(match judgement.differing.or(first.filter(|first| !first.same_as(&node))) {
            Some(procstate) => Finding::Diverged(Box::new(Divergence { scenario, node, procstate, steady })),
            None => Finding::Matched,
        })
    }

    fn shrunk(&self, file: &Path, whole: Box<Divergence>) -> Result<Box<Divergence>> {
        let limit = self.runner.time_limit.min(SHRINKING_LIMIT);
        let hangs = |outcome: &Outcome| outcome.end == End::TimedOut;
        let small = shrink(whole.scenario.clone(), |candidate| {
            let outcomes = self.run_once(file, candidate, limit)?;
            Ok(outcomes
                .is_some_and(|(node, ours)| !node.same_as(&ours) && hangs(&ours) == hangs(&whole.procstate)))
        })?;
        Ok(match self.confirm(file, small, None)? {
            Finding::Diverged(small) => small,
            Finding::Matched | Finding::NodeVaries => whole,
        })
    }
}

fn write(file: &Path, scenario: &Scenario) -> Result<()> {
    fs::write(file, scenario.to_string()).with_context(|| format!("cannot write {}", file.display()))
}
