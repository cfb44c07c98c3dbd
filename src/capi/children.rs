//! Children.

use std::ffi::{OsStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;

use super::callback::catching;
use super::handles::{self, Found, Object, procstate_handle};
use super::status::{Failure, entry, offer, procstate_status};
use super::text::bytes;
use crate::{ChildStatus, Command, Error, Signal, Stdio, Thrown};

/// A program to start. Every field but `program` may be left zero.
#[repr(C)]
pub struct procstate_command {
    /// A name without a slash is looked up in the child's PATH. No shell is involved.
    pub program: *const c_char,
    /// The arguments after the program's name, up to a null pointer.
    pub arguments: *const *const c_char,
    /// "NAME=value" strings up to a null pointer, in place of this process's variables.
    pub environment: *const *const c_char,
    /// Where it starts, in place of this process's folder.
    pub directory: *const c_char,
    /// Three descriptors in place of this process's 0, 1 and 2, where -1 is /dev/null. They stay yours.
    pub stdio: *const i32,
    /// Whether it leads a new session.
    pub new_session: bool,
}

/// Told how a child ended: with `code` and a `signal` of 0, or by `signal` with a `code` of -1. If
/// something else reaped the child, `code` is -1 and `signal` is 0.
pub type procstate_child_ended = Option<unsafe extern "C" fn(data: *mut c_void, code: i32, signal: i32)>;

/// # Safety
/// `list` is null, or C strings up to a null pointer.
unsafe fn strings<'a>(list: *const *const c_char) -> impl Iterator<Item = &'a OsStr> {
    // SAFETY: as the caller promises; reading stops at the null pointer.
    (0..).map_while(move |index| unsafe { bytes(*list.as_ref().map(|_| &*list.add(index))?, "").ok() })
}

fn stdio(descriptor: i32) -> Result<Stdio, Failure> {
    if descriptor == -1 {
        return Ok(Stdio::Null);
    }
    // SAFETY: the number is only duplicated, which fails if it is not open.
    let borrowed = unsafe { std::os::fd::BorrowedFd::borrow_raw(descriptor) };
    let copy = borrowed.try_clone_to_owned();
    Ok(Stdio::Fd(copy.map_err(|error| Error::os(format!("pass descriptor {descriptor} on"), error))?))
}

impl procstate_command {
    /// # Safety
    /// The fields are as the header describes them.
    unsafe fn read(&self) -> Result<Command, Failure> {
        // SAFETY: as the caller promises.
        let (program, arguments, variables, directory, descriptors) = unsafe {
            (
                bytes(self.program, "program")?,
                strings(self.arguments),
                strings(self.environment),
                bytes(self.directory, "").ok(),
                self.stdio.cast::<[i32; 3]>().as_ref(),
            )
        };
        let mut command = Command::new(program);
        command.args(arguments);
        if !self.environment.is_null() {
            command.env_clear();
        }
        for variable in variables {
            let mut parts = variable.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
            let (Some(name), Some(value)) = (parts.next(), parts.next()) else {
                return Err(Failure::invalid(format!("the variable {variable:?} has no `=`")));
            };
            command.env(name, value);
        }
        if let Some(directory) = directory {
            command.current_dir(directory);
        }
        if let Some(&[input, output, errors]) = descriptors {
            command.stdin(stdio(input)?).stdout(stdio(output)?).stderr(stdio(errors)?);
        }
        if self.new_session {
            command.new_session();
        }
        Ok(command)
    }
}

/// # Safety
/// `ended` may be called with `data`.
pub(crate) unsafe fn report(
    ended: procstate_child_ended,
    data: *mut c_void,
    status: ChildStatus,
) -> Result<(), Thrown> {
    let (code, signal) = match status {
        ChildStatus::Exited(code) => (code, 0),
        ChildStatus::Signaled(signal) => (-1, signal.number()),
        _ => (-1, 0),
    };
    // SAFETY: as the caller promises.
    ended.map_or(Ok(()), |ended| catching(|| unsafe { ended(data, code, signal) }))
}

/// Starts a child with default signal dispositions and an empty mask. It keeps this process alive,
/// and the loop reaps it. `ended`, `child` and `pid` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_spawn(
    command: Option<&procstate_command>,
    ended: procstate_child_ended,
    data: *mut c_void,
    child: Option<&mut MaybeUninit<procstate_handle>>,
    pid: Option<&mut MaybeUninit<u32>>,
) -> procstate_status {
    entry(|process| {
        // SAFETY: the fields are as the header describes them.
        let command = unsafe { command.ok_or_else(|| Failure::null("command"))?.read() }?;
        let handle = handles::create(|handle| {
            let started = process.spawn(&command, move |status| {
                handles::remove(handle);
                // SAFETY: the caller gave this function for this pointer.
                unsafe { report(ended, data, status) }
            })?;
            offer(pid, started.id());
            Ok(Object::Child(Rc::new(started), true))
        })?;
        offer(child, handle);
        Ok(())
    })
}

/// Sends a signal to a child. Once the child is reaped its handle is stale, so no other process
/// that has come to have its id can be hit.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_kill(child: procstate_handle, signal: i32) -> procstate_status {
    entry(|_| {
        let Found::Child(found, _) = handles::find(child)? else {
            return Err(Failure::invalid("only a child can be sent a signal".to_owned()));
        };
        found.kill(Signal::from_number(signal)?)?.then_some(()).ok_or_else(|| Failure::stale(child))
    })
}
