//! Finding children that have ended, whoever started them, without taking their statuses.

use std::{fs, io};

use rustix::process::{Pid, WaitOptions, getpid, set_child_subreaper, waitpid};

pub(crate) fn become_subreaper() -> io::Result<()> {
    Ok(set_child_subreaper(Some(getpid()))?)
}

pub(crate) fn first() -> Option<i32> {
    // SAFETY: zeroes are a valid siginfo, which waitid fills in for a child or leaves with no id.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_ALL, 0, &raw mut info, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT);
        Some(info.si_pid()).filter(|&pid| pid > 0)
    }
}

pub(crate) fn reap(pid: i32) {
    _ = waitpid(Pid::from_raw(pid), WaitOptions::NOHANG);
}

/// The kernel hands orphans to the main thread, so another thread's child is one that it started.
pub(crate) fn belongs_to_other_thread(pid: i32) -> bool {
    let (main, pid) = (std::process::id().to_string(), pid.to_string());
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let mut lists = threads
        .filter(|thread| thread.file_name() != *main)
        .flat_map(|thread| fs::read_to_string(thread.path().join("children")));
    lists.any(|children| children.split_whitespace().any(|child| child == pid))
}
