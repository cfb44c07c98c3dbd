//! The second step: whether a program is compiled or runs in Node.

use std::fmt;
use std::path::Path;

use anyhow::{Result, bail};

use super::bundle::{Bundle, Needs};
use super::graph::Graph;
use super::link::{Carried, Places, link_in_node};
use super::placement::Placement;
use super::program::{Program, Runtime};
use super::scriptc::{Finding, Mode};
use crate::support::terminal;

pub enum Decision<'a> {
    Compiled(Box<Program<'a>>),
    /// With no reason, the user has asked for it.
    InNode {
        graph: Box<Graph>,
        reason: Option<Finding>,
        work: &'a Path,
    },
}

impl<'a> Decision<'a> {
    pub fn make(
        mut graph: Graph,
        placement: Placement,
        runtime: Runtime,
        with_core: bool,
        work: &'a Path,
    ) -> Result<Self> {
        let mode = match runtime {
            Runtime::Stock => Mode::Stock,
            Runtime::Procstate if placement.compiled => Mode::Insist,
            Runtime::Procstate => Mode::Exact,
        };
        let obstacle = graph.obstacle.take().filter(|_| mode == Mode::Exact && !placement.in_node);
        if placement.in_node || obstacle.is_some() {
            return Ok(Self::InNode { graph: Box::new(graph), reason: obstacle, work });
        }
        match Program::of(graph, mode, with_core, work)? {
            Ok(program) => {
                for finding in program.graph.shared.iter().chain(&program.inexact) {
                    terminal::warning(finding);
                }
                Ok(Self::Compiled(Box::new(program)))
            }
            Err((graph, finding)) if mode == Mode::Exact => {
                Ok(Self::InNode { graph, reason: Some(finding), work })
            }
            Err((_, finding)) => {
                anstream::eprint!("{}", finding.report);
                bail!("scriptc cannot compile the program: {finding}")
            }
        }
    }

    fn graph(&self) -> &Graph {
        match self {
            Self::Compiled(program) => &program.graph,
            Self::InNode { graph, .. } => graph,
        }
    }

    /// Links a binary that finds Node and its packages where they are now.
    pub fn link_here(&self, out: &Path, runtime: Runtime) -> Result<()> {
        match self {
            Self::Compiled(program) => program.link_here(out, runtime),
            Self::InNode { graph, .. } => self.link(out, &Places::here(graph, true)?),
        }
    }

    /// Links `binary`, and puts all that it needs beside it.
    pub fn write_bundle(&self, binary: &Path) -> Result<Bundle> {
        let needs = match self {
            Self::Compiled(program) => Needs {
                node: program.compiled.uses_island(),
                scriptc_runtime: program.scriptc.runtime.parent().map(Path::to_owned),
            },
            Self::InNode { .. } => Needs { node: true, scriptc_runtime: None },
        };
        Bundle::write(binary, self.graph(), &needs, |places| self.link(binary, places))
    }

    fn link(&self, out: &Path, places: &Places) -> Result<()> {
        match self {
            Self::Compiled(program) => program.link(out, Runtime::Procstate, places),
            Self::InNode { graph, work, .. } => link_in_node(&Carried { graph, places, work }, out),
        }
    }
}

impl fmt::Display for Decision<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compiled(_) => write!(formatter, "compiled"),
            Self::InNode { reason: Some(reason), .. } => write!(formatter, "runs in Node: {reason}"),
            Self::InNode { reason: None, .. } => write!(formatter, "runs in Node: --in-node asks for it"),
        }
    }
}
