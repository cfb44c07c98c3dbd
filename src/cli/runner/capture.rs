//! Starts a supervisor and collects what its program prints and how it ends.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use procstate::internal::interrupt;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};

use super::outcome::STDOUT_LIMIT;
use super::supervisor::Report;
use super::{End, Outcome};

const STDERR_LIMIT: usize = 256 << 10;
const REPORT_LIMIT: usize = 64 << 10;

/// How long the program's descendants may keep its output open after it has ended.
const GRACE: Duration = Duration::from_secs(2);

pub fn capture(mut supervisor: Command, limit: Duration) -> anyhow::Result<Outcome> {
    let wake = interrupt::catch_interrupts()?;
    let (control, their_control) = UnixStream::pair()?;
    let (stdout, their_stdout) = io::pipe()?;
    let (stderr, their_stderr) = io::pipe()?;
    // In a group of its own, the supervisor outlives a Ctrl-C at the terminal and can tidy up.
    supervisor.stdin(OwnedFd::from(their_control)).stdout(their_stdout).stderr(their_stderr).process_group(0);
    let mut child = supervisor.spawn().context("cannot start a process")?;
    // It holds the write ends, whose closing we wait for.
    drop(supervisor);

    let mut streams = [
        Stream::new(control.as_fd(), REPORT_LIMIT),
        Stream::new(stdout.as_fd(), STDOUT_LIMIT),
        Stream::new(stderr.as_fd(), STDERR_LIMIT),
    ];
    let end = watch(&mut streams, wake, Instant::now() + limit);
    let [_, stdout, stderr] = streams.map(|stream| stream.bytes);
    drop(control);
    child.wait()?;
    Ok(Outcome { end: end?, stdout, stderr })
}

fn watch(streams: &mut [Stream<'_>; 3], wake: BorrowedFd<'_>, mut deadline: Instant) -> anyhow::Result<End> {
    let mut end = None;
    loop {
        let timeout = deadline.saturating_duration_since(Instant::now());
        read_ready(streams, wake, timeout)?;
        ensure!(!interrupt::interrupted(), "interrupted");
        let [control, stdout, stderr] = &*streams;
        if end.is_none() && (control.bytes.ends_with(b"\n") || !control.open) {
            let report: Report = serde_json::from_slice(&control.bytes)
                .map_err(|_| anyhow!("the program's parent process was killed, so its status is lost"))?;
            end = Some(report.map_err(anyhow::Error::msg)?);
            deadline = Instant::now() + GRACE;
            continue;
        }
        match end {
            _ if stdout.overflowed => return Ok(End::TooMuchOutput),
            Some(end) if !stdout.open && !stderr.open => return Ok(end),
            _ if timeout.is_zero() => return Ok(end.unwrap_or(End::TimedOut)),
            _ => {}
        }
    }
}

fn read_ready(streams: &mut [Stream<'_>], wake: BorrowedFd<'_>, timeout: Duration) -> anyhow::Result<()> {
    let open: Vec<_> = streams.iter_mut().filter(|stream| stream.open).collect();
    if open.is_empty() {
        return Ok(());
    }
    let fds = open.iter().map(|stream| stream.fd).chain([wake]);
    let mut polled: Vec<_> = fds.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
    match poll(&mut polled, Some(&timeout.try_into()?)) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    for (stream, _) in open.into_iter().zip(&polled).filter(|(_, polled)| !polled.revents().is_empty()) {
        stream.read()?;
    }
    Ok(())
}

/// A descriptor that is read to its end, of which only the first `limit` bytes are kept.
struct Stream<'fd> {
    fd: BorrowedFd<'fd>,
    bytes: Vec<u8>,
    limit: usize,
    open: bool,
    overflowed: bool,
}

impl<'fd> Stream<'fd> {
    fn new(fd: BorrowedFd<'fd>, limit: usize) -> Self {
        Self { fd, bytes: Vec::new(), limit, open: true, overflowed: false }
    }

    fn read(&mut self) -> io::Result<()> {
        let mut buffer = [0; 64 << 10];
        let count = retry_on_intr(|| rustix::io::read(self.fd, &mut buffer))?;
        let kept = count.min(self.limit - self.bytes.len());
        self.bytes.extend_from_slice(&buffer[..kept]);
        self.open = count > 0;
        self.overflowed |= kept < count;
        Ok(())
    }
}
