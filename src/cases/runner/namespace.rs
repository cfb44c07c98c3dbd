//! Starts a program as PID 1 of a namespace of its own, as a container does.

#![allow(unsafe_code, reason = "runs system calls between fork and exec")]

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::{fs, io, thread};

use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use rustix::process::{getegid, geteuid};

#[derive(Debug, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[error("`pid1` needs a PID namespace, which this system does not allow: {0}")]
pub struct NoNamespace(String);

/// The caller must be its process's only thread.
pub fn spawn_as_pid1(command: &mut Command) -> Result<io::Result<Child>, NoNamespace> {
    let refusal = |call: &str, error: io::Error| NoNamespace(format!("{call} failed with \"{error}\""));
    gain_the_right().map_err(|error| refusal("making a user namespace", error))?;
    // SAFETY: `mount_own_proc` makes only system calls, and neither allocates nor panics.
    unsafe { command.pre_exec(mount_own_proc) };
    // A thread whose children go into a new namespace can start no thread, so this one does nothing else.
    let spawn = || {
        unshare(CloneFlags::CLONE_NEWPID).map_err(|error| refusal("unshare", error.into()))?;
        Ok(command.spawn())
    };
    thread::scope(|scope| scope.spawn(spawn).join().expect("starting a process does not panic"))
}

/// Root may make namespaces. Anyone else needs a user namespace, in which they keep their ids.
fn gain_the_right() -> io::Result<()> {
    if unshare(CloneFlags::CLONE_NEWNS) != Err(Errno::EPERM) {
        return Ok(());
    }
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    unshare(CloneFlags::CLONE_NEWUSER)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

/// A container that hides parts of `/proc` forbids a new one. The program then sees ours, and is PID 1 all the same.
fn mount_own_proc() -> io::Result<()> {
    const NOTHING: Option<&std::ffi::CStr> = None;
    let restricted = MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC;
    let _ = unshare(CloneFlags::CLONE_NEWNS)
        .and_then(|()| mount(NOTHING, c"/", NOTHING, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NOTHING))
        .and_then(|()| mount(Some(c"proc"), c"/proc", Some(c"proc"), restricted, NOTHING));
    Ok(())
}
