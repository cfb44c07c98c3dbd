//! A command that can be started many times, from any thread.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;

use super::script::Script;
use crate::cases::place::Place;

/// A program, and all that it is started with.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// Variables set on top of ours.
    pub env: Vec<(OsString, OsString)>,
    /// Where it starts, if not in our folder.
    pub folder: Option<PathBuf>,
    /// With none, its stdin is empty, and what it leaves behind is not recorded.
    pub script: Option<Script>,
    /// For a binary that we built.
    pub place: Option<Place>,
}

impl Invocation {
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), ..Self::default() }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().into());
        self
    }

    pub fn args(self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    /// Makes this the command that `wrapper` starts.
    pub(super) fn append_to(&self, wrapper: &mut Command) {
        wrapper.arg(&self.program).args(&self.args).envs(self.env.iter().cloned());
        if let Some(folder) = &self.folder {
            wrapper.current_dir(folder).env("PWD", folder);
        }
    }
}
