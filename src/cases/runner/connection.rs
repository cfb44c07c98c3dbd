//! Our ends of all that leads to a running program: its streams, its terminal and its supervisor.

use std::io::{self, PipeReader};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, ioctl_fionbio};

use super::descendants;
use super::invocation::Invocation;
use super::outcome::{End, STDOUT_LIMIT, TerminalState};
use super::pty::Pty;
use super::script::{Recipient, Script};
use super::stream::Stream;
use super::supervisor::{self, Report};

/// Of a run with no script, whose stderr is only ever shown.
const STDERR_LIMIT: usize = 256 << 10;
const REPORTS_LIMIT: usize = 64 << 10;

/// Dropping it kills all that is left of the run.
pub struct Connection {
    pub started: Instant,
    /// On a terminal, all of the output.
    pub stdout: Stream,
    pub stderr: Stream,
    /// While this is set and the program runs, stdout is not read.
    pub stalled: bool,
    /// `None` once closed.
    pub stdin: Option<OwnedFd>,
    pub terminal: Option<Pty>,
    pub end: Option<End>,
    program: Option<Pid>,
    supervisor: Option<Child>,
    reports: Stream,
    /// The program's end of a piped stdin, until the supervisor has opened it for itself.
    their_stdin: Option<PipeReader>,
}

impl Connection {
    /// Sets the streams of `supervisor`, and gives it the arguments that come before the program.
    pub fn open(supervisor: &mut Command, invocation: &Invocation) -> Result<Self> {
        let (reports, their_reports) = UnixStream::pair()?;
        supervisor.stdin(OwnedFd::from(their_reports));
        supervisor.args(invocation.pid1.then_some(supervisor::AS_PID1));
        let mut this = Self {
            started: Instant::now(),
            stdout: Stream::default(),
            stderr: Stream::default(),
            stalled: false,
            stdin: None,
            terminal: None,
            end: None,
            program: None,
            supervisor: None,
            reports: Stream::new(reports, REPORTS_LIMIT),
            their_stdin: None,
        };
        match &invocation.script {
            Some(Script { terminal: true, .. }) => {
                this.open_terminal(supervisor).context("cannot open a pseudo-terminal")?;
            }
            Some(_) => {
                this.open_output_pipes(supervisor, STDOUT_LIMIT)?;
                let (theirs, ours) = io::pipe()?;
                supervisor.arg(format!("/proc/{}/fd/{}", std::process::id(), theirs.as_raw_fd()));
                (this.stdin, this.their_stdin) = (Some(ours.into()), Some(theirs));
            }
            None => {
                this.open_output_pipes(supervisor, STDERR_LIMIT)?;
                supervisor.arg("/dev/null");
            }
        }
        if let Some(stdin) = &this.stdin {
            ioctl_fionbio(stdin, true)?;
        }
        Ok(this)
    }

    fn open_terminal(&mut self, supervisor: &mut Command) -> io::Result<()> {
        let (terminal, theirs) = Pty::open()?;
        supervisor.arg(supervisor::ON_TERMINAL).stdout(theirs.try_clone()?).stderr(theirs);
        self.stdout = Stream::of_terminal(terminal.handle()?, STDOUT_LIMIT);
        self.stdin = Some(terminal.handle()?);
        self.terminal = Some(terminal);
        Ok(())
    }

    fn open_output_pipes(&mut self, supervisor: &mut Command, stderr_limit: usize) -> io::Result<()> {
        let (stdout, their_stdout) = io::pipe()?;
        let (stderr, their_stderr) = io::pipe()?;
        // In a group of its own, the supervisor outlives a Ctrl-C at our terminal and can tidy up.
        supervisor.stdout(their_stdout).stderr(their_stderr).process_group(0);
        (self.stdout, self.stderr) = (Stream::new(stdout, STDOUT_LIMIT), Stream::new(stderr, stderr_limit));
        Ok(())
    }

    /// Takes `supervisor`, as that holds the write ends whose closing we wait for.
    pub fn start(
        &mut self,
        mut supervisor: Command,
        invocation: &Invocation,
        port: Option<u16>,
    ) -> Result<()> {
        invocation.append_to(&mut supervisor, port);
        self.started = Instant::now();
        self.supervisor = Some(supervisor.spawn().context("cannot start a process")?);
        Ok(())
    }

    /// The pid below which all of the run's processes are.
    pub fn supervisor(&self) -> u32 {
        self.supervisor.as_ref().map_or(0, Child::id)
    }

    /// True even before the supervisor has told us.
    pub fn has_ended(&self) -> bool {
        self.end.is_some() || self.program.is_some_and(|program| descendants::has_ended(program.as_raw()))
    }

    pub fn has_started(&self) -> bool {
        self.program.is_some()
    }

    pub fn has_open_output(&self) -> bool {
        self.stdout.is_open() || self.stderr.is_open()
    }

    /// The supervisor ends with the last of the program's descendants.
    pub fn has_processes(&self) -> bool {
        self.reports.is_open()
    }

    fn reads_stdout(&self) -> bool {
        !self.stalled || self.end.is_some()
    }

    /// The descriptors from which there is more to read.
    pub fn awaited(&self) -> impl Iterator<Item = PollFd<'_>> {
        let streams =
            [&self.reports, &self.stderr].into_iter().chain(self.reads_stdout().then_some(&self.stdout));
        streams.filter_map(Stream::fd).map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN))
    }

    /// Waits for output, a report, one of `others`, or room in stdin if `typing`, and reads what has come.
    pub fn poll(&mut self, others: Vec<PollFd<'_>>, typing: bool, timeout: Duration) -> Result<()> {
        let mut polled: Vec<_> = self.awaited().chain(others).collect();
        polled.extend(self.stdin.as_ref().filter(|_| typing).map(|fd| PollFd::new(fd, PollFlags::OUT)));
        match poll(&mut polled, Some(&timeout.try_into()?)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let ready: Vec<_> = polled.iter().map(|polled| !polled.revents().is_empty()).collect();
        let stdout = self.reads_stdout().then_some(&mut self.stdout);
        let streams = [&mut self.reports, &mut self.stderr].into_iter().chain(stdout);
        for (stream, _) in streams.filter(|stream| stream.is_open()).zip(ready).filter(|&(_, ready)| ready) {
            stream.read()?;
        }
        self.take_reports()
    }

    fn take_reports(&mut self) -> Result<()> {
        while let Some(length) = self.reports.bytes.iter().position(|&byte| byte == b'\n') {
            let line: Vec<_> = self.reports.bytes.drain(..=length).collect();
            match serde_json::from_slice(&line)? {
                Report::Started(pid) => (self.program, self.their_stdin) = (Some(Pid::from_raw(pid)), None),
                Report::Ended(end) => self.end = Some(end),
                Report::Failed(reason) => bail!(reason),
                Report::NoNamespace(error) => bail!(error),
            }
        }
        let is_lost = self.end.is_none() && !self.reports.is_open();
        ensure!(!is_lost, "the program's parent process was killed, so its status is lost");
        Ok(())
    }

    /// A recipient that has ended gets nothing, and that is no error.
    pub fn signal(&self, signal: Signal, recipient: Recipient) {
        let Some(program) = self.program else { return };
        let _ = match recipient {
            Recipient::Program if self.end.is_none() => kill(program, signal),
            Recipient::Group if self.has_processes() => killpg(program, signal),
            _ => Ok(()),
        };
    }

    /// Writes as much as stdin has room for, and says how much. `None` if nobody will read it.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<Option<usize>> {
        match self.stdin.as_ref().map(|stdin| rustix::io::write(stdin, bytes)) {
            Some(Ok(count)) => Ok(Some(count)),
            Some(Err(Errno::AGAIN | Errno::INTR)) if self.end.is_none() => Ok(Some(0)),
            Some(Err(Errno::AGAIN | Errno::INTR | Errno::PIPE | Errno::IO)) | None => Ok(None),
            Some(Err(error)) => Err(error.into()),
        }
    }

    /// Closing a terminal is a hang-up, of which a shell tells its jobs.
    pub fn close_stdout(&mut self) {
        self.stdout.close();
        if self.terminal.take().is_some() {
            self.stdin = None;
            self.signal(Signal::SIGHUP, Recipient::Group);
            self.signal(Signal::SIGCONT, Recipient::Group);
        }
    }

    /// `None` on pipes, and after a hang-up.
    pub fn terminal_state(&self) -> io::Result<Option<TerminalState>> {
        self.terminal.as_ref().map(Pty::state).transpose()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // This tells the supervisor to kill all that is left, and end.
        self.reports.close();
        let _ = self.supervisor.as_mut().map(Child::wait);
    }
}
