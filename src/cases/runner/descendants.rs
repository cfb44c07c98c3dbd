//! What `/proc` says of a program and its descendants.

use nix::errno::Errno;
use nix::sys::signal::kill;
use nix::unistd::Pid;
use procfs::process::{Process, Stat, StatFlags};

use crate::observe;

/// The names of all that still runs below `ancestor`, sorted.
pub fn names(ancestor: u32) -> Vec<String> {
    let name = |process: &Process| {
        let name = process.stat().ok()?.comm;
        // Node names its process after its first thread.
        let executable = || Some(process.exe().ok()?.file_name()?.to_string_lossy().into_owned());
        Some(name.ends_with("MainThread").then(executable).flatten().unwrap_or(name))
    };
    let mut names: Vec<_> = below(ancestor).iter().filter_map(name).collect();
    names.sort();
    names
}

/// Parents come before their children.
pub fn below(ancestor: u32) -> Vec<Process> {
    observe::descendants(ancestor)
        .into_iter()
        .filter_map(|pid| Process::new(pid.cast_signed()).ok())
        .collect()
}

/// Whether any thread below `ancestor` is running, or waits only for a processor, a disk or its tracer.
pub fn are_busy(ancestor: u32) -> bool {
    below(ancestor).iter().flat_map(threads).any(|thread| matches!(thread.state, 'R' | 'D' | 't'))
}

/// True from the moment that it begins to exit, which is before its parent hears of it.
pub fn has_ended(pid: i32) -> bool {
    let is_exiting = |thread: Stat| thread.flags & StatFlags::PF_EXITING.bits() != 0;
    match Process::new(pid) {
        Ok(process) => threads(&process).all(is_exiting),
        // A system may hide other users' processes, such as `sudo`.
        Err(_) => kill(Pid::from_raw(pid), None) == Err(Errno::ESRCH),
    }
}

fn threads(process: &Process) -> impl Iterator<Item = Stat> {
    process.tasks().into_iter().flatten().flatten().filter_map(|thread| thread.stat().ok())
}
