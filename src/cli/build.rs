//! `procstate build`: makes a binary of a program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::compile::{Bundle, Placement, Program, Refusal, Runtime};
use crate::support::status::Status;

/// Compile a TypeScript program with scriptc, with Node's signals, exit and children, and its npm packages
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
    /// Write the binary into this folder, with Node and the modules that it loads
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
    /// Put this file or folder in the bundle too, for a path that the program computes
    #[arg(long, value_name = "PATH", requires = "bundle")]
    include: Vec<PathBuf>,
    #[command(flatten)]
    placement: Placement,
    /// Link scriptc's runtime as it is, with none of procstate, to compare with
    #[arg(long, conflicts_with = "bundle")]
    stock: bool,
    /// Link procstate in even if the program has no use for it, so that `why` and traces can see it
    #[arg(long, conflicts_with = "stock")]
    with_core: bool,
}

pub fn main(args: Args) -> Result<Status> {
    let work = tempfile::tempdir().context("cannot make a temporary folder")?;
    let runtime = if args.stock { Runtime::Stock } else { Runtime::Procstate };
    let program = Program::compile(&args.file, runtime, args.with_core, work.path()).map_err(|error| {
        match error.downcast() {
            Ok(Refusal(diagnostics)) => {
                anstream::eprint!("{diagnostics}");
                anyhow::anyhow!("scriptc cannot compile {}", args.file.display())
            }
            Err(other) => other,
        }
    })?;
    let mut out = args.out.as_deref().map(|out| program.destination(out)).transpose()?;
    if let Some(folder) = &args.bundle {
        crate::support::runtime_folder::create_files_for_all_users();
        let name = out.as_deref().map_or(args.file.file_stem(), Path::file_name).unwrap_or_default();
        let binary = program.destination(&folder.join(name))?;
        let write = || Bundle::write(&binary, &program.source.original, &args.include);
        let bundle = program.compiled.uses_island().then(write).transpose()?;
        program.link(&binary, Runtime::Procstate, bundle.as_ref().map(|bundle| &bundle.locations))?;
        bundle.inspect(Bundle::report);
        out.take_if(|out| *out == binary);
    }
    if let Some(out) = out {
        program.link_here(&out, runtime)?;
    }
    Ok(Status::Success)
}
