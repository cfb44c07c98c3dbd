//! What `/proc` says of a process that is running. One that ends meanwhile gives nothing.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use elf::ElfStream;
use elf::endian::AnyEndian;
use procfs::net::{TcpState, UnixState};
use procfs::process::{FDTarget, Process, Stat, Status};
use procfs::{FromBufRead, ProcResult};
use serde::Serialize;

use super::signals::Disposition;
use super::trace::wording::signal_name;

pub fn process(pid: u32) -> ProcResult<Process> {
    Process::new(pid.cast_signed())
}

/// Names and paths in these files can be any bytes, which the parser would refuse.
pub fn parse<T: FromBufRead>(process: &Process, file: &str) -> ProcResult<T> {
    let mut bytes = Vec::new();
    process.open_relative(file)?.read_to_end(&mut bytes)?;
    T::from_buf_read(String::from_utf8_lossy(&bytes).as_bytes())
}

pub fn status(pid: u32) -> Option<Status> {
    parse(&process(pid).ok()?, "status").ok()
}

/// Its pid in its own namespace, if that lies below ours.
pub fn inner_pid(status: &Status) -> Option<u32> {
    status.nspid.as_ref()?.get(1..)?.last().map(|pid| pid.cast_unsigned())
}

pub fn threads(pid: u32) -> Vec<Stat> {
    let tasks = process(pid).and_then(|process| process.tasks());
    tasks.into_iter().flatten().flatten().filter_map(|task| task.stat().ok()).collect()
}

pub fn processor_time(pid: u32) -> Duration {
    let ticks = process(pid).and_then(|process| process.stat()).map_or(0, |stat| stat.utime + stat.stime);
    Duration::from_millis(ticks * 1000 / procfs::ticks_per_second())
}

/// Zombies too.
pub fn children(pid: u32) -> Vec<u32> {
    let tasks = process(pid).and_then(|process| process.tasks());
    tasks.into_iter().flatten().flatten().flat_map(|task| task.children().unwrap_or_default()).collect()
}

/// A main thread may end before the others.
fn is_running(pid: u32) -> bool {
    let stat = process(pid).and_then(|process| process.stat());
    stat.is_ok_and(|stat| !matches!(stat.state, 'Z' | 'X') || stat.num_threads > 1)
}

/// All that still runs below `ancestor`, each after its parent.
pub fn descendants(ancestor: u32) -> Vec<u32> {
    let (mut found, mut next) = (children(ancestor), 0);
    while let Some(&pid) = found.get(next) {
        found.extend(children(pid));
        next += 1;
    }
    found.retain(|&pid| is_running(pid));
    found
}

/// `cmdline` or `environ`.
pub fn strings(pid: u32, file: &str) -> Vec<Vec<u8>> {
    let bytes = fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
    let strings = bytes.split_inclusive(|&byte| byte == 0);
    strings.map(|string| string.strip_suffix(&[0]).unwrap_or(string).to_vec()).collect()
}

pub fn command_line(pid: u32) -> Vec<String> {
    let mut words = strings(pid, "cmdline");
    // A new title is padded to the length of the old line.
    words.truncate(words.iter().rposition(|word| !word.is_empty()).map_or(0, |last| last + 1));
    words.iter().map(|word| String::from_utf8_lossy(word).into_owned()).collect()
}

/// Whether it runs Node's own executable, under any name.
pub fn is_node(pid: u32) -> bool {
    const START: &[u8] = b"\0_ZN4node5StartEiPPc\0";
    let has_start = || {
        let mut file =
            ElfStream::<AnyEndian, _>::open_stream(File::open(format!("/proc/{pid}/exe")).ok()?).ok()?;
        let names = *file.section_header_by_name(".dynstr").ok()??;
        let is_like_us = file.ehdr.class == elf::file::Class::ELF64;
        let (mut names, _) = file.section_data(&names).ok()?;
        while !names.starts_with(START) {
            names = &names[std::ffi::CStr::from_bytes_until_nul(names.get(1..)?).ok()?.count_bytes() + 1..];
        }
        Some(is_like_us)
    };
    has_start() == Some(true)
}

/// Each open descriptor, and what it leads to.
pub fn descriptors(pid: u32) -> impl Iterator<Item = procfs::process::FDInfo> {
    process(pid).and_then(|process| process.fd()).into_iter().flatten().flatten()
}

pub fn has_open(pid: u32, path: &Path) -> bool {
    descriptors(pid).any(|fd| matches!(fd.target, FDTarget::Path(open) if open == path))
}

fn sockets(pid: u32) -> HashSet<u64> {
    descriptors(pid)
        .filter_map(|fd| if let FDTarget::Socket(inode) = fd.target { Some(inode) } else { None })
        .collect()
}

/// The TCP addresses that it listens on.
pub fn listening(pid: u32) -> Vec<SocketAddr> {
    let sockets = sockets(pid);
    let Some(process) = process(pid).ok().filter(|_| !sockets.is_empty()) else { return Vec::new() };
    let all = [process.tcp(), process.tcp6()].into_iter().flatten().flatten();
    let own = all.filter(|entry| entry.state == TcpState::Listen && sockets.contains(&entry.inode));
    own.map(|entry| entry.local_address).collect()
}

fn listening_paths(pid: u32) -> Vec<String> {
    let sockets = sockets(pid);
    let all = process(pid).ok().filter(|_| !sockets.is_empty()).and_then(|process| process.unix().ok());
    let own = all
        .into_iter()
        .flatten()
        .filter(|entry| entry.state == UnixState::UNCONNECTED && sockets.contains(&entry.inode));
    own.filter_map(|entry| Some(entry.path?.display().to_string())).collect()
}

/// What a main thread is doing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Doing {
    Computing,
    Stopped,
    Sleeping,
    Reading {
        fd: i32,
        file: String,
    },
    Writing {
        fd: i32,
        file: String,
    },
    AwaitingChild,
    AwaitingConnection,
    /// In `epoll` with this descriptor, or in `poll` or `select`.
    AwaitingEvents {
        #[serde(skip)]
        epoll: Option<i32>,
    },
    AwaitingLock,
    AwaitingFileLock,
    AwaitingSignal,
    Waiting,
}

impl Doing {
    fn read(pid: u32) -> Option<Self> {
        let call = fs::read_to_string(format!("/proc/{pid}/syscall")).ok()?;
        let mut words = call.split(' ');
        let number: libc::c_long = words.next()?.parse().ok()?;
        let first = u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok()? as i32;
        let file = || {
            let target = fs::read_link(format!("/proc/{pid}/fd/{first}")).unwrap_or_default();
            let target = target.to_string_lossy();
            target.split_once(":[").map_or(target.to_string(), |(kind, _)| format!("a {kind}"))
        };
        Some(match number {
            libc::SYS_nanosleep | libc::SYS_clock_nanosleep | libc::SYS_restart_syscall => Self::Sleeping,
            libc::SYS_read | libc::SYS_readv | libc::SYS_recvfrom | libc::SYS_recvmsg | libc::SYS_splice => {
                Self::Reading { fd: first, file: file() }
            }
            libc::SYS_write | libc::SYS_writev | libc::SYS_sendto | libc::SYS_sendmsg => {
                Self::Writing { fd: first, file: file() }
            }
            libc::SYS_wait4 | libc::SYS_waitid => Self::AwaitingChild,
            libc::SYS_accept | libc::SYS_accept4 => Self::AwaitingConnection,
            libc::SYS_epoll_pwait => Self::AwaitingEvents { epoll: Some(first) },
            libc::SYS_ppoll | libc::SYS_pselect6 => Self::AwaitingEvents { epoll: None },
            libc::SYS_futex => Self::AwaitingLock,
            libc::SYS_flock | libc::SYS_fcntl => Self::AwaitingFileLock,
            libc::SYS_rt_sigsuspend | libc::SYS_rt_sigtimedwait => Self::AwaitingSignal,
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => Self::AwaitingEvents { epoll: Some(first) },
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll | libc::SYS_select => Self::AwaitingEvents { epoll: None },
            #[cfg(target_arch = "x86_64")]
            libc::SYS_pause => Self::AwaitingSignal,
            _ => Self::Waiting,
        })
    }

    /// What follows "it".
    pub fn words(&self) -> String {
        match self {
            Self::Computing => "is busy computing",
            Self::Stopped => "has been stopped by a signal",
            Self::Sleeping => "sleeps",
            Self::Reading { file, .. } => return format!("waits to read from {file}"),
            Self::Writing { file, .. } => return format!("waits to write to {file}"),
            Self::AwaitingChild => "waits for a child",
            Self::AwaitingConnection => "waits for a connection",
            Self::AwaitingEvents { .. } => "waits for input or a time-out",
            Self::AwaitingLock => "waits for a lock or another thread",
            Self::AwaitingFileLock => "waits for a file lock",
            Self::AwaitingSignal => "waits for a signal",
            Self::Waiting => "waits in a system call",
        }
        .to_owned()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Live {
    pub doing: Doing,
    pub listens: Vec<String>,
    pub caught: Vec<String>,
    pub ignored: Vec<String>,
    /// By all its threads.
    pub blocked: Vec<String>,
    pub pending: Vec<String>,
    #[serde(skip)]
    pub inner_pid: Option<u32>,
}

fn names(mask: u64) -> Vec<String> {
    // The C library keeps the next two for itself.
    (1..=64)
        .filter(|number| mask >> (number - 1) & 1 == 1 && !(32..=33).contains(number))
        .map(signal_name)
        .collect()
}

impl Live {
    /// `is_stopped` tells a stop by a signal from a tracer's, which look alike.
    pub fn read(pid: u32, is_stopped: bool) -> Option<Self> {
        let process = process(pid).ok().filter(|_| is_running(pid))?;
        let status: Status = parse(&process, "status").ok()?;
        let tasks = process.tasks().ok()?.flatten();
        let tasks =
            tasks.filter_map(|task| parse::<Status>(&process, &format!("task/{}/status", task.tid)).ok());
        let doing = match status.state.chars().next()? {
            'R' => Doing::Computing,
            'T' => Doing::Stopped,
            't' if is_stopped => Doing::Stopped,
            _ => Doing::read(pid).unwrap_or(Doing::Waiting),
        };
        Some(Self {
            doing,
            listens: listening(pid).iter().map(SocketAddr::to_string).chain(listening_paths(pid)).collect(),
            caught: names(status.sigcgt),
            ignored: names(status.sigign),
            blocked: names(tasks.fold(status.sigblk, |all, task| all & task.sigblk)),
            pending: names(status.shdpnd | status.sigpnd),
            inner_pid: inner_pid(&status),
        })
    }

    pub fn disposition(&self, signal: &str) -> Disposition {
        let sets = [
            (&self.blocked, Disposition::Blocked),
            (&self.ignored, Disposition::Ignored),
            (&self.caught, Disposition::Caught),
        ];
        let found = sets.into_iter().find(|(set, _)| set.iter().any(|name| name == signal));
        found.map_or(Disposition::Default, |(_, disposition)| disposition)
    }

    /// Such as `listens on 127.0.0.1:80, and waits for a connection`.
    pub fn words(&self) -> String {
        match &self.listens[..] {
            [] => self.doing.words(),
            listens => format!("listens on {}, and {}", listens.join(" and "), self.doing.words()),
        }
    }
}
