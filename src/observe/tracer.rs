//! Follows a process and all that it starts, with ptrace. It stops them at forks, execs and signals, and
//! not at system calls. When its thread ends, the kernel kills them all.

#![allow(unsafe_code, reason = "nix cannot name real-time signals, nor listen to a stopped tracee")]

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, io};

use nix::sys::ptrace::{self, Options};
use nix::unistd::Pid;

use super::observer::Observer;
use super::signals::{Arrival, Disposition, End, Id, ROOT, Sender, asks_to_stop};
use super::trace::wording::signal_name;
use super::tree::Member;
use super::{injection, kernel, names};

/// Beyond this many members, those that ended well and had no part in a signal are forgotten.
const MEMBERS: usize = 5000;
const ARRIVALS: usize = 32;
/// How often to look whether a stopped process runs again.
const WHILE_STOPPED: Duration = Duration::from_millis(1);
const AT_SYSTEM_CALL: c_int = libc::SIGTRAP | 0x80;
/// Signals that are news, and ask nothing of a process.
const NOTICES: [c_int; 5] = [libc::SIGCHLD, libc::SIGCONT, libc::SIGPROF, libc::SIGURG, libc::SIGWINCH];

/// What has happened so far.
#[derive(Default)]
pub struct Log {
    pub members: BTreeMap<Id, Member>,
    /// The member that each living thread belongs to.
    pub threads: HashMap<u32, Id>,
    /// How many members have started and ended.
    pub births: u64,
    pub deaths: u64,
    pub forgotten: u64,
    /// When the root, or any member from outside, was first asked to stop.
    pub asked_at: Option<Instant>,
    /// From now on each new member is killed.
    pub is_over: bool,
    /// From now on a new thread cannot write to stderr. Node's inspector starts one, which announces itself there.
    pub mutes_threads: bool,
}

pub struct Tracer<'a> {
    log: &'a Mutex<Log>,
    folder: &'a Path,
    observer: Observer,
    here: PathBuf,
    /// New threads that stopped before their parent told of them.
    early: HashSet<u32>,
    muted: HashSet<u32>,
    /// Threads that SIGSTOP has stopped. Traced, they would not look so to a program that waits to see it.
    released: Vec<u32>,
    is_node: HashMap<PathBuf, bool>,
    /// Members that have sent a signal or started a child, to which others refer.
    referred_to: HashSet<Id>,
    highest_pid: u32,
    may_reuse_pids: bool,
}

fn tracee(pid: u32) -> Pid {
    Pid::from_raw(pid.cast_signed())
}

pub fn seize(pid: u32) -> io::Result<()> {
    let options = Options::PTRACE_O_TRACEFORK
        | Options::PTRACE_O_TRACEVFORK
        | Options::PTRACE_O_TRACECLONE
        | Options::PTRACE_O_TRACEEXEC
        | Options::PTRACE_O_TRACESYSGOOD
        | Options::PTRACE_O_EXITKILL;
    Ok(ptrace::seize(tracee(pid), options)?)
}

/// The next thread of ours that has stopped or ended, and its status.
fn wait(may_block: bool) -> Option<(u32, c_int)> {
    // The second flag leaves the children of our other threads alone.
    let flags = libc::__WALL | libc::__WNOTHREAD | if may_block { 0 } else { libc::WNOHANG };
    let mut status = 0;
    loop {
        // SAFETY: `status` is valid to write.
        let thread = unsafe { libc::waitpid(-1, &raw mut status, flags) };
        if thread >= 0 || io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return (thread > 0).then_some((thread.cast_unsigned(), status));
        }
    }
}

/// Lets a thread run on with `signal`, or with `None` stay stopped until SIGCONT. One that was killed is no error.
fn resume(thread: u32, signal: Option<c_int>, is_muted: bool) {
    let request = match signal {
        Some(_) if is_muted => libc::PTRACE_SYSCALL,
        Some(_) => libc::PTRACE_CONT,
        None => libc::PTRACE_LISTEN,
    };
    // SAFETY: none of these requests takes a pointer.
    unsafe { libc::ptrace(request, thread, 0usize, signal.unwrap_or(0) as usize) };
}

/// What a sender is called. Node's name alone would say little.
pub fn describe_sender(pid: u32, here: &Path) -> Option<String> {
    let words = kernel::command_line(pid);
    let program = names::program(&words)?;
    Some(if program == "node" || words.len() == 1 { names::command(&words, here) } else { program })
}

impl Log {
    pub fn add(&mut self, member: Member) {
        self.threads.insert(member.pid, self.births);
        self.members.insert(self.births, member);
        self.births += 1;
    }

    fn member_of(&mut self, thread: u32) -> Option<&mut Member> {
        self.members.get_mut(self.threads.get(&thread)?)
    }

    pub fn alive(&self) -> Vec<u32> {
        let is_main =
            |(thread, id): &(&u32, &Id)| self.members.get(id).is_some_and(|member| member.pid == **thread);
        self.threads.iter().filter(is_main).map(|(&pid, _)| pid).collect()
    }

    pub fn kill_all(&mut self) {
        self.is_over = true;
        for pid in self.alive() {
            _ = nix::sys::signal::kill(tracee(pid), nix::sys::signal::SIGKILL);
        }
    }
}

impl<'a> Tracer<'a> {
    pub fn new(log: &'a Mutex<Log>, folder: &'a Path) -> Self {
        Self {
            log,
            folder,
            observer: Observer::at(folder),
            here: std::env::current_dir().unwrap_or_default(),
            early: HashSet::new(),
            muted: HashSet::new(),
            released: Vec::new(),
            is_node: HashMap::new(),
            referred_to: HashSet::new(),
            highest_pid: 0,
            may_reuse_pids: false,
        }
    }

    /// Returns when all have ended. It must run on the thread that seized the root.
    pub fn follow(mut self) {
        loop {
            let event = wait(self.released.is_empty());
            if event.is_none() {
                if self.released.is_empty() {
                    return;
                }
                std::thread::sleep(WHILE_STOPPED);
            }
            let log = &mut *self.log.lock().expect("no holder of the log panics");
            let Some(event) = event else {
                self.take_back(log);
                continue;
            };
            // A new thread often comes just before its parent's news of it, which saves asking `/proc`.
            let is_new = !log.threads.contains_key(&event.0);
            let next = is_new.then(|| wait(false)).flatten();
            let events = match next {
                Some(next) if log.threads.contains_key(&next.0) && libc::WIFSTOPPED(next.1) => {
                    [Some(next), Some(event)]
                }
                _ => [Some(event), next],
            };
            events.into_iter().flatten().for_each(|(thread, status)| self.on_event(log, thread, status));
        }
    }

    fn on_event(&mut self, log: &mut Log, thread: u32, status: c_int) {
        if libc::WIFEXITED(status) {
            self.on_end(log, thread, End::Exited(libc::WEXITSTATUS(status)));
        } else if libc::WIFSIGNALED(status) {
            self.on_end(log, thread, End::Signaled(libc::WTERMSIG(status)));
        } else {
            match self.on_stop(log, thread, status >> 16, libc::WSTOPSIG(status)) {
                None if libc::WSTOPSIG(status) == libc::SIGSTOP => {
                    self.released.extend(ptrace::detach(tracee(thread), None).is_ok().then_some(thread));
                }
                signal => resume(thread, signal, self.muted.contains(&thread)),
            }
        }
    }

    /// Seizes the released threads that run again, and what they have started since.
    fn take_back(&mut self, log: &mut Log) {
        let is_stopped =
            |thread: &u32| kernel::status(*thread).is_some_and(|status| status.state.starts_with('T'));
        let mut running: Vec<_> = self.released.extract_if(.., |thread| !is_stopped(thread)).collect();
        while let Some(thread) = running.pop() {
            if seize(thread).is_err() {
                // It has ended, and only its parent knows how.
                log.threads.remove(&thread);
                continue;
            }
            log.member_of(thread).into_iter().for_each(|member| member.is_stopped = false);
            let threads = kernel::threads(thread).into_iter().map(|stat| (stat.pid.cast_unsigned(), true));
            for (pid, is_thread) in
                threads.chain(kernel::children(thread).into_iter().map(|pid| (pid, false)))
            {
                if !log.threads.contains_key(&pid)
                    && kernel::status(pid)
                        .is_some_and(|status| status.tracerpid == 0 && !status.state.starts_with('Z'))
                {
                    self.on_birth(log, thread, pid, is_thread);
                    running.push(pid);
                }
            }
        }
    }

    /// Gives what to [`resume`] with.
    fn on_stop(&mut self, log: &mut Log, thread: u32, event: c_int, signal: c_int) -> Option<c_int> {
        if !log.threads.contains_key(&thread)
            && let Some(status) = kernel::status(thread)
        {
            let is_thread = status.tgid != status.pid;
            self.early.insert(thread);
            self.on_birth(
                log,
                if is_thread { status.tgid } else { status.ppid }.cast_unsigned(),
                thread,
                is_thread,
            );
        }
        let message = || ptrace::getevent(tracee(thread)).ok().map(|pid| pid as u32);
        match event {
            0 if signal == AT_SYSTEM_CALL => _ = injection::fail_write_to_stderr(thread),
            0 => {
                self.on_signal(log, thread, signal);
                return Some(signal);
            }
            libc::PTRACE_EVENT_STOP => {
                let is_stopped = signal != libc::SIGTRAP;
                log.member_of(thread).into_iter().for_each(|member| member.is_stopped = is_stopped);
                return (!is_stopped).then_some(0);
            }
            libc::PTRACE_EVENT_EXEC => {
                // A thread that calls exec takes the main thread's id.
                message().filter(|&former| former != thread).map(|former| log.threads.remove(&former));
                self.on_exec(log, thread);
            }
            _ => {
                if let Some(child) = message().filter(|child| !self.early.remove(child)) {
                    let is_thread = event == libc::PTRACE_EVENT_CLONE
                        && Path::new(&format!("/proc/{thread}/task/{child}")).exists();
                    self.on_birth(log, thread, child, is_thread);
                }
            }
        }
        Some(0)
    }

    fn on_birth(&mut self, log: &mut Log, creator: u32, pid: u32, is_thread: bool) {
        let parent = log.threads.get(&creator).copied().unwrap_or(ROOT);
        if is_thread {
            log.threads.insert(pid, parent);
            self.muted.extend(log.mutes_threads.then_some(pid));
            return;
        }
        self.highest_pid = self.highest_pid.max(pid);
        self.may_reuse_pids |= pid < self.highest_pid / 2;
        if self.may_reuse_pids {
            _ = fs::remove_file(self.folder.join(format!("{pid}.jsonl")));
        }
        self.referred_to.insert(parent);
        let Member { command, inner_pid, .. } = &log.members[&parent];
        let inner_pid = inner_pid.and_then(|_| kernel::inner_pid(&kernel::status(pid)?));
        log.add(Member {
            pid,
            inner_pid,
            parent: Some(parent),
            command: command.clone(),
            ..Member::default()
        });
        if log.is_over {
            log.kill_all();
        }
    }

    fn on_exec(&mut self, log: &mut Log, pid: u32) {
        let Some(member) = log.member_of(pid) else { return };
        let words = kernel::command_line(pid);
        member.command = names::command(&words, &self.here);
        let executable = fs::read_link(format!("/proc/{pid}/exe")).unwrap_or_default();
        member.is_node = *self.is_node.entry(executable).or_insert_with(|| kernel::is_node(pid));
        if member.is_node {
            member.inner_pid = kernel::status(pid).as_ref().and_then(kernel::inner_pid);
            member.unobserved =
                injection::inject(pid, &words, &self.observer).err().map(|error| error.to_string());
        }
    }

    fn on_signal(&mut self, log: &mut Log, thread: u32, number: c_int) {
        let Some(&id) = log.threads.get(&thread).filter(|_| !NOTICES.contains(&number)) else { return };
        let signal = signal_name(number);
        // Signals may come by the thousand, and the later ones are only counted.
        let Some(member) = log.members.get(&id) else { return };
        let times: u64 =
            member.arrivals.iter().filter(|known| known.signal == signal).map(|known| known.times).sum();
        let is_news = times == 0 || (asks_to_stop(&signal) && times < ARRIVALS as u64);
        let status = is_news.then(|| kernel::status(thread)).flatten();
        let disposition = status.as_ref().map(|status| match 1 << (number - 1) {
            bit if status.sigcgt & bit != 0 => Disposition::Caught,
            bit if status.sigign & bit != 0 => Disposition::Ignored,
            _ => Disposition::Default,
        });
        let Some(member) = log.members.get_mut(&id) else { return };
        member.inner_pid = status.as_ref().map_or(member.inner_pid, kernel::inner_pid);
        let sender = is_news.then(|| self.sender(log, thread, id)).flatten();

        let is_from_outside =
            sender.as_ref().is_some_and(|sender| *sender != Sender::Itself && sender.member().is_none());
        if asks_to_stop(&signal) && (id == ROOT || is_from_outside) {
            log.asked_at.get_or_insert_with(Instant::now);
        }
        self.referred_to.extend(sender.as_ref().and_then(Sender::member));
        let Some(Member { arrivals, .. }) = log.members.get_mut(&id) else { return };
        let is_full = !is_news || arrivals.len() >= ARRIVALS;
        match arrivals.iter_mut().find(|known| known.signal == signal && (is_full || known.sender == sender))
        {
            Some(known) => {
                (known.times, known.disposition) = (known.times + 1, disposition.or(known.disposition))
            }
            None => arrivals.push(Arrival { signal, sender, times: 1, disposition }),
        }
    }

    fn sender(&self, log: &Log, thread: u32, receiver: Id) -> Option<Sender> {
        let info = ptrace::getsiginfo(tracee(thread)).ok()?;
        if !matches!(info.si_code, libc::SI_USER | libc::SI_QUEUE | libc::SI_TKILL) {
            return Some(Sender::Kernel);
        }
        // SAFETY: with these codes the kernel has filled in the sender, as the receiver's namespace numbers it.
        let pid = unsafe { info.si_pid() }.cast_unsigned();
        let is_nested = log.members[&receiver].inner_pid.is_some();
        let is_sender =
            |member: &Member| if is_nested { member.inner_pid == Some(pid) } else { member.pid == pid };
        Some(match log.members.iter().rfind(|(_, member)| is_sender(member)) {
            Some((&id, _)) if id == receiver => Sender::Itself,
            Some((&id, member)) => {
                let program = describe_sender(member.pid, &self.here).or(member
                    .command
                    .split(' ')
                    .next()
                    .map(Into::into));
                Sender::Process { pid: member.pid, program, member: Some(id) }
            }
            None => Sender::Process {
                pid,
                program: describe_sender(pid, &self.here).filter(|_| !is_nested),
                member: None,
            },
        })
    }

    fn on_end(&mut self, log: &mut Log, thread: u32, end: End) {
        let Some(id) = log.threads.remove(&thread) else {
            // It was killed before it ever ran, and its parent may yet tell of it.
            self.early.insert(thread);
            return;
        };
        let is_crowded = log.members.len() > MEMBERS;
        let Some(member) = log.members.get_mut(&id).filter(|member| member.pid == thread) else { return };
        (member.end, member.end_order) = (Some(end), log.deaths);
        log.deaths += 1;
        if is_crowded
            && end == End::Exited(0)
            && member.arrivals.is_empty()
            && !self.referred_to.contains(&id)
        {
            log.members.remove(&id);
            log.forgotten += 1;
        }
    }
}
