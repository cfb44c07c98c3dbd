//! A compiled program, and linking it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use procstate::internal::Installation;

use super::adapter::{Adapter, Locations};
use super::cc::{C_CURE, c_compiler};
use super::compiled::Compiled;
use super::scriptc::Scriptc;
use super::stage::{Reader, Source};
use super::{library, mend, sources};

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
    Adapter::build(&Scriptc::find(None)?)?;
    library::static_library().map(drop)
}

/// The file to give Node: `file`, or a copy in the folder `scratch`.
pub fn entry_for_node(file: &Path, scratch: &Path) -> Result<PathBuf> {
    Ok(Source::prepare(file, Reader::Node, scratch)?.entry)
}

pub struct Program<'a> {
    pub source: Source,
    pub scriptc: Scriptc,
    pub compiled: Compiled,
    work: &'a Path,
}

impl<'a> Program<'a> {
    pub fn compile(file: &Path, runtime: Runtime, with_core: bool, work: &'a Path) -> Result<Self> {
        let reader = if runtime == Runtime::Stock { Reader::StockScriptc } else { Reader::Scriptc };
        let mut source = Source::prepare(file, reader, work)?;
        let mut scriptc = Scriptc::find(source.original.parent())?;
        scriptc.is_stock = runtime == Runtime::Stock;
        scriptc.with_core = with_core;
        let mut compiled = mend::compile(&mut source, &scriptc, work)?;
        if with_core {
            compiled.require_adapter();
        }
        Ok(Self { source, scriptc, compiled, work })
    }

    /// `out` as an absolute path in a folder that exists.
    pub fn destination(&self, out: &Path) -> Result<PathBuf> {
        let path = std::path::absolute(out)?;
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), path.is_dir()) else {
            bail!("{} is a folder, so the binary cannot be written there", out.display());
        };
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let path = folder.canonicalize()?.join(name);
        ensure!(
            path != self.source.original && !(path.exists() && sources::is_source(&path)),
            "{} is a source file, so the binary will not be written over it",
            out.display()
        );
        ensure!(!path.exists() || path.is_file(), "{} is not a regular file", out.display());
        Ok(path)
    }

    /// Links a binary that finds its island where it is now.
    pub fn link_here(&self, out: &Path, runtime: Runtime) -> Result<()> {
        let is_stock = runtime == Runtime::Stock;
        ensure!(
            !(is_stock && self.compiled.calls_by_name()),
            "the program uses #island, which stock scriptc does not have"
        );
        if is_stock || !self.compiled.uses_island() {
            return self.link(out, runtime, None);
        }
        let node = Installation::find()?;
        let base = self.source.original.with_file_name("");
        let island = Locations { base, bridge: node.bridge()?, libnode: node.libnode, node: node.node };
        self.link(out, runtime, Some(&island))
    }

    pub fn link(&self, out: &Path, runtime: Runtime, island: Option<&Locations>) -> Result<()> {
        let program = &self.compiled;
        let (mut inputs, mut flags) = (vec![program.object.clone()], Vec::new());
        let has_core = runtime == Runtime::Procstate && program.needs_adapter();
        if has_core {
            let adapter = Adapter::build(&self.scriptc)?;
            inputs.extend(adapter.objects(program));
            inputs.extend([adapter.describe(program, island, self.work)?, library::static_library()?]);
            flags.extend(adapter.link_flags());
        } else {
            inputs.extend(program.runtime_objects.iter().cloned());
        }
        // The old binary stays until the new one is whole, and one that is running is not disturbed.
        let failed = || format!("cannot write {}", out.display());
        let staging = tempfile::tempdir_in(out.with_file_name("")).with_context(failed)?;
        let linked = staging.path().join("binary");
        let link = |libraries: &[&str]| {
            c_compiler().run("linking", C_CURE, |cc| {
                // In a UTF-8 locale, ld takes three times as long to match the patterns of the layout.
                cc.env("LC_ALL", "C");
                cc.args(["-pthread", "-Wl,--gc-sections"]).args(&inputs).args(&program.archives);
                cc.args(&flags).args(libraries).arg("-o").arg(&linked)
            })
        };
        // Loading libm costs about as much as the core. `--as-needed` cannot leave it out, as that
        // counts the calls of code that is dropped later.
        if !has_core || link(&[]).is_err() {
            link(&["-lm"])?;
        }
        fs::rename(linked, out).with_context(failed)
    }
}
