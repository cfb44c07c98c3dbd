//! `procstate runtime`: writes Node and the bridge into a folder that works on another machine.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use procstate::internal::RuntimeFolder;

use crate::support::runtime_folder::{create_files_for_all_users, megabytes, replace_folder, size, write};
use crate::support::status::Status;
use crate::support::terminal;

/// Write Node into a folder, to ship with a Rust or C program that embeds procstate
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  procstate runtime dist/runtime
  PROCSTATE_RUNTIME=dist/runtime dist/server")]
pub struct Args {
    /// The folder. One that an earlier run wrote is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn main(args: Args) -> Result<Status> {
    let folder = args.folder.canonicalize().or_else(|_| std::path::absolute(&args.folder))?;
    let is_free = !folder.exists() || fs::read_dir(&folder).is_ok_and(|mut items| items.next().is_none());
    ensure!(
        is_free || RuntimeFolder::manifest(&folder).exists(),
        "{} holds something else, so it will not be replaced",
        args.folder.display()
    );
    create_files_for_all_users();
    replace_folder(&folder, |new| write(new).map(drop))?;
    anstream::println!(
        "{} is a runtime folder of {}",
        terminal::safe_path(&args.folder),
        megabytes(size(&folder))
    );
    Ok(Status::Success)
}
