//! Awaiting a child's status, or all that it writes.

use std::cell::RefCell;
use std::os::fd::OwnedFd;
use std::rc::Rc;

use rustix::io::Errno;

use super::command::{Command, Stdio};
use super::owner::Process;
use super::promise::{Promise, Resolver};
use super::watches::{Interest, Watch};
use crate::{ChildStatus, Result};

/// How a child ended, and what it wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChildOutput {
    /// How it ended.
    pub status: ChildStatus,
    /// All of its stdout.
    pub stdout: Vec<u8>,
    /// All of its stderr.
    pub stderr: Vec<u8>,
}

impl Process {
    /// Starts a child now, and waits for its end.
    ///
    /// # Errors
    /// As for [`Process::spawn`].
    pub fn status(self, command: &Command) -> impl Future<Output = Result<ChildStatus>> + use<> {
        let started = self.collect(command);
        async move { Ok(started?.1.await?.status) }
    }

    /// Starts a child now, and waits for its end and for all of its output. Unless the command says
    /// otherwise, stdout and stderr are collected and stdin is empty.
    ///
    /// # Errors
    /// As for [`Process::spawn`].
    pub fn output(self, command: &Command) -> impl Future<Output = Result<ChildOutput>> + use<> {
        let started = self.start_collecting(command);
        async move { started?.1.await }
    }

    /// Also gives the child's serial number.
    pub(crate) fn start_collecting(
        self,
        command: &Command,
    ) -> Result<(u64, impl Future<Output = Result<ChildOutput>> + use<>)> {
        self.collect(&command.with_default_stdio([Stdio::Null, Stdio::Pipe, Stdio::Pipe]))
    }

    fn collect(self, command: &Command) -> Result<(u64, impl Future<Output = Result<ChildOutput>> + use<>)> {
        let (ended, resolver) = self.promise();
        let mut child = self.spawn(command, |status| resolver.resolve(status))?;
        child.stdin = None;
        let (stdout, stderr) =
            (self.read_to_end(child.stdout.take())?, self.read_to_end(child.stderr.take())?);
        Ok((child.serial(), async move {
            let _killed_if_dropped = child;
            Ok(ChildOutput {
                status: ended.await?,
                stdout: stdout.await?.take(),
                stderr: stderr.await?.take(),
            })
        }))
    }

    fn read_to_end(self, pipe: Option<OwnedFd>) -> Result<Promise<Rc<RefCell<Vec<u8>>>>> {
        const PIPE_CAPACITY: usize = 64 << 10;
        let bytes = Rc::<RefCell<Vec<u8>>>::default();
        let Some(pipe) = pipe.map(Rc::new) else { return Ok(self.resolved(bytes)) };
        let (all, resolver) = self.promise();
        let ending = Rc::new(RefCell::new(None::<(Watch, Resolver<_>)>));
        let end = Rc::clone(&ending);
        let watch = self.watch(Rc::clone(&pipe), Interest::READABLE, move |_| {
            bytes.borrow_mut().reserve(PIPE_CAPACITY);
            let read = rustix::io::read(&pipe, rustix::buffer::spare_capacity(&mut bytes.borrow_mut()));
            let is_over = !matches!(read, Ok(1..) | Err(Errno::INTR));
            if let Some((watch, resolver)) = end.borrow_mut().take_if(|_| is_over) {
                watch.cancel();
                resolver.resolve(Rc::clone(&bytes));
            }
        })?;
        ending.replace(Some((watch, resolver)));
        Ok(all)
    }
}
