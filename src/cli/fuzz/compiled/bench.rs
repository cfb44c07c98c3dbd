//! Builds generated programs, many to a binary, and runs each on both sides.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::generate::generate;
use super::program::Program;
use super::shrink::shrink;
use super::source;
use super::statements::FORMS;
use super::waits::WAITS;
use crate::cases::runner::{Invocation, Runner};
use crate::cases::{Case, Marks, Oracle, Plan};
use crate::cli::fuzz::trial::{Bench, Divergence, Sides, Trial};
use crate::compile;

pub struct CompiledBench<'a> {
    runner: &'a Runner,
}

impl<'a> CompiledBench<'a> {
    pub fn new(runner: &'a Runner) -> Result<Self> {
        compile::set_up()?;
        Ok(Self { runner })
    }

    fn try_case(&self, batch: &Batch, index: usize, case: u64) -> Result<Trial> {
        let (runner, program) = (self.runner, &batch.programs[index]);
        let (generated, sides) = (source::sample(program), batch.sides(index, runner)?);
        let again = || {
            let (subject, oracle) = (sides.procstate.clone(), Oracle::Node(sides.node.clone()));
            Ok(Plan { subject, oracle, marks: Marks::default(), _scratch: None })
        };
        let shrunk = |whole: &Divergence| {
            let prepare = |candidates: &[Program]| {
                let batch = Batch::build(candidates.to_vec(), runner)?;
                Ok(move |index| batch.sides(index, runner)?.fails_like(whole, runner))
            };
            Ok(source::sample(&shrink(program.clone(), prepare)?))
        };
        let finding = sides.compare(runner, &generated, again, shrunk)?;
        Ok(Trial { case, generated, finding, is_compiled: true })
    }
}

impl Bench for CompiledBench<'_> {
    /// A build costs as much as some ten cases, but a short run should still have work for several processors.
    fn batch_size(&self, cases: u32) -> u32 {
        (cases / 4).clamp(25, 100)
    }

    fn kinds(&self) -> Vec<&'static str> {
        WAITS.iter().map(|wait| wait.kind).chain(FORMS.iter().map(|form| form.kind)).collect()
    }

    fn try_cases(&self, seed: u64, cases: Range<u64>) -> Result<impl Iterator<Item = Result<Trial>>> {
        let batch = Batch::build(cases.clone().map(|case| generate(seed, case)).collect(), self.runner)
            .with_context(|| format!("cannot build the cases {} to {}", cases.start, cases.end - 1))?;
        Ok(cases.enumerate().map(move |(index, case)| self.try_case(&batch, index, case)))
    }
}

/// Programs that share a binary.
struct Batch {
    programs: Vec<Program>,
    binary: PathBuf,
    scratch: TempDir,
}

impl Batch {
    fn build(programs: Vec<Program>, runner: &Runner) -> Result<Self> {
        let scratch = runner.scratch()?;
        let file = scratch.path().join("batch.ts");
        fs::write(&file, source::batch(&programs))?;
        let binary = crate::cases::binary::build(&["--compiled"], &file, runner, scratch.path())?.program;
        Ok(Self { programs, binary, scratch })
    }

    /// Node runs the program as it would be saved, so that it need not read the whole batch.
    fn sides(&self, index: usize, runner: &Runner) -> Result<Sides> {
        let folder = self.scratch.path();
        let case_file = source::sample(&self.programs[index]).save(folder, &index.to_string())?;
        let definition = Case::at(&case_file)?.read()?;
        Ok(Sides {
            node: definition.on(runner.stock_node()?, folder)?,
            procstate: definition.driving(Invocation::new(&self.binary).arg(index.to_string())),
        })
    }
}
