//! Reaping one child by its pidfd or id. Waiting for any child would take libuv's statuses.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, WaitId, WaitIdOptions, pidfd_open, waitid};

use crate::Signal;

/// How a child ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChildStatus {
    /// It exited with this code.
    Exited(i32),
    /// This signal killed it. Unlike in Node, a real-time signal is reported too.
    Signaled(Signal),
    /// Someone else reaped it, and the kernel (before Linux 6.15) keeps no copy of the status.
    Lost,
}

impl ChildStatus {
    fn of(code: Option<i32>, signal: Option<i32>) -> Self {
        match (code, signal.map(Signal::from_number)) {
            (Some(code), _) => Self::Exited(code),
            (None, Some(Ok(signal))) => Self::Signaled(signal),
            (None, _) => Self::Lost,
        }
    }
}

/// Whether `first` got its id before `second` did, unless the ids have gone all the way round since.
pub(crate) fn started_before(first: i32, second: i32) -> bool {
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let newest = load.split_whitespace().last().and_then(|id| id.parse().ok());
    is_older(first, second, newest.unwrap_or(i32::MAX))
}

/// Ids rise and wrap, so those above the newest are from the round before.
fn is_older(first: i32, second: i32, newest: i32) -> bool {
    (first <= newest, first) < (second <= newest, second)
}

/// A child that we have not reaped.
pub(crate) struct Unreaped {
    pub pid: Pid,
    pidfd: Option<OwnedFd>,
}

impl Unreaped {
    /// Goes without a pidfd if the kernel has none, refuses one or is out of descriptors.
    pub fn new(pid: Pid) -> Self {
        let pidfd = pidfd_open(pid, PidfdFlags::empty()).map_err(io::Error::from);
        let pidfd = pidfd.and_then(super::poller::above_stdio).ok();
        Self { pid, pidfd }
    }

    pub fn pidfd(&self) -> Option<BorrowedFd<'_>> {
        self.pidfd.as_ref().map(AsFd::as_fd)
    }

    /// `None` while the child runs or is stopped.
    pub fn try_reap(&self) -> Option<ChildStatus> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG;
        let by_id = || waitid(WaitId::Pid(self.pid), options);
        let waited = match self.pidfd().map(|fd| waitid(WaitId::PidFd(fd), options)) {
            // Linux 5.3 has pidfds but cannot wait on them.
            None | Some(Err(Errno::INVAL)) => by_id(),
            Some(waited) => waited,
        };
        match waited {
            Ok(status) => {
                status.map(|ended| ChildStatus::of(ended.exit_status(), ended.terminating_signal()))
            }
            Err(_) => Some(self.recover_status().unwrap_or(ChildStatus::Lost)),
        }
    }

    /// Asks the pidfd for the status of a child that someone else reaped.
    fn recover_status(&self) -> Option<ChildStatus> {
        use std::os::unix::process::ExitStatusExt;

        let fd = self.pidfd()?.as_raw_fd();
        // SAFETY: a pidfd_info is plain integers.
        let mut info: libc::pidfd_info = unsafe { std::mem::zeroed() };
        let wanted = u64::from(libc::PIDFD_INFO_EXIT);
        info.mask = wanted;
        // SAFETY: the request encodes the size of `info`, and the kernel writes no more than that.
        let answered = unsafe { libc::ioctl(fd, libc::PIDFD_GET_INFO, &raw mut info) } == 0;
        let status = std::process::ExitStatus::from_raw(info.exit_code);
        (answered && info.mask & wanted != 0).then(|| ChildStatus::of(status.code(), status.signal()))
    }

    /// Signals the group that it leads. No other process can get that id until it is reaped.
    pub fn kill_group(&self, signal: Signal) -> io::Result<()> {
        // SAFETY: kill takes no pointers. A child's id is above 1, so this names only its group.
        let sent = unsafe { libc::kill(-self.pid.as_raw_pid(), signal.number()) };
        if sent == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    /// Through the pidfd if there is one, as the id may be reused once someone else has reaped it.
    pub fn kill(&self, signal: Signal) -> io::Result<()> {
        let Some(fd) = self.pidfd() else {
            return super::send::kill(self.pid.as_raw_pid(), signal.number());
        };
        // SAFETY: the number is a valid signal. The C library's own signals matter only to the
        // process that gets them, which is not this one.
        let signal = unsafe { rustix::process::Signal::from_raw_unchecked(signal.number()) };
        Ok(rustix::process::pidfd_send_signal(fd, signal)?)
    }
}

#[cfg(test)]
mod tests {
    use super::is_older;

    #[test]
    fn spawn_order_holds_across_a_wrap_of_the_ids() {
        let in_order = [32_760, 32_767, 300, 305];
        for (index, first) in in_order.into_iter().enumerate() {
            assert_eq!(
                in_order.map(|second| is_older(first, second, 310)),
                [0, 1, 2, 3].map(|other| index < other)
            );
        }
    }
}
