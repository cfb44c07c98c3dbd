//! A command that can be started many times, from any thread.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;

/// A program, its arguments and its surroundings. Its stdin is always empty.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// Variables set on top of ours.
    pub env: Vec<(OsString, OsString)>,
    /// Where it starts; our own folder if `None`.
    pub folder: Option<PathBuf>,
}

impl Invocation {
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), args: Vec::new(), env: Vec::new(), folder: None }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().into());
        self
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    pub fn in_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Makes this the command that `wrapper` starts.
    pub(super) fn append_to(&self, wrapper: &mut Command) {
        wrapper.arg(&self.program).args(&self.args).envs(self.env.iter().cloned());
        if let Some(folder) = &self.folder {
            wrapper.current_dir(folder);
        }
    }
}
