//! What `/proc` says about one process.

use anyhow::{Result, anyhow};
use procfs::process::{MMapPath, MemoryMaps, Process, Status};
use procfs::{ProcError, ProcResult};
use procstate::Signal;
use serde::{Serialize, Serializer};

use crate::observe::kernel::parse;

/// A kernel signal mask, shown as names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SignalSet(u64);

impl SignalSet {
    pub fn complement(self) -> Self {
        Self(!self.0)
    }

    pub fn names(self) -> Vec<String> {
        let numbers = (1..=64).filter(|number| self.0 >> (number - 1) & 1 == 1);
        numbers
            .filter_map(|number| Signal::from_number(number).ok())
            .map(|signal| signal.to_string())
            .collect()
    }
}

impl Serialize for SignalSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.names().serialize(serializer)
    }
}

#[derive(Serialize)]
pub struct Snapshot {
    format: &'static str,
    version: u32,
    pub pid: i32,
    pub name: String,
    pub state: String,
    pub caught: SignalSet,
    pub ignored: SignalSet,
    /// Sent to the process, and not yet taken by any thread.
    pub pending: SignalSet,
    pub threads: Vec<Thread>,
    pub children: Vec<Child>,
    pub libnode: Libnode,
}

#[derive(Serialize)]
pub struct Thread {
    pub tid: i32,
    pub name: String,
    pub blocked: SignalSet,
    pub pending: SignalSet,
}

#[derive(Serialize)]
pub struct Child {
    pub pid: i32,
    pub name: String,
    pub state: String,
    pub zombie: bool,
}

#[derive(Serialize)]
pub struct Libnode {
    /// `None` when we may not read the process's memory map.
    pub mapped: Option<bool>,
    pub path: Option<String>,
}

/// `sleeping` from `S (sleeping)`.
fn state_word(status: &Status) -> String {
    status.state.split(['(', ')']).nth(1).unwrap_or(&status.state).to_owned()
}

impl Snapshot {
    /// A thread's id stands for its process.
    pub fn take(pid: i32) -> Result<Self> {
        Self::read(pid).map_err(|error| match error {
            ProcError::NotFound(_) => anyhow!("there is no process {pid}"),
            ProcError::PermissionDenied(_) => {
                anyhow!("no permission to read process {pid}; run this as its user or as root")
            }
            other => anyhow!("cannot read process {pid}: {other}"),
        })
    }

    fn read(id: i32) -> ProcResult<Self> {
        let pid = parse::<Status>(&Process::new(id)?, "status")?.tgid;
        let process = Process::new(pid)?;
        let status: Status = parse(&process, "status")?;
        Ok(Self {
            format: "procstate-inspect",
            version: 1,
            pid,
            state: state_word(&status),
            name: status.name,
            caught: SignalSet(status.sigcgt),
            ignored: SignalSet(status.sigign),
            pending: SignalSet(status.shdpnd),
            threads: threads(&process)?,
            children: children(pid)?,
            libnode: libnode(&process)?,
        })
    }
}

// Here and in `children`, one that ends while we read is left out.
fn threads(process: &Process) -> ProcResult<Vec<Thread>> {
    let threads = process.tasks()?.flatten().filter_map(|task| {
        let Status { name, sigblk, sigpnd, .. } =
            parse(process, &format!("task/{}/status", task.tid)).ok()?;
        Some(Thread { tid: task.tid, name, blocked: SignalSet(sigblk), pending: SignalSet(sigpnd) })
    });
    Ok(threads.collect())
}

fn children(parent: i32) -> ProcResult<Vec<Child>> {
    let statuses =
        procfs::process::all_processes()?.flatten().filter_map(|other| parse(&other, "status").ok());
    let children = statuses.filter(|status: &Status| status.ppid == parent).map(|status| Child {
        pid: status.pid,
        state: state_word(&status),
        zombie: status.state.starts_with('Z'),
        name: status.name,
    });
    Ok(children.collect())
}

fn libnode(process: &Process) -> ProcResult<Libnode> {
    let maps: MemoryMaps = match parse(process, "maps") {
        Err(ProcError::PermissionDenied(_)) => return Ok(Libnode { mapped: None, path: None }),
        maps => maps?,
    };
    let path = maps.into_iter().find_map(|map| match map.pathname {
        MMapPath::Path(path) if path.file_name()?.as_encoded_bytes().starts_with(b"libnode.so") => {
            Some(path.display().to_string())
        }
        _ => None,
    });
    Ok(Libnode { mapped: Some(path.is_some()), path })
}
