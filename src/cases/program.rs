//! The programs that both procstate and stock Node can run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::marks::Marks;
use super::{binary, settings};
use crate::cases::runner::{Invocation, Runner};
use crate::cases::scenario::{self, Scenario};
use crate::compile::{self, Placement};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    JavaScript,
    TypeScript,
    Scenario,
}

impl Kind {
    pub const ENDINGS: [(&str, Self); 8] = [
        (".js", Self::JavaScript),
        (".cjs", Self::JavaScript),
        (".mjs", Self::JavaScript),
        (".ts", Self::TypeScript),
        (".mts", Self::TypeScript),
        (".cts", Self::TypeScript),
        (".tsx", Self::TypeScript),
        (scenario::EXTENSION, Self::Scenario),
    ];

    /// The endings, for a message.
    pub fn listed() -> String {
        Self::ENDINGS.map(|(ending, _)| ending).join(", ")
    }

    /// Installs what procstate needs for all programs of this kind, so that no timed run pays for it.
    pub fn set_up(self, runner: &Runner) -> Result<()> {
        runner.node()?.bridge()?;
        match self {
            Self::JavaScript | Self::Scenario => Ok(()),
            Self::TypeScript => compile::set_up(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Program {
    pub path: PathBuf,
    pub kind: Kind,
}

impl Program {
    /// `None` if the name has no known ending. The file need not exist.
    pub fn at(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let known = Kind::ENDINGS.iter().find(|(ending, _)| name.ends_with(ending));
        let kind = known.map(|&(_, kind)| kind).or(scenario::is_scenario(path).then_some(Kind::Scenario))?;
        Some(Self { path: path.to_owned(), kind })
    }

    pub fn marks(&self) -> Result<Marks> {
        match self.kind {
            Kind::JavaScript | Kind::TypeScript => Marks::from_header(&self.path),
            Kind::Scenario => Ok(Marks { race: Scenario::open(&self.path)?.race, ..Marks::default() }),
        }
    }

    /// The flags for `build` that its mark or its folder's setting asks for.
    pub fn placement(&self) -> Result<Placement> {
        let by_setting = settings::nearest(&self.path, "compiled")?.is_some_and(|setting| setting.value);
        Ok(Placement { compiled: by_setting || self.marks()?.compiled.is_some(), ..Placement::default() })
    }

    /// Builds it in the folder `scratch`, if it needs building.
    pub fn on_procstate(&self, placement: Placement, runner: &Runner, scratch: &Path) -> Result<Invocation> {
        Ok(match self.kind {
            Kind::JavaScript | Kind::Scenario => runner.procstate().arg("run").arg(&self.path),
            Kind::TypeScript => {
                binary::build(&Vec::from_iter(placement.flags()), &self.path, runner, scratch)?
            }
        })
    }

    /// What Node, or a runtime like it, needs to be given. That may name a copy in the folder `scratch`.
    pub fn node_arguments(&self, scratch: &Path) -> Result<Vec<OsString>> {
        Ok(match self.kind {
            Kind::JavaScript => vec![self.path.clone().into()],
            Kind::TypeScript => compile::node_arguments(&self.path, scratch)?,
            Kind::Scenario => vec![scenario::interpreter()?.into(), self.path.clone().into()],
        })
    }
}
