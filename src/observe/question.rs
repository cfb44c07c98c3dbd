//! Asks each observed thread of a tree what holds its loop.
//!
//! They all watch one named pipe. When we close our end, each answers in its trace and closes its own.

use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, Result};
use rustix::fs::{CWD, Mode, OFlags};

use super::inspector::{self, Inspector};
use super::{kernel, observer};

const TICK: Duration = Duration::from_millis(20);
/// A tree that is at work gets this much processor time to come to rest before it is asked. A process then gets
/// `COMPUTING` to answer, or `SLEEPING` if its threads all sleep. Waiting for a processor counts as neither,
/// so a loaded machine does not pass for a stuck program.
const SETTLING: Duration = Duration::from_millis(700);
const COMPUTING: Duration = Duration::from_millis(1500);
const SLEEPING: Duration = Duration::from_millis(500);
/// For what neither computes nor sleeps, as in a read from a lost disk.
const LAST_RESORT: Duration = Duration::from_secs(30);

pub struct Question {
    path: PathBuf,
    our_end: Mutex<Option<OwnedFd>>,
}

fn is_at_rest(pid: u32) -> bool {
    // One that waits for its tracer has more to do.
    let tracer = kernel::status(pid)
        .filter(|status| status.tracerpid != 0)
        .and_then(|status| kernel::status(status.tracerpid.cast_unsigned()));
    kernel::threads(pid).iter().all(|thread| !matches!(thread.state, 'R' | 'D'))
        && tracer.is_none_or(|tracer| !tracer.state.starts_with('R'))
}

/// The processor time that each process has had since it was first looked at.
#[derive(Default)]
struct Meter(HashMap<u32, (Duration, Duration)>);

impl Meter {
    fn read(&mut self, pid: u32) -> Duration {
        let now = kernel::processor_time(pid);
        let (first, used) = self.0.entry(pid).or_insert((now, Duration::ZERO));
        *used = now.saturating_sub(*first).max(*used);
        *used
    }

    /// One that was too brief to measure counts too, or a stream of them would never be enough.
    fn total(&self) -> Duration {
        self.0.values().map(|(_, used)| TICK.max(*used)).sum::<Duration>()
    }
}

/// Waits until the processes that `alive` lists have done all that they can. It gives `None` until the first has started.
pub fn settle(alive: impl Fn() -> Option<Vec<u32>>) {
    let (began, mut meter, mut rests) = (Instant::now(), Meter::default(), 0);
    while rests < 2 && meter.total() < SETTLING && began.elapsed() < LAST_RESORT {
        let Some(alive) = alive() else {
            thread::sleep(TICK);
            continue;
        };
        if alive.is_empty() {
            return;
        }
        let working: Vec<_> = alive.into_iter().filter(|&pid| !is_at_rest(pid)).collect();
        rests = if working.is_empty() { rests + 1 } else { 0 };
        working.into_iter().for_each(|pid| _ = meter.read(pid));
        thread::sleep(TICK);
    }
}

impl Question {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let path = folder.join("question");
        rustix::fs::mkfifoat(CWD, &path, Mode::RUSR | Mode::WUSR)?;
        Ok(Self { our_end: Mutex::new(Some(open(&path)?)), path })
    }

    /// Returns when each of the processes has answered, or has had its chance.
    pub fn ask(&self, pids: Vec<u32>) {
        drop(self.our_end.lock().map(|mut end| end.take()));
        let (began, mut meter) = (Instant::now(), Meter::default());
        let mut awaited: Vec<_> = pids.into_iter().map(|pid| (pid, Duration::ZERO)).collect();
        while !awaited.is_empty() && began.elapsed() < LAST_RESORT {
            // One that has only now opened its end must see a writer go too.
            drop(open(&self.path));
            thread::sleep(TICK);
            awaited.retain_mut(|(pid, slept)| {
                *slept = if is_at_rest(*pid) { *slept + TICK } else { *slept };
                kernel::has_open(*pid, &self.path) && *slept < SLEEPING && meter.read(*pid) < COMPUTING
            });
        }
    }
}

fn open(path: &Path) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(path, OFlags::RDWR | OFlags::CLOEXEC, Mode::empty())?)
}

/// Makes the threads that do not get back to their loop answer from where they are.
pub fn interrupt(pid: u32, have_answered: impl Fn() -> bool) -> Result<()> {
    // The observer has left the choice of a port to the kernel, unless the user has made it.
    let wanted = inspector::stated_address(pid)?.unwrap_or((inspector::USUAL_ADDRESS.ip(), 0).into());
    let is_open = kernel::listening(pid).contains(&wanted);
    let address = if is_open {
        wanted
    } else {
        inspector::open(pid, wanted)?.context("it did not open Node's inspector")?
    };
    let mut inspector = Inspector::connect(address)?;
    let (began, mut meter) = (Instant::now(), Meter::default());
    while !have_answered() && meter.read(pid) < COMPUTING && began.elapsed() < LAST_RESORT {
        inspector.evaluate(observer::ANSWER)?;
        inspector.evaluate_in_workers(observer::ANSWER)?;
        thread::sleep(TICK);
        if is_at_rest(pid) && began.elapsed() > SLEEPING {
            break;
        }
    }
    Ok(())
}
