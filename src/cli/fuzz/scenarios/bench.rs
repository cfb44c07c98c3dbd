//! Runs generated scenarios on both sides.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use strum::VariantNames;
use tempfile::TempDir;

use super::generate::generate;
use super::shrink::shrink;
use crate::cases::runner::{End, Runner};
use crate::cases::scenario::format::Step;
use crate::cases::scenario::{self, Scenario};
use crate::cli::fuzz::sample::Sample;
use crate::cli::fuzz::trial::{Bench, Divergence, Sides, Trial, plan_as_saved};

pub struct ScenarioBench<'a> {
    runner: &'a Runner,
    /// Node with the interpreter already loaded, which starts in half the time. On about 1 case in 2,500 it
    /// differs from a plain Node, so every mismatch is judged again without it.
    snapshot: PathBuf,
    _scratch: TempDir,
}

impl<'a> ScenarioBench<'a> {
    pub fn new(runner: &'a Runner) -> Result<Self> {
        let scratch = runner.scratch()?;
        let snapshot = scratch.path().join("interpreter.blob");
        let build = runner.stock_node()?.arg("--snapshot-blob").arg(&snapshot).arg("--build-snapshot");
        let built = runner.run_within(&build.arg(scenario::interpreter()?), Duration::from_secs(120))?;
        let complaint = String::from_utf8_lossy(&built.stderr);
        ensure!(built.end == End::Exited(0), "Node {} while building its snapshot:\n{complaint}", built.end);
        Ok(Self { runner, snapshot, _scratch: scratch })
    }

    fn try_case(&self, seed: u64, case: u64) -> Result<Trial> {
        let scratch = self.runner.scratch()?;
        let (scenario, folder) = (generate(seed, case), scratch.path());
        let generated = sample(&scenario);
        let without_snapshot = || plan_as_saved(&generated, self.runner, folder);
        let shrunk = |whole: &Divergence| {
            let fails = |smaller: &Scenario| self.sides(smaller, folder)?.fails_like(whole, self.runner);
            Ok(sample(&shrink(scenario.clone(), fails)?))
        };
        let finding =
            self.sides(&scenario, folder)?.compare(self.runner, &generated, without_snapshot, shrunk)?;
        Ok(Trial { case, generated, finding, is_compiled: false })
    }

    /// Node's side starts from the snapshot.
    fn sides(&self, scenario: &Scenario, folder: &Path) -> Result<Sides> {
        let file = folder.join(format!("candidate{}", scenario::EXTENSION));
        fs::write(&file, scenario.to_string()).with_context(|| format!("cannot write {}", file.display()))?;
        let node = self.runner.stock_node()?.arg("--no-rehash-snapshot").arg("--snapshot-blob");
        Ok(Sides {
            node: node.arg(&self.snapshot).arg(&file),
            procstate: self.runner.procstate().arg("run").arg(&file),
        })
    }
}

impl Bench for ScenarioBench<'_> {
    fn batch_size(&self, _cases: u32) -> u32 {
        1
    }

    fn kinds(&self) -> Vec<&'static str> {
        Step::VARIANTS.to_vec()
    }

    fn try_cases(&self, seed: u64, cases: Range<u64>) -> Result<impl Iterator<Item = Result<Trial>>> {
        Ok(cases.map(move |case| self.try_case(seed, case)))
    }
}

fn sample(scenario: &Scenario) -> Sample {
    Sample { files: vec![(scenario::EXTENSION, scenario.to_string())], beside: &[], kinds: scenario.kinds() }
}
