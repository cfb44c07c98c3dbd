//! Children that another thread starts and awaits.

use std::os::fd::OwnedFd;
use std::sync::{Arc, OnceLock};

use super::handle::{Remote, post};
use super::reply::{self, Reply};
use crate::process::children::{self, Target};
use crate::{ChildOutput, ChildStatus, Command, Signal};

/// A [`Child`](crate::Child) for any thread. It is reaped even if this is dropped.
#[derive(Debug)]
#[non_exhaustive]
pub struct RemoteChild {
    /// Our end of its stdin, with [`Stdio::Pipe`](crate::Stdio::Pipe).
    pub stdin: Option<OwnedFd>,
    /// Our end of its stdout.
    pub stdout: Option<OwnedFd>,
    /// Our end of its stderr.
    pub stderr: Option<OwnedFd>,
    remote: Remote,
    pid: u32,
    serial: u64,
    status: Reply<ChildStatus>,
}

/// Kills the child that has this serial number by then.
struct KillOnDrop(Arc<OnceLock<u64>>);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let serial = Arc::clone(&self.0);
        post(move |_| _ = serial.get().map(|&serial| children::kill(serial, Target::Child, Signal::KILL)));
    }
}

/// The command with its `kill_on_drop` moved to the guard that comes with it.
fn guarded(command: &Command) -> (Command, Arc<OnceLock<u64>>, Option<KillOnDrop>) {
    let (mut copy, serial) = (command.clone(), Arc::default());
    copy.kill_on_drop(false);
    (copy, Arc::clone(&serial), command.kills_on_drop().then(|| KillOnDrop(serial)))
}

impl Remote {
    /// [`Process::spawn`](crate::Process::spawn).
    pub fn spawn(&self, command: &Command) -> Reply<RemoteChild> {
        let ((command, known, guard), remote) = (guarded(command), self.clone());
        self.run(move |process| {
            let (sender, status) = reply::channel();
            let child = process.spawn(&command, move |status| sender.send(Ok(status)))?;
            let (pid, serial, status) =
                (child.id(), *known.get_or_init(|| child.serial()), status.next().guarding(guard));
            Ok(RemoteChild {
                stdin: child.stdin,
                stdout: child.stdout,
                stderr: child.stderr,
                remote,
                pid,
                serial,
                status,
            })
        })
    }

    /// [`Process::output`](crate::Process::output).
    pub fn output(&self, command: &Command) -> Reply<ChildOutput> {
        let (command, known, guard) = guarded(command);
        let collect = move |process: crate::Process| async move {
            let (serial, output) = process.start_collecting(&command)?;
            known.get_or_init(|| serial);
            output.await
        };
        self.run_async(collect).guarding(guard)
    }
}

impl RemoteChild {
    /// The process id.
    #[must_use]
    pub fn id(&self) -> u32 {
        self.pid
    }

    /// [`Child::kill`](crate::Child::kill).
    pub fn kill(&self, signal: Signal) -> Reply<bool> {
        let serial = self.serial;
        self.remote.run(move |_| children::kill(serial, Target::Child, signal))
    }

    /// [`Child::kill_group`](crate::Child::kill_group).
    pub fn kill_group(&self, signal: Signal) -> Reply<bool> {
        let serial = self.serial;
        self.remote.run(move |_| children::kill(serial, Target::Group, signal))
    }

    /// Closes the pipes that are still in this handle, and gives how the child ends.
    pub fn status(self) -> Reply<ChildStatus> {
        self.status
    }
}
