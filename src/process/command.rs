//! What a child is started with.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString};
use std::io;
use std::os::fd::{AsFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{Mode, OFlags};
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::Pid;

use crate::sys::poller::above_stdio;
use crate::sys::spawn::{Group, Launch, spawn};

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
#[derive(Clone, Debug)]
pub struct Command {
    /// The program comes first.
    arguments: Vec<OsString>,
    inherits_environment: bool,
    /// `None` takes a variable out.
    environment: BTreeMap<OsString, Option<OsString>>,
    directory: Option<PathBuf>,
    descriptors: BTreeMap<RawFd, Arc<Stdio>>,
    group: Group,
    uid: Option<u32>,
    gid: Option<u32>,
    kill_on_drop: bool,
}

impl Command {
    /// A name without a slash is looked up in the child's `PATH`, or without one in `/bin` and
    /// `/usr/bin`. A relative path or entry starts at the child's working directory. No shell is involved.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self {
            arguments: vec![program.as_ref().to_owned()],
            inherits_environment: true,
            environment: BTreeMap::new(),
            directory: None,
            descriptors: BTreeMap::new(),
            group: Group::Ours,
            uid: None,
            gid: None,
            kill_on_drop: false,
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
        self.envs([(name, value)])
    }

    /// Sets variables.
    pub fn envs(
        &mut self,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> &mut Self {
        let owned =
            variables.into_iter().map(|(name, value)| (name.as_ref().into(), Some(value.as_ref().into())));
        self.environment.extend(owned);
        self
    }

    /// Keeps a variable from the child.
    pub fn env_remove(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.environment.insert(name.as_ref().to_owned(), None);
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
        self.set_descriptor(0, stdio)
    }

    /// Sets descriptor 1.
    pub fn stdout(&mut self, stdio: Stdio) -> &mut Self {
        self.set_descriptor(1, stdio)
    }

    /// Sets descriptor 2.
    pub fn stderr(&mut self, stdio: Stdio) -> &mut Self {
        self.set_descriptor(2, stdio)
    }

    /// Gives the child `descriptor` under this number, such as 3 for a listening socket.
    pub fn fd(&mut self, number: RawFd, descriptor: impl Into<OwnedFd>) -> &mut Self {
        self.set_descriptor(number, Stdio::Fd(descriptor.into()))
    }

    fn set_descriptor(&mut self, number: RawFd, stdio: Stdio) -> &mut Self {
        self.descriptors.insert(number, Arc::new(stdio));
        self
    }

    /// Starts the child in a session and process group of its own, like Node's `detached`.
    pub fn new_session(&mut self) -> &mut Self {
        self.group = Group::NewSession;
        self
    }

    /// Starts the child in this process group, or with 0 in a new one that it leads.
    pub fn process_group(&mut self, id: i32) -> &mut Self {
        self.group = Group::Id(id);
        self
    }

    /// Starts the child in a new process group, which gets our terminal if we have one, as a shell
    /// starts a job. Ctrl-C then reaches that group alone.
    pub fn foreground(&mut self) -> &mut Self {
        self.group = Group::Foreground;
        self
    }

    /// Runs the child as this user, with no supplementary groups.
    pub fn uid(&mut self, id: u32) -> &mut Self {
        self.uid = Some(id);
        self
    }

    /// Runs the child in this group, with no supplementary groups.
    pub fn gid(&mut self, id: u32) -> &mut Self {
        self.gid = Some(id);
        self
    }

    /// Sends the child SIGKILL when its handle, or the future that awaits it, is dropped.
    pub fn kill_on_drop(&mut self, kills: bool) -> &mut Self {
        self.kill_on_drop = kills;
        self
    }

    pub(crate) fn kills_on_drop(&self) -> bool {
        self.kill_on_drop
    }

    pub(super) fn with_default_stdio(&self, defaults: [Stdio; 3]) -> Self {
        let descriptors = (0..).zip(defaults.map(Arc::new)).chain(self.descriptors.clone()).collect();
        Self { descriptors, ..self.clone() }
    }

    pub(super) fn program(&self) -> &Path {
        Path::new(&self.arguments[0])
    }

    /// Returns the child and our ends of its pipes.
    pub(super) fn launch(&self) -> io::Result<(Pid, [Option<OwnedFd>; 3])> {
        let mut ours = [None, None, None];
        let mut theirs = BTreeMap::new();
        // Above every number that the child gets, so that none is replaced before it is passed on.
        let lowest = self.descriptors.last_key_value().map_or(0, |(&fd, _)| fd).max(2).saturating_add(1);
        for (&fd, stdio) in &self.descriptors {
            let end = match &**stdio {
                Stdio::Inherit => continue,
                Stdio::Null => rustix::fs::open("/dev/null", OFlags::RDWR | OFlags::CLOEXEC, Mode::empty())?,
                Stdio::Fd(given) => given.try_clone()?,
                Stdio::Pipe => {
                    let (read, write) = pipe_with(PipeFlags::CLOEXEC)?;
                    let (child, parent) = if fd == 0 { (read, write) } else { (write, read) };
                    ours[fd as usize] = Some(above_stdio(parent)?);
                    child
                }
            };
            theirs.insert(fd, rustix::io::fcntl_dupfd_cloexec(end, lowest)?);
        }
        let inherited = [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()];
        let mut descriptors: BTreeMap<_, _> = (0..).zip(inherited).collect();
        descriptors.extend(theirs.iter().map(|(&fd, end)| (fd, end.as_fd())));
        let arguments: io::Result<Vec<_>> = self.arguments.iter().map(c_string).collect();
        let pid = spawn(&Launch {
            places: &self.places()?,
            arguments: &arguments?,
            environment: self.changed_environment()?.as_deref(),
            directory: self.directory.as_ref().map(c_string).transpose()?.as_deref(),
            descriptors: &Vec::from_iter(descriptors),
            group: self.group,
            uid: self.uid,
            gid: self.gid,
        })?;
        Ok((pid, ours))
    }

    /// Where the child looks for its program.
    fn places(&self) -> io::Result<Vec<CString>> {
        let program = self.program();
        if program.as_os_str().is_empty() || program.as_os_str().as_bytes().contains(&b'/') {
            return Ok(vec![c_string(program)?]);
        }
        let inherited = || std::env::var_os("PATH").filter(|_| self.inherits_environment);
        let path = self.environment.get(OsStr::new("PATH")).map_or_else(inherited, Option::clone);
        let path = path.unwrap_or_else(|| "/bin:/usr/bin".into());
        std::env::split_paths(&path)
            .map(|folder| c_string(Path::new(".").join(folder).join(program)))
            .collect()
    }

    fn changed_environment(&self) -> io::Result<Option<Vec<CString>>> {
        if self.inherits_environment && self.environment.is_empty() {
            return Ok(None);
        }
        let inherited = std::env::vars_os().filter(|_| self.inherits_environment);
        let variables: BTreeMap<_, _> =
            inherited.map(|(name, value)| (name, Some(value))).chain(self.environment.clone()).collect();
        let entry = |(name, value)| c_string([name, value].join(OsStr::new("=")));
        variables
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .map(entry)
            .collect::<io::Result<_>>()
            .map(Some)
    }
}

fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(text.as_ref().as_bytes())?)
}
