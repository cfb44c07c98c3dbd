//! One watched run of a command, from its start to the report.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::findings::{Activity, Course, Findings};
use super::kernel::{self, Doing, Live};
use super::observer::{Observer, Purpose};
use super::question::{self, Question};
use super::report::Report;
use super::signals::{End, ROOT, Sender, asks_to_stop};
use super::story::Story;
use super::trace::wording::signal_name;
use super::tracer::{self, Log, Tracer};
use super::tree::{Member, Tree};
use super::{gate, visit};

/// What the one who ran the command knows of the run.
pub struct Occasion<'a> {
    /// What the report calls the command.
    pub name: &'a str,
    /// `None` if it is still running.
    pub end: Option<End>,
    pub waited: Option<Duration>,
    /// The signals that a case has sent it.
    pub sent: &'a [i32],
}

/// The process that came through the gate.
struct Root {
    pid: u32,
    /// It adopts the root's orphans.
    parent: u32,
    gate: UnixStream,
    /// Why it is not traced.
    refusal: Option<io::Error>,
}

#[derive(Default)]
struct Shared {
    log: Mutex<Log>,
    root: OnceLock<Root>,
}

/// The process that holds this must not be the command's parent, and must not wait for just any child.
/// Dropping it kills all that is traced.
pub struct Watch {
    shared: Arc<Shared>,
    tracer: Option<JoinHandle<()>>,
    question: Question,
    /// Who is behind each signal that our own process passed on.
    relayed: Mutex<Vec<(i32, Sender)>>,
    procstate: PathBuf,
    folder: TempDir,
}

impl Watch {
    pub fn start() -> Result<Self> {
        // `/proc` gives paths with no links in them.
        let folder = std::env::temp_dir().canonicalize().and_then(|temporary| {
            tempfile::Builder::new().prefix("procstate-").rand_bytes(12).tempdir_in(temporary)
        });
        let folder = folder.context("cannot make a scratch folder")?;
        let question = Question::new(folder.path()).context("cannot make a named pipe")?;
        Observer::at(folder.path()).write(Purpose::Cause, false).context("cannot write the observer")?;
        let listener =
            UnixListener::bind_addr(&gate::address(folder.path())?).context("cannot make a socket")?;
        let procstate = std::env::current_exe().context("cannot find the procstate program itself")?;
        let shared = Arc::new(Shared::default());
        let (theirs, path) = (Arc::clone(&shared), folder.path().to_owned());
        let tracer = thread::spawn(move || _ = theirs.admit_and_follow(listener, &path));
        Ok(Self { shared, tracer: Some(tracer), question, relayed: Mutex::default(), procstate, folder })
    }

    /// The words to put in front of the command.
    pub fn gate(&self) -> Vec<OsString> {
        let flag = format!("--{}", gate::FLAG);
        vec![self.procstate.clone().into(), "why".into(), flag.into(), self.folder.path().into(), "--".into()]
    }

    /// It goes when this is dropped.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Notes that we pass a signal on, for a process or else for the kernel.
    pub fn note_relay(&self, signal: i32, from: Option<u32>) {
        let here = std::env::current_dir().unwrap_or_default();
        let process =
            |pid| Sender::Process { pid, program: tracer::describe_sender(pid, &here), member: None };
        let mut relayed = self.relayed.lock().expect("no holder panics");
        if relayed.iter().all(|(known, _)| *known != signal) {
            relayed.push((signal, from.map_or(Sender::Kernel, process)));
        }
        if asks_to_stop(&signal_name(signal)) {
            self.shared.log().asked_at.get_or_insert_with(Instant::now);
        }
    }

    /// When the command was first asked to stop.
    pub fn asked_at(&self) -> Option<Instant> {
        self.shared.log().asked_at
    }

    /// A value that changes when a process starts or ends.
    pub fn population(&self) -> u64 {
        let log = self.shared.log();
        if self.is_traced() {
            log.births + log.deaths
        } else {
            self.untraced().into_iter().map(u64::from).sum()
        }
    }

    fn is_traced(&self) -> bool {
        self.shared.root.get().is_some_and(|root| root.refusal.is_none())
    }

    fn untraced(&self) -> Vec<u32> {
        self.shared.root.get().map_or(Vec::new(), |root| kernel::descendants(root.parent))
    }

    fn alive(&self) -> Vec<u32> {
        if !self.is_traced() {
            return self.untraced();
        }
        self.shared.log().alive()
    }

    /// Says why the tree is as it is now. That may disturb what still runs, and can be done only once.
    pub fn examine(&self, occasion: &Occasion<'_>) -> Result<Report> {
        question::settle(|| {
            (self.shared.root.get().is_some() || occasion.end.is_some()).then(|| self.alive())
        });
        self.question.ask(self.alive());
        let mut tree = self.take_stock(occasion)?;
        let mut traces = self.traces()?;
        self.shared.log().mutes_threads = true;
        // A pid that was used again has its last user's trace.
        let mut notes = Vec::new();
        for member in tree.members.values_mut().rev() {
            if let Some(traces) = traces.remove(&member.own_pid())
                && let Err(error) = hear(member, &traces)
            {
                notes.push(format!("Not all of `{}` could be seen: {error:#}.", member.command));
            }
        }
        tree.notes.extend(notes);
        tree.find_writers();
        Ok(Report::new(tree))
    }

    /// The kernel's facts.
    fn take_stock(&self, occasion: &Occasion<'_>) -> Result<Tree> {
        let waited = occasion.waited.map_or(String::new(), |time| format!(" after {} s", time.as_secs_f64()));
        let running = format!("is still running{waited}");
        let mut tree =
            Tree { name: occasion.name.to_owned(), running, is_traced: self.is_traced(), ..Tree::default() };
        let mut failure = String::new();
        match self.shared.root.get() {
            None => _ = tree.members.insert(ROOT, Member::default()),
            Some(root) => {
                _ = (&root.gate).read_to_string(&mut failure);
                match &root.refusal {
                    None => {
                        let log = self.shared.log();
                        tree.members = log.members.clone();
                        let note =
                            format!("{} more processes ended with 0, and are not listed.", log.forgotten);
                        tree.notes.extend((log.forgotten > 0).then_some(note));
                    }
                    Some(error) => {
                        tree.members = visit::members(root.pid, &self.untraced());
                        tree.notes.push(format!(
                            "ptrace is denied here: {error}. So signals between processes, and processes that \
                             have ended, could not be seen."
                        ));
                    }
                }
            }
        }
        if !failure.is_empty() {
            bail!(failure);
        }
        let mut sent = self.relayed.lock().expect("no holder panics").clone();
        sent.extend(occasion.sent.iter().map(|&signal| (signal, Sender::CaseFile)));
        for (&id, member) in &mut tree.members {
            member.end = member.end.or(occasion.end.filter(|_| id == ROOT));
            member.look();
            for (number, origin) in &sent {
                let signal = signal_name(*number);
                let is_outsider = |sender: &Sender| matches!(sender, Sender::Process { member: None, .. });
                let arrivals = member.arrivals.iter_mut().filter(|arrival| arrival.signal == signal);
                let senders = arrivals
                    .filter_map(|arrival| arrival.sender.as_mut().filter(|sender| is_outsider(sender)));
                senders.for_each(|sender| *sender = origin.clone());
                if id == ROOT {
                    member.assume(&signal, Some(origin.clone()));
                }
            }
            member.assume_pending();
        }
        Ok(tree)
    }

    /// The files of each pid, by thread. The main one is 0.
    fn traces(&self) -> Result<BTreeMap<u32, BTreeMap<u32, PathBuf>>> {
        let mut traces = BTreeMap::<_, BTreeMap<_, _>>::new();
        for file in self.folder.path().read_dir().context("cannot read the traces")? {
            let path = file?.path();
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let (pid, thread) = name.split_once('-').unwrap_or((&name, "0"));
            if let (Ok(pid), Ok(thread)) = (pid.parse(), thread.parse()) {
                traces.entry(pid).or_default().insert(thread, path.clone());
            }
        }
        Ok(traces)
    }
}

/// Adds what the observers in a process say.
fn hear(member: &mut Member, traces: &BTreeMap<u32, PathBuf>) -> Result<()> {
    let is_running = member.live.is_some();
    let read = |thread: u32| traces.get(&thread).map_or(Ok(None), |path| Story::read(path, is_running));
    let workers_of = |story: &Story| {
        story
            .holders()
            .filter(|holder| holder.kind == "worker")
            .flat_map(|holder| holder.ids.clone())
            .collect::<Vec<_>>()
    };
    // The main thread, and those that keep it alive.
    let read_all = || {
        let (mut stories, mut pending) = (BTreeMap::new(), vec![0]);
        while let Some(thread) = pending.pop() {
            if let Some(story) = read(thread)? {
                pending
                    .extend(workers_of(&story).into_iter().filter(|&worker| is_running && worker > thread));
                stories.insert(thread, story);
            }
        }
        anyhow::Ok(stories)
    };
    let have_answered = |stories: &BTreeMap<u32, Story>| stories.values().all(|story| story.has_answered);
    let mut stories = read_all()?;
    let Some(main) = stories.get(&0) else { return Ok(()) };
    if let Some(reason) = &main.unobserved {
        member.unobserved = Some(reason.clone());
        return Ok(());
    }
    let is_interruptible =
        |live: &Live| main.has_answered || matches!(live.doing, Doing::Computing | Doing::AwaitingLock);
    let mut interrupted = Ok(());
    if !have_answered(&stories)
        && member.live.as_ref().is_some_and(is_interruptible)
        && (member.is_node || main.has_switched)
    {
        interrupted = match main.list("SIGUSR1") {
            [] => question::interrupt(member.pid, || read_all().is_ok_and(|stories| have_answered(&stories))),
            _ => Err(anyhow::anyhow!("its own listener would take the SIGUSR1 that opens Node's inspector")),
        };
        stories = read_all()?;
    }
    for (thread, story) in stories {
        if thread == 0 {
            member.learn(&story);
        } else {
            let activity = if story.has_answered && story.stack().is_none() {
                Activity::Answering
            } else {
                Activity::Computing
            };
            member.workers.insert(thread, Findings::new(Course::default(), &story, Some(activity)));
        }
    }
    interrupted
}

impl Shared {
    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no holder of the log panics")
    }

    fn admit_and_follow(&self, listener: UnixListener, folder: &Path) -> io::Result<()> {
        let (gate, pid) = loop {
            let (gate, _) = listener.accept()?;
            let peer = rustix::net::sockopt::socket_peercred(&gate)?;
            if peer.uid == rustix::process::geteuid() {
                break (gate, peer.pid.as_raw_pid().cast_unsigned());
            }
        };
        drop(listener);
        let mut log = self.log();
        let Some(status) = kernel::status(pid).filter(|_| !log.is_over) else { return Ok(()) };
        let refusal = tracer::seize(pid).err();
        let is_traced = refusal.is_none();
        if is_traced {
            log.add(Member { pid, inner_pid: kernel::inner_pid(&status), ..Member::default() });
        } else {
            Observer::at(folder).write(Purpose::Cause, true)?;
        }
        drop(log);
        gate.set_nonblocking(true)?;
        let root = self.root.get_or_init(|| Root { pid, parent: status.ppid.cast_unsigned(), gate, refusal });
        _ = (&root.gate).write_all(&[is_traced.into()]);
        Tracer::new(&self.log, folder).follow();
        Ok(())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.shared.log().kill_all();
        // The tracer may still be waiting for the gate.
        drop(gate::address(self.folder.path()).and_then(|address| UnixStream::connect_addr(&address)));
        _ = self.tracer.take().map(JoinHandle::join);
    }
}
