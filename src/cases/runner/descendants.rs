//! Finds the processes that a program left behind.

use procfs::process::Process;

/// The names of all that still runs below `ancestor`, sorted.
pub fn names(ancestor: u32) -> Vec<String> {
    let mut names = Vec::new();
    let mut pending = children(ancestor);
    while let Some(pid) = pending.pop() {
        let stat = Process::new(pid.cast_signed()).and_then(|process| process.stat());
        names.extend(stat.ok().filter(|stat| stat.state != 'Z').map(|stat| stat.comm));
        pending.extend(children(pid));
    }
    names.sort();
    names
}

/// A process that ends meanwhile has none.
pub fn children(pid: u32) -> Vec<u32> {
    let threads = Process::new(pid.cast_signed()).and_then(|process| process.tasks());
    threads.into_iter().flatten().flatten().flat_map(|thread| thread.children().unwrap_or_default()).collect()
}
