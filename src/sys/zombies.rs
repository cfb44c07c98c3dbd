//! Finding children that have ended, whoever started them, without taking their statuses.

use std::ffi::OsStr;
use std::path::Path;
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

/// Does nothing if it is still running.
pub(crate) fn reap(pid: i32) {
    _ = waitpid(Pid::from_raw(pid), WaitOptions::NOHANG);
}

/// If another thread started `pid`, the children of the main thread, to which the kernel hands orphans.
pub(crate) fn hidden_behind(pid: i32) -> Option<Vec<i32>> {
    let main = std::process::id().to_string();
    let threads = fs::read_dir("/proc/self/task").ok()?.flatten().map(|thread| thread.file_name());
    let mut others = threads.filter(|thread| *thread != *main);
    others.any(|thread| children_of(&thread).contains(&pid)).then(|| children_of(main.as_ref()))
}

fn children_of(thread: &OsStr) -> Vec<i32> {
    let list = fs::read_to_string(Path::new("/proc/self/task").join(thread).join("children"));
    list.unwrap_or_default().split_whitespace().flat_map(str::parse).collect()
}
