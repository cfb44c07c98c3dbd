//! `procstate build`: compiles a program with scriptc and links the core in.

mod adapter;
mod bundle;
pub mod cases;
pub mod embedded;
pub mod library;
mod mend;
pub mod observed;
mod refusal;
mod scriptc;
mod sources;
mod stage;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use procstate::internal::{Installation, Tool};

use crate::Status;
use adapter::{Adapter, Locations};
use cases::Runtime;
use scriptc::{Compiled, Refusal, Scriptc};
use stage::{Reader, Source};

/// The flags that scriptc gives for its runtime.
const C_FLAGS: [&str; 9] = [
    "-std=c11",
    "-D_GNU_SOURCE",
    "-O2",
    "-fPIE",
    "-pthread",
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-math-errno",
    "-fno-strict-aliasing",
];

pub const C_CURE: &str = "Install a C compiler (gcc on Debian and Fedora), or name one in CC.";

/// Compile a TypeScript program with scriptc, with Node's signals, exit and children, and `#island`
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  procstate build app.ts -o app         A binary for this machine
  procstate build app.ts --bundle dist  dist/app, with all that it needs to run on another")]
pub struct Args {
    /// The program's main module
    #[arg(value_name = "FILE.ts")]
    file: PathBuf,
    /// Where to write the binary
    #[arg(short, long, value_name = "OUT", required_unless_present = "bundle")]
    out: Option<PathBuf>,
    /// Write the binary into this folder, with Node and the island's modules
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
    /// Put this file or folder in the bundle too, for a path that the program computes
    #[arg(long, value_name = "PATH", requires = "bundle")]
    include: Vec<PathBuf>,
    /// Link scriptc's runtime as it is, with none of procstate, to compare with
    #[arg(long, conflicts_with = "bundle")]
    stock: bool,
}

pub fn main(args: Args) -> Result<Status> {
    let work = tempfile::tempdir().context("cannot make a temporary folder")?;
    let runtime = if args.stock { Runtime::Stock } else { Runtime::Procstate };
    let program =
        Program::compile(&args.file, runtime, work.path()).map_err(|error| match error.downcast() {
            Ok(Refusal(diagnostics)) => {
                anstream::eprint!("{diagnostics}");
                anyhow::anyhow!("scriptc cannot compile {}", args.file.display())
            }
            Err(other) => other,
        })?;
    let mut out = args.out.as_deref().map(|out| program.destination(out)).transpose()?;
    if let Some(folder) = &args.bundle {
        let name = out.as_deref().map_or(args.file.file_stem(), Path::file_name).unwrap_or_default();
        let binary = program.destination(&folder.join(name))?;
        let write = || bundle::write(&binary, &program.source.original, &args.include);
        let island = program.compiled.uses_island().then(write).transpose()?;
        program.link(&binary, Runtime::Procstate, island.as_ref())?;
        out.take_if(|out| *out == binary);
    }
    if let Some(out) = out {
        program.link_here(&out, runtime)?;
    }
    Ok(Status::Success)
}

pub fn c_compiler() -> Tool {
    Tool::new("a C compiler", "cc", C_CURE).or_from_env("CC")
}

fn compile_c(source: &Path, object: &Path, runtime: &Path) -> Result<()> {
    c_compiler().run(&format!("compiling {}", source.display()), C_CURE, |cc| {
        cc.args(C_FLAGS).arg("-isystem").arg(runtime).arg("-c").arg(source).arg("-o").arg(object)
    })?;
    Ok(())
}

struct Program<'a> {
    source: Source,
    scriptc: Scriptc,
    compiled: Compiled,
    work: &'a Path,
}

impl<'a> Program<'a> {
    fn compile(file: &Path, runtime: Runtime, work: &'a Path) -> Result<Self> {
        let reader = if runtime == Runtime::Stock { Reader::StockScriptc } else { Reader::Scriptc };
        let mut source = Source::prepare(file, reader, work)?;
        let mut scriptc = Scriptc::find(source.original.parent())?;
        scriptc.target = runtime;
        let compiled = mend::compile(&mut source, &scriptc, work)?;
        Ok(Self { source, scriptc, compiled, work })
    }

    /// `out` as an absolute path in a folder that exists.
    fn destination(&self, out: &Path) -> Result<PathBuf> {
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
    fn link_here(&self, out: &Path, runtime: Runtime) -> Result<()> {
        if !self.compiled.uses_island() {
            return self.link(out, runtime, None);
        }
        let needs = if self.compiled.imports_packages() { "imports packages" } else { "uses #island" };
        ensure!(runtime == Runtime::Procstate, "the program {needs}, and stock scriptc has no Node for that");
        let node = Installation::find()?;
        let base = self.source.original.with_file_name("");
        let island = Locations { base, bridge: node.bridge()?, libnode: node.libnode, node: node.node };
        self.link(out, runtime, Some(&island))
    }

    fn link(&self, out: &Path, runtime: Runtime, island: Option<&Locations>) -> Result<()> {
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
