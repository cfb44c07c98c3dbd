//! A runtime that takes procstate's place, such as Bun.

use std::env;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use rustix::fs::{Access, access};

use crate::cases::runner::Invocation;

#[derive(Clone, Debug)]
pub struct OtherRuntime {
    /// The command as the user gave it.
    pub name: String,
    pub invocation: Invocation,
}

impl FromStr for OtherRuntime {
    type Err = anyhow::Error;

    /// The path of an executable, or words as a shell would split them.
    fn from_str(command: &str) -> Result<Self> {
        let invocation = match executable(command) {
            Some(whole) => Invocation::new(whole),
            None => {
                let words = shlex::split(command).context("a quote is not closed")?;
                let (first, args) = words.split_first().context("the command is empty")?;
                let found = executable(first).with_context(|| format!("cannot find a program `{first}`"))?;
                Invocation::new(found).args(args)
            }
        };
        Ok(Self { name: command.to_owned(), invocation })
    }
}

/// An absolute path, as a case file has its own folder and may have its own PATH.
fn executable(word: &str) -> Option<PathBuf> {
    let folders = if word.contains('/') { Default::default() } else { env::var_os("PATH")? };
    let runs = |path: &Path| path.is_file() && access(path, Access::EXEC_OK).is_ok();
    let found = env::split_paths(&folders).map(|folder| folder.join(word)).find(|path| runs(path))?;
    std::path::absolute(found).ok()
}
