//! `procstate build`: makes a binary of a program.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use crate::compile::{self, Bundle, Decision, ForBundle, Graph, Placement, Purpose, Runtime, Workspace};
use crate::support::status::Status;
use crate::support::terminal;

/// Make a binary of a TypeScript program: compiled where that is exact, and otherwise run in Node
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
    #[arg(long, conflicts_with_all = ["bundle", "in_node"])]
    stock: bool,
    /// Link procstate in even if the program has no use for it, so that `why` and traces can see it
    #[arg(long, conflicts_with = "stock")]
    with_core: bool,
}

pub fn main(args: Args) -> Result<Status> {
    let workspace = Workspace::new()?;
    let built = build(&args, workspace.path());
    drop(workspace);
    built.map_err(name_full_disk).map(|()| Status::Success)
}

fn build(args: &Args, work: &Path) -> Result<()> {
    let name = args.out.as_deref().map_or(args.file.file_stem(), Path::file_name).unwrap_or_default();
    let destination = |out: &Path| compile::destination(out, &args.file);
    let out = args.out.as_deref().map(destination).transpose()?;
    if args.bundle.is_some() {
        crate::support::runtime_folder::create_files_for_all_users();
    }
    let bundled = args.bundle.as_ref().map(|folder| destination(&folder.join(name))).transpose()?;

    let for_bundle = bundled.as_deref().map(|binary| ForBundle::new(binary, &args.include)).transpose()?;
    let graph = Graph::read(&args.file, Purpose::Binary(for_bundle), work)?;
    for finding in &graph.warnings {
        terminal::warning(finding);
    }
    let runtime = if args.stock { Runtime::Stock } else { Runtime::Procstate };
    let decision = Decision::make(graph, args.placement, runtime, args.with_core, work)?;

    let bundle = bundled.as_deref().map(|binary| decision.write_bundle(binary)).transpose()?;
    if let Some(out) = out.filter(|out| Some(out) != bundled.as_ref()) {
        decision.link_here(&out, runtime)?;
    }
    anstream::eprintln!(
        "{}: {}",
        terminal::safe(name.as_encoded_bytes()),
        terminal::safe(decision.to_string())
    );
    bundle.inspect(Bundle::report);
    Ok(())
}

/// A tool that meets a full disk says so among much else, and its usual cure would mislead.
fn name_full_disk(error: anyhow::Error) -> anyhow::Error {
    let text = format!("{error:#}");
    let says_so = |line: &&str| {
        ["No space left on device", "quota exceeded", "ENOSPC"].iter().any(|words| line.contains(words))
    };
    let Some(line) = text.lines().find(says_so) else { return error };
    anyhow!(
        "the disk is full: {}\nMake room for the output, the cache (XDG_CACHE_HOME) and temporary files (TMPDIR).",
        line.trim()
    )
}
