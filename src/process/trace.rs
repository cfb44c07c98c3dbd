//! Writing the trace that `PROCSTATE_TRACE` asks for. `docs/trace.md` gives the format.
//!
//! Records reach the file before any of the program's code runs again, so the trace is whole
//! however the process dies.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Serialize, Serializer};

use crate::sys::dispositions::Disposition;
use crate::sys::{lifetime, poller};
use crate::{ChildStatus, Error, Event, Origin, Phase, Problem, Result, Signal};

const VARIABLE: &str = "PROCSTATE_TRACE";
/// Tells descendants that the file is taken, even after its writer has ended.
const TAKEN: &str = "PROCSTATE_TRACE_TAKEN";
/// Names the folder in which `procstate why` wants a trace of each process, and asks its question.
pub(super) const WHY_FOLDER: &str = "PROCSTATE_WHY";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    Native,
    Island,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Removal {
    Off,
    All,
    Unseen,
    Expired,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(crate) enum Record<'a> {
    Add {
        #[serde(serialize_with = "by_name")]
        event: Event,
        id: u64,
        side: Side,
        position: usize,
        once: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        function: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        site: Option<&'a str>,
    },
    Remove {
        #[serde(serialize_with = "by_name")]
        event: Event,
        id: u64,
        reason: Removal,
    },
    Disposition {
        #[serde(serialize_with = "by_name")]
        signal: Signal,
        to: Disposition,
    },
    Delivery {
        #[serde(serialize_with = "by_name")]
        event: Event,
    },
    Drop {
        #[serde(serialize_with = "by_name")]
        event: Event,
        reason: &'a str,
    },
    Overflow {
        count: u64,
    },
    Emit {
        #[serde(serialize_with = "by_name")]
        event: Event,
        #[serde(skip_serializing_if = "Option::is_none")]
        code: Option<i32>,
    },
    Call {
        #[serde(serialize_with = "by_name")]
        event: Event,
        id: u64,
    },
    ExitCode {
        value: Option<i32>,
        side: Side,
        #[serde(skip_serializing_if = "Option::is_none")]
        site: Option<String>,
    },
    Spawn {
        pid: u32,
        side: Side,
        program: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        site: Option<String>,
    },
    Reap {
        pid: u32,
        side: Side,
        #[serde(skip_serializing_if = "Option::is_none")]
        code: Option<i32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        signal: Option<String>,
    },
    Switch {
        phase: Phase,
        ticks: usize,
        microtasks: usize,
        timers: usize,
        immediates: usize,
        watches: usize,
        listeners: usize,
    },
    Audit {
        #[serde(serialize_with = "by_name")]
        event: Event,
        problem: Problem,
        detail: String,
    },
    Output {
        bytes: usize,
    },
    Uncaught {
        origin: Origin,
        message: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        site: Option<String>,
    },
    Exit {
        status: i32,
    },
    ExitCall {
        function: &'a str,
        side: Side,
        #[serde(skip_serializing_if = "Option::is_none")]
        site: Option<String>,
    },
    Raise {
        #[serde(serialize_with = "by_name")]
        signal: Signal,
        #[serde(skip_serializing_if = "Option::is_none")]
        site: Option<String>,
    },
    Count {
        #[serde(serialize_with = "by_name")]
        event: Event,
        #[serde(skip_serializing_if = "Option::is_none")]
        site: Option<String>,
    },
    Census {
        side: Side,
        ending: bool,
        holders: Vec<Holder<'a>>,
    },
    /// One of the four above, as the host script has written it.
    #[serde(untagged)]
    Detail(serde_json::Map<String, serde_json::Value>),
}

/// Alike things from one place, which hold the loop.
#[derive(Serialize)]
pub(crate) struct Holder<'a> {
    pub kind: &'a str,
    pub count: usize,
    pub details: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<&'a str>,
}

fn by_name<S: Serializer>(named: &impl std::fmt::Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(named)
}

impl Record<'_> {
    pub(super) fn reap(pid: u32, status: ChildStatus) -> Self {
        let (code, signal) = match status {
            ChildStatus::Exited(code) => (Some(code), None),
            ChildStatus::Signaled(signal) => (None, Some(signal.to_string())),
            ChildStatus::Lost => (None, None),
        };
        Self::Reap { pid, side: Side::Native, code, signal }
    }
}

#[derive(Serialize)]
struct Line<'a> {
    t: u64,
    #[serde(flatten)]
    record: Record<'a>,
}

struct Trace {
    file: File,
    path: PathBuf,
    began: Instant,
    unwritten: RefCell<Vec<u8>>,
    failed: Cell<bool>,
    is_detailed: bool,
}

impl Trace {
    /// A process whose ancestor or neighbour writes to `wanted` takes `wanted.PID` instead.
    fn open(wanted: &Path, is_detailed: bool) -> io::Result<Self> {
        let open = |path: &Path| File::options().append(true).create(true).open(path);
        let inherited = std::env::var_os(TAKEN).is_some_and(|taken| taken == wanted);
        let own = if inherited { None } else { Some(open(wanted)?) };
        let own = own.filter(|file| !matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)));
        let (file, path) = match own {
            Some(file) => (file, wanted.to_owned()),
            None => {
                let path = wanted.with_added_extension(std::process::id().to_string());
                (open(&path)?, path)
            }
        };
        if !is_detailed {
            lifetime::export_if_single_threaded(TAKEN, wanted.as_os_str());
        }
        if file.metadata()?.is_file() {
            file.set_len(0)?;
        }
        let program = std::env::args_os().next().unwrap_or_default();
        let header = serde_json::json!({
            "format": "procstate-trace",
            "version": VERSION,
            "pid": std::process::id(),
            "program": program.to_string_lossy(),
        });
        let trace = Self {
            file: poller::above_stdio(file.into())?.into(),
            is_detailed,
            path,
            began: Instant::now(),
            unwritten: RefCell::new(format!("{header}\n").into_bytes()),
            failed: Cell::new(false),
        };
        trace.flush();
        Ok(trace)
    }

    #[cold]
    fn append(&self, record: Record<'_>, more_follows: bool) {
        if self.failed.get() || lifetime::is_forked() {
            return;
        }
        let t = self.began.elapsed().as_micros() as u64;
        let mut unwritten = self.unwritten.borrow_mut();
        _ = serde_json::to_writer(&mut *unwritten, &Line { t, record });
        unwritten.push(b'\n');
        drop(unwritten);
        if !more_follows {
            self.flush();
        }
    }

    /// A trace that cannot be written must not stop the program.
    fn flush(&self) {
        let mut unwritten = self.unwritten.borrow_mut();
        if let Err(error) = (&self.file).write_all(&unwritten) {
            self.failed.set(true);
            let path = self.path.display();
            _ = writeln!(io::stderr(), "procstate: the trace {path} ends here: {error}");
        }
        unwritten.clear();
    }
}

thread_local! {
    static TRACE: Cell<Option<&'static Trace>> = const { Cell::new(None) };
}

/// Starts the trace, if the environment asks for one.
pub(super) fn open() -> Result<()> {
    if let Some(path) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
        let path = Path::new(&path);
        let failed = |error| Error::os(format!("open the trace file {}", path.display()), error);
        TRACE.set(Some(Box::leak(Box::new(Trace::open(path, false).map_err(failed)?))));
    } else if let Some(folder) = std::env::var_os(WHY_FOLDER) {
        // A process that cannot reach the folder, as another user's, runs unobserved.
        let trace = Trace::open(&Path::new(&folder).join(format!("{}.jsonl", std::process::id())), true);
        TRACE.set(trace.ok().map(|trace| &*Box::leak(Box::new(trace))));
    }
    Ok(())
}

#[inline]
pub(crate) fn is_on() -> bool {
    TRACE.get().is_some()
}

/// Whether the trace is for `procstate why`, which needs more than others do.
#[inline]
pub(crate) fn is_detailed() -> bool {
    TRACE.get().is_some_and(|trace| trace.is_detailed)
}

/// A record that only a detailed trace has.
#[inline]
pub(crate) fn record_detail<'a>(detail: impl FnOnce() -> Record<'a>) {
    if is_detailed() {
        record(detail);
    }
}

#[inline]
pub(crate) fn record<'a>(record: impl FnOnce() -> Record<'a>) {
    record_lazily(false, record);
}

/// With `more_follows`, the record shares a write with the next one, which must come before any of
/// the program's code runs.
#[inline]
pub(crate) fn record_lazily<'a>(more_follows: bool, record: impl FnOnce() -> Record<'a>) {
    if let Some(trace) = TRACE.get() {
        trace.append(record(), more_follows);
    }
}
