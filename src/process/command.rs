//! What a child is started with.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, Mode, OFlags};
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::Pid;

use crate::sys::poller::above_stdio;
use crate::sys::spawn::{Launch, spawn};

/// What a child gets as stdin, stdout or stderr.
#[derive(Debug, Default)]
#[non_exhaustive]
pub enum Stdio {
    /// This process's own.
    #[default]
    Inherit,
    /// `/dev/null`.
    Null,
    /// A new pipe, whose other end is in the [`Child`](crate::Child).
    Pipe,
    /// This descriptor.
    Fd(OwnedFd),
}

/// A program to start with [`Process::spawn`](crate::Process::spawn).
#[derive(Debug)]
pub struct Command {
    /// The program comes first.
    arguments: Vec<OsString>,
    inherits_environment: bool,
    environment: BTreeMap<OsString, OsString>,
    directory: Option<PathBuf>,
    stdio: [Stdio; 3],
    new_session: bool,
}

impl Command {
    /// A name without a slash is looked up in the child's `PATH`. No shell is involved.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self {
            arguments: vec![program.as_ref().to_owned()],
            inherits_environment: true,
            environment: BTreeMap::new(),
            directory: None,
            stdio: Default::default(),
            new_session: false,
        }
    }

    /// Adds an argument.
    pub fn arg(&mut self, argument: impl AsRef<OsStr>) -> &mut Self {
        self.args([argument])
    }

    /// Adds arguments.
    pub fn args(&mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        let owned = arguments.into_iter().map(|each| each.as_ref().to_owned());
        self.arguments.extend(owned);
        self
    }

    /// Sets a variable.
    pub fn env(&mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> &mut Self {
        let (name, value) = (name.as_ref().to_owned(), value.as_ref().to_owned());
        self.environment.insert(name, value);
        self
    }

    /// Passes on only the variables that are set after this.
    pub fn env_clear(&mut self) -> &mut Self {
        self.inherits_environment = false;
        self.environment.clear();
        self
    }

    /// Sets the working directory.
    pub fn current_dir(&mut self, directory: impl AsRef<Path>) -> &mut Self {
        self.directory = Some(directory.as_ref().to_owned());
        self
    }

    /// Sets descriptor 0.
    pub fn stdin(&mut self, stdio: Stdio) -> &mut Self {
        self.stdio[0] = stdio;
        self
    }

    /// Sets descriptor 1.
    pub fn stdout(&mut self, stdio: Stdio) -> &mut Self {
        self.stdio[1] = stdio;
        self
    }

    /// Sets descriptor 2.
    pub fn stderr(&mut self, stdio: Stdio) -> &mut Self {
        self.stdio[2] = stdio;
        self
    }

    /// Starts the child in a session and process group of its own, like Node's `detached`.
    pub fn new_session(&mut self) -> &mut Self {
        self.new_session = true;
        self
    }

    pub(super) fn program(&self) -> &Path {
        Path::new(&self.arguments[0])
    }

    /// Returns the child and our ends of its pipes.
    pub(super) fn launch(&self) -> io::Result<(Pid, [Option<OwnedFd>; 3])> {
        let mut ours = [None, None, None];
        let mut theirs = [None, None, None];
        for (fd, stdio) in self.stdio.iter().enumerate() {
            let end = match stdio {
                Stdio::Inherit => continue,
                Stdio::Null => rustix::fs::open("/dev/null", OFlags::RDWR | OFlags::CLOEXEC, Mode::empty())?,
                Stdio::Fd(given) => given.try_clone()?,
                Stdio::Pipe => {
                    let (read, write) = pipe_with(PipeFlags::CLOEXEC)?;
                    let (child, parent) = if fd == 0 { (read, write) } else { (write, read) };
                    ours[fd] = Some(above_stdio(parent)?);
                    child
                }
            };
            theirs[fd] = Some(above_stdio(end)?);
        }
        let inherited = [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()];
        let arguments: io::Result<Vec<_>> = self.arguments.iter().map(c_string).collect();
        let pid = spawn(&Launch {
            program: &c_string(self.find_program()?)?,
            arguments: &arguments?,
            environment: self.changed_environment()?.as_deref(),
            directory: self.directory.as_ref().map(c_string).transpose()?.as_deref(),
            stdio: [0, 1, 2].map(|fd| theirs[fd].as_ref().map_or(inherited[fd], AsFd::as_fd)),
            new_session: self.new_session,
        })?;
        Ok((pid, ours))
    }

    /// `posix_spawnp` searches only this process's `PATH`.
    fn find_program(&self) -> io::Result<PathBuf> {
        let program = self.program();
        let is_path = program.as_os_str().as_bytes().contains(&b'/');
        match self.environment.get(OsStr::new("PATH")) {
            Some(path) if !is_path => std::env::split_paths(path)
                .map(|folder| folder.join(program))
                .find(|file| file.is_file() && rustix::fs::access(file, Access::EXEC_OK).is_ok())
                .ok_or_else(|| rustix::io::Errno::NOENT.into()),
            _ => Ok(program.to_owned()),
        }
    }

    fn changed_environment(&self) -> io::Result<Option<Vec<CString>>> {
        if self.inherits_environment && self.environment.is_empty() {
            return Ok(None);
        }
        let inherited = std::env::vars_os().filter(|_| self.inherits_environment);
        let variables: BTreeMap<_, _> = inherited.chain(self.environment.clone()).collect();
        let entry = |(name, value)| c_string([name, value].join(OsStr::new("=")));
        variables.into_iter().map(entry).collect::<io::Result<_>>().map(Some)
    }
}

fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(text.as_ref().as_bytes())?)
}
