//! A case is a file that can run both on procstate and on stock Node.

mod diff;
mod discover;
mod judge;
mod marks;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use tempfile::TempDir;

use crate::build::cases::Runtime;
use crate::runner::{Invocation, Runner};
use crate::scenario;
pub use diff::describe_difference;
pub use discover::discover;
pub use judge::{Judgement, Verdict, judge};
pub use marks::Marks;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    JavaScript,
    TypeScript,
    Scenario,
}

impl Kind {
    const ENDINGS: [(&str, Self); 6] = [
        (".js", Self::JavaScript),
        (".cjs", Self::JavaScript),
        (".mjs", Self::JavaScript),
        (".ts", Self::TypeScript),
        (".mts", Self::TypeScript),
        (scenario::EXTENSION, Self::Scenario),
    ];

    fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let known = Self::ENDINGS.iter().find(|(ending, _)| name.ends_with(ending));
        known.map(|&(_, kind)| kind).or(scenario::is_scenario(path).then_some(Self::Scenario))
    }

    /// Installs what all cases of this kind need. Call it once, before their plans.
    pub fn set_up(self) -> anyhow::Result<()> {
        match self {
            Self::JavaScript | Self::Scenario => Ok(()),
            Self::TypeScript => crate::build::cases::set_up(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    /// The path as the user gave it, for reports.
    pub name: PathBuf,
    /// The absolute path, for commands.
    pub path: PathBuf,
    pub kind: Kind,
}

impl Case {
    /// The case in this file.
    pub fn at(name: &Path) -> anyhow::Result<Self> {
        let metadata = name.metadata().with_context(|| format!("cannot read {}", name.display()))?;
        ensure!(metadata.is_file(), "{} is not a file", name.display());
        let Some(kind) = Kind::of(name) else {
            let endings = Kind::ENDINGS.map(|(ending, _)| ending).join(", ");
            bail!("{} is not a case: a case's name ends in one of {endings}", name.display());
        };
        Ok(Self { name: name.to_owned(), path: std::path::absolute(name)?, kind })
    }

    /// Does any preparation, such as compiling, and says how to run each side.
    pub fn plan(&self, runner: &Runner) -> anyhow::Result<Plan> {
        match self.kind {
            Kind::JavaScript => self.plan_javascript(runner),
            Kind::TypeScript => crate::build::cases::plan(&self.path, Runtime::Procstate, runner),
            Kind::Scenario => scenario::plan(&self.path, runner),
        }
    }

    fn plan_javascript(&self, runner: &Runner) -> anyhow::Result<Plan> {
        Ok(Plan {
            procstate: runner.procstate().arg("run").arg(&self.path),
            oracle: runner.stock_node().arg(&self.path),
            marks: Marks::from_header(&self.path)?,
            _scratch: None,
        })
    }
}

/// A prepared case, which can run any number of times.
pub struct Plan {
    pub procstate: Invocation,
    pub oracle: Invocation,
    pub marks: Marks,
    /// Holds what preparation made, for as long as the plan lives.
    pub _scratch: Option<TempDir>,
}
