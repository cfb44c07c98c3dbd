//! What a case runs, how, and what judges it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::expect::Expectation;
use super::marks::Marks;
use super::packages;
use super::place::Place;
use super::program::Program;
use super::runtime::OtherRuntime;
use crate::cases::runner::{Invocation, Port, Runner, Script};
use crate::compile::Placement;

/// What a terminal is said to be, unless the case says otherwise. Ours differs from machine to machine.
const TERMINAL_TYPE: &str = "xterm";

#[derive(Clone, Debug)]
pub enum Target {
    Program(Program),
    /// Any executable, which only a stated result can judge.
    Command(PathBuf),
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub target: Target,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// The case file's. A bare program starts in ours.
    pub folder: Option<PathBuf>,
    pub script: Option<Script>,
    pub port: Port,
    pub pid1: bool,
    pub timeout: Option<Duration>,
    pub expect: Option<Expectation>,
    /// From the command line. It overrules the program's mark and its folder's setting.
    pub overruling_placement: Option<Placement>,
}

/// A prepared case, which can run any number of times.
pub struct Plan {
    /// The side under test.
    pub subject: Invocation,
    pub oracle: Oracle,
    pub marks: Marks,
    /// Holds what preparation made, for as long as the plan lives.
    pub _scratch: Option<TempDir>,
}

pub enum Oracle {
    Node(Invocation),
    Stated(Expectation),
}

impl Definition {
    /// A program with no case file.
    pub fn bare(program: Program) -> Self {
        let target = Target::Program(program);
        Self {
            target,
            args: Vec::new(),
            env: Vec::new(),
            folder: None,
            script: None,
            port: Port::default(),
            pid1: false,
            timeout: None,
            expect: None,
            overruling_placement: None,
        }
    }

    /// `None` for a command.
    pub fn program(&self) -> Option<&Program> {
        match &self.target {
            Target::Program(program) => Some(program),
            Target::Command(_) => None,
        }
    }

    /// What a report calls the program or the command.
    pub fn name(&self) -> String {
        let (Target::Program(Program { path, .. }) | Target::Command(path)) = &self.target;
        let first = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        [&[first], &self.args[..]].concat().join(" ")
    }

    pub fn marks(&self) -> Result<Marks> {
        self.program().map_or(Ok(Marks::default()), Program::marks)
    }

    /// The flags that `build` gets.
    pub fn placement(&self) -> Result<Placement> {
        match (self.overruling_placement, self.program()) {
            (None, Some(program)) => program.placement(),
            (overruling, _) => Ok(overruling.unwrap_or_default()),
        }
    }

    /// Installs the program's packages, if its folder asks for that.
    pub fn install_packages(&self, runner: &Runner) -> Result<()> {
        self.program().map_or(Ok(()), |program| packages::install_for(&program.path, runner))
    }

    /// Installs all that the case needs to run on procstate.
    pub fn set_up(&self, runner: &Runner) -> Result<()> {
        self.install_packages(runner)?;
        self.program().map_or(Ok(()), |program| program.kind.set_up(runner))
    }

    /// Gives `start` the case's arguments, variables, folder and steps.
    pub fn driving(&self, start: Invocation) -> Invocation {
        let mut invocation = start.args(&self.args);
        if self.script.as_ref().is_some_and(|script| script.terminal) {
            invocation = invocation.env("TERM", TERMINAL_TYPE);
        }
        invocation.env.extend(self.env.iter().map(|(name, value)| (name.into(), value.into())));
        Invocation {
            folder: self.folder.clone(),
            script: self.script.clone(),
            port: self.port.clone(),
            pid1: self.pid1,
            timeout: self.timeout,
            within: self.expect.as_ref().and_then(|expect| expect.within),
            ..invocation
        }
    }

    /// The program on procstate, or the command. What has to be built goes in the folder `scratch`.
    pub fn subject(&self, runner: &Runner, scratch: &Path) -> Result<Invocation> {
        Ok(self.driving(match &self.target {
            Target::Program(program) => program.on_procstate(self.placement()?, runner, scratch)?,
            Target::Command(executable) => Invocation::new(executable),
        }))
    }

    /// The program on stock Node or a runtime like it, which `runtime` starts.
    pub fn on(&self, runtime: Invocation, scratch: &Path) -> Result<Invocation> {
        let program = self.program().context(
            "a case with `command` needs [expect], as Node cannot run it; `check --bless` writes one",
        )?;
        Ok(self.driving(runtime.args(program.node_arguments(scratch)?)))
    }

    pub fn on_node(&self, runner: &Runner, scratch: &Path) -> Result<Invocation> {
        self.on(runner.stock_node()?, scratch)
    }

    /// Does any preparation, such as compiling. `runtime` takes procstate's place.
    pub fn plan(&self, runner: &Runner, runtime: Option<&OtherRuntime>) -> Result<Plan> {
        let mut marks = self.marks()?;
        let scratch = runner.scratch()?;
        let subject = match runtime {
            Some(runtime) => {
                marks.known_divergence = None;
                self.on(runtime.invocation.clone(), scratch.path())?
            }
            None => self.subject(runner, scratch.path())?,
        };
        // A case that asks to be compiled says what compiled code gets wrong, not what Node does.
        if let (Some(Place::InNode { .. }), Some(program)) = (&subject.place, self.program())
            && program.placement()?.compiled
        {
            marks.known_divergence = None;
        }
        let oracle = match &self.expect {
            Some(expect) => Oracle::Stated(expect.clone()),
            None => Oracle::Node(self.on_node(runner, scratch.path())?),
        };
        Ok(Plan { subject, oracle, marks, _scratch: Some(scratch) })
    }
}
