//! Builds each generated program as its user would, and runs it on both sides.

use std::ops::Range;

use anyhow::{Context, Result};

use super::generate::{Program, generate};
use super::grammar::{CROSSING, EXACT, INEXACT};
use crate::cases::runner::Runner;
use crate::cases::{Marks, Oracle, Place, Plan};
use crate::cli::fuzz::trial::{Bench, Divergence, Sides, Trial};
use crate::compile;

pub struct ValuesBench<'a> {
    runner: &'a Runner,
}

impl<'a> ValuesBench<'a> {
    pub fn new(runner: &'a Runner) -> Result<Self> {
        compile::set_up()?;
        Ok(Self { runner })
    }

    /// Gives `act` the two sides of a program, for as long as their files are there.
    fn with_sides<T>(&self, program: &Program, act: impl FnOnce(Sides) -> Result<T>) -> Result<T> {
        let scratch = self.runner.scratch()?;
        let file = program.sample().save(scratch.path(), "values")?;
        let procstate = crate::cases::binary::build(&[], &file, self.runner, scratch.path())?;
        act(Sides { node: self.runner.stock_node()?.arg(&file), procstate })
    }

    /// Leaves out each statement that the failure does not need.
    fn shrink(&self, program: &Program, whole: &Divergence) -> Result<Program> {
        let mut smallest = program.clone();
        for index in (0..program.statements.len()).rev() {
            let mut smaller = smallest.clone();
            smaller.statements.remove(index);
            if self.with_sides(&smaller, |sides| sides.fails_like(whole, self.runner))? {
                smallest = smaller;
            }
        }
        Ok(smallest)
    }

    fn try_case(&self, seed: u64, case: u64) -> Result<Trial> {
        let program = generate(seed, case);
        let generated = program.sample();
        self.with_sides(&program, |sides| {
            let again = || {
                let (subject, oracle) = (sides.procstate.clone(), Oracle::Node(sides.node.clone()));
                Ok(Plan { subject, oracle, marks: Marks::default(), _scratch: None })
            };
            let shrunk = |whole: &Divergence| Ok(self.shrink(&program, whole)?.sample());
            let finding = sides.compare(self.runner, &generated, again, shrunk)?;
            let is_compiled = matches!(sides.procstate.place, Some(Place::Compiled));
            Ok(Trial { case, generated, finding, is_compiled })
        })
        .with_context(|| format!("cannot try case {case}"))
    }
}

impl Bench for ValuesBench<'_> {
    /// Where a program runs is decided for each by itself.
    fn batch_size(&self, _cases: u32) -> u32 {
        1
    }

    fn kinds(&self) -> Vec<&'static str> {
        [EXACT, CROSSING, INEXACT].concat().into_iter().map(|(kind, _)| kind).collect()
    }

    fn try_cases(&self, seed: u64, cases: Range<u64>) -> Result<impl Iterator<Item = Result<Trial>>> {
        Ok(cases.map(move |case| self.try_case(seed, case)))
    }
}
