//! A command that can be started many times, from any thread.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::client::{PLACEHOLDER, Port};
use super::script::{Moment, Script};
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
    pub moment: Moment,
    pub port: Port,
    pub pid1: bool,
    /// In place of the runner's time limit.
    pub timeout: Option<Duration>,
    /// It is killed if it still runs this long after the first signal.
    pub within: Option<Duration>,
    /// What outlives it is killed at once, and not given time to follow.
    pub ignores_descendants: bool,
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

    /// The same run, with `words` in front of its command.
    pub(super) fn behind(&self, mut words: Vec<OsString>) -> Self {
        words.push(self.program.clone().into());
        words.extend_from_slice(&self.args);
        Self { program: words.remove(0).into(), args: words, ..self.clone() }
    }

    pub fn at(&self, moment: Moment) -> Self {
        Self { moment, ..self.clone() }
    }

    /// As [`Script::moments`].
    pub fn moments(&self) -> Vec<(Moment, Duration)> {
        self.script.as_ref().map(Script::moments).unwrap_or_default()
    }

    /// Makes this the command that `wrapper` starts.
    pub(super) fn append_to(&self, wrapper: &mut Command, port: Option<u16>) {
        let filled = |word: &OsString| match word.to_str().zip(port) {
            Some((text, port)) => text.replace(PLACEHOLDER, &port.to_string()).into(),
            None => word.clone(),
        };
        wrapper.arg(&self.program).args(self.args.iter().map(filled));
        wrapper.envs(self.env.iter().map(|(name, value)| (name, filled(value))));
        if let Some(folder) = &self.folder {
            wrapper.current_dir(folder).env("PWD", folder);
        }
    }
}

/// The file `word` in `folder`, or else the word itself, to be looked for in `PATH`.
pub fn executable_in(folder: &Path, word: &str) -> PathBuf {
    Some(folder.join(word)).filter(|file| file.is_file()).unwrap_or_else(|| word.into())
}
