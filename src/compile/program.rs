//! A compiled program, and what it is linked with.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use super::adapter::Adapter;
use super::compiled::Compiled;
use super::graph::{self, Graph, Purpose};
use super::library;
use super::link::{Carried, Places, link};
use super::scriptc::{self, Finding, Mode, Request, Scriptc, Verdict};

/// What a binary is linked with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// The adapter and the core, if the program has any use for them.
    Procstate,
    /// scriptc's runtime as it is.
    Stock,
}

/// Fills the cache, where the user can see the progress.
pub fn set_up() -> Result<()> {
    graph::set_up()?;
    Adapter::build(&Scriptc::find(None)?)?;
    library::static_library().map(drop)
}

pub struct Program<'a> {
    pub graph: Graph,
    pub scriptc: Scriptc,
    pub compiled: Compiled,
    /// Each use that may differ from Node.
    pub inexact: Vec<Finding>,
    work: &'a Path,
}

/// A program that is not compiled, and why.
type Unfit = (Box<Graph>, Finding);

impl<'a> Program<'a> {
    pub(super) fn of(
        graph: Graph,
        mode: Mode,
        with_core: bool,
        work: &'a Path,
    ) -> Result<Result<Self, Unfit>> {
        let request = Request {
            entry: &graph.entry,
            modules: &graph.start_up,
            commonjs: graph.is_commonjs,
            mode,
            with_core,
            work,
        };
        Ok(match scriptc::compile(&request)? {
            Verdict::Compiled { compiled, scriptc, inexact } => {
                Ok(Self { graph, scriptc, compiled, inexact, work })
            }
            Verdict::Unfit(finding) => Err((Box::new(graph), finding)),
        })
    }

    /// Compiles whatever scriptc accepts.
    pub fn compile(file: &Path, runtime: Runtime, with_core: bool, work: &'a Path) -> Result<Self> {
        let mode = if runtime == Runtime::Stock { Mode::Stock } else { Mode::Insist };
        let compiled = Self::of(Graph::read(file, Purpose::Binary(None), work)?, mode, with_core, work)?;
        compiled.map_err(|(_, finding)| {
            anyhow!("scriptc cannot compile the program:\n{}", finding.report.trim_end())
        })
    }

    /// Links a binary that finds its island where it is now.
    pub fn link_here(&self, out: &Path, runtime: Runtime) -> Result<()> {
        let is_stock = runtime == Runtime::Stock;
        ensure!(
            !(is_stock && self.compiled.calls_by_name()),
            "the program uses #island, which stock scriptc does not have"
        );
        self.link(out, runtime, &Places::here(&self.graph, !is_stock && self.compiled.uses_island())?)
    }

    pub(super) fn link(&self, out: &Path, runtime: Runtime, places: &Places) -> Result<()> {
        let program = &self.compiled;
        let (mut inputs, mut flags) = (vec![program.object.clone()], Vec::new());
        let has_core = runtime == Runtime::Procstate && program.has_core;
        if has_core {
            let adapter = Adapter::build(&self.scriptc)?;
            inputs.extend(adapter.objects(program));
            inputs.push(adapter.describe(program, places.node.is_some(), self.work)?);
            inputs.push(Carried { graph: &self.graph, places, work: self.work }.object(true)?);
            inputs.push(library::static_library()?);
            flags.extend(adapter.link_flags());
        } else {
            inputs.extend(program.runtime_objects.iter().cloned());
        }
        let inputs = inputs.into_iter().chain(program.archives.iter().cloned()).map(OsString::from);
        link(&inputs.chain(flags).collect::<Vec<_>>(), !has_core, out)
    }
}
