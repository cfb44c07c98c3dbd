//! Runs the programs that set-up needs.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::fs::{MemfdFlags, memfd_create};

use super::SetupError;

/// The embedder may ignore SIGCHLD or reap every child, and either loses a wait status.
/// So a shell waits for the tool and prints its status.
const REPORT_STATUS: &str = r#""$@" >&2; echo $?"#;

/// The shell's statuses for a program that it could not start.
const NOT_STARTED: [i32; 2] = [126, 127];

const LINES_SHOWN: usize = 20;

/// A program on the user's machine, such as a compiler.
#[derive(Clone, Debug)]
pub struct Tool {
    role: &'static str,
    words: Vec<OsString>,
    cure: &'static str,
}

impl Tool {
    /// `role` completes "procstate needs …", and `cure` says how to get the program.
    pub fn new(role: &'static str, program: impl Into<OsString>, cure: &'static str) -> Self {
        Self { role, words: vec![program.into()], cure }
    }

    /// Lets a variable such as `CXX` name another program, or several words as in `ccache g++`.
    pub fn or_from_env(mut self, variable: &str) -> Self {
        match std::env::var(variable) {
            Ok(value) if Path::new(&value).is_file() => self.words = vec![value.into()],
            Ok(value) if !value.trim().is_empty() => {
                self.words = value.split_whitespace().map(OsString::from).collect();
            }
            _ => {}
        }
        self
    }

    /// Runs the tool to its end with the arguments, folder and variables that `prepare` adds.
    ///
    /// Returns its stdout and stderr, which never reach ours. If it fails, the error says
    /// "`doing` failed", shows the end of that output and gives `cure`.
    pub fn run(
        &self,
        doing: &str,
        cure: &str,
        prepare: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<String, SetupError> {
        let mut shell = Command::new("/bin/sh");
        prepare(shell.args(["-c", REPORT_STATUS, "sh"]).args(&self.words));
        let program = self.words[0].display();
        let (status, output) = capture(&mut shell).map_err(|error| {
            SetupError::new(
                format!("cannot start `{program}` through /bin/sh: {error}"),
                "Check this process's limits on descriptors and processes, then try again.",
            )
        })?;
        let ending = match status {
            Some(0) => return Ok(output),
            Some(status) if NOT_STARTED.contains(&status) => {
                let cause = format!("procstate needs {}, but cannot run `{program}`", self.role);
                return Err(SetupError::new(cause, self.cure));
            }
            Some(status) => format!("ended with status {status}"),
            None => "was killed".to_owned(),
        };
        let lines: Vec<_> = output.lines().collect();
        let tail: String =
            lines[lines.len().saturating_sub(LINES_SHOWN)..].iter().flat_map(|line| ["\n  ", line]).collect();
        Err(SetupError::new(format!("{doing} failed: `{program}` {ending}{tail}"), cure))
    }

    /// The first line that the tool prints for `--version`.
    pub fn version(&self) -> Result<String, SetupError> {
        let output = self.run("asking for a version", self.cure, |tool| tool.arg("--version"))?;
        Ok(output.lines().next().unwrap_or_default().to_owned())
    }
}

fn capture(shell: &mut Command) -> io::Result<(Option<i32>, String)> {
    // Unlike a pipe, a file has an end even if the tool leaves a daemon behind.
    let mut log = File::from(memfd_create("procstate-setup", MemfdFlags::CLOEXEC)?);
    let mut child = shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.try_clone()?).spawn()?;
    let status = child.stdout.take().map(io::read_to_string).transpose();
    let _ = child.wait();
    let mut output = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut output)?;
    let status = status?.and_then(|text| text.trim().parse().ok());
    Ok((status, String::from_utf8_lossy(&output).into_owned()))
}
