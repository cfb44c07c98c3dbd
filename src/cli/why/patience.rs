//! Decides when a command that is still running has had long enough.

use std::os::fd::{OwnedFd, RawFd};
use std::time::{Duration, Instant};

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

use crate::observe::Watch;

/// How often to call [`Patience::is_over`].
pub const TICK: Duration = Duration::from_millis(50);
pub const AT_THE_LATEST: Duration = Duration::from_secs(300);
const AFTER_A_SIGNAL: Duration = Duration::from_secs(5);
const QUIET: Duration = Duration::from_secs(10);
/// With `--after`, how long the command's descendants may take to follow it once it has ended.
const GRACE: Duration = Duration::from_secs(2);

pub struct Patience {
    after: Option<Duration>,
    began: Instant,
    ended_at: Option<Instant>,
    active_at: Instant,
    population: u64,
    /// The command writes straight to our streams, so only the kernel can tell us that it did.
    writes: Option<OwnedFd>,
}

impl Patience {
    /// The time counts from now. A write to one of our own `streams` is a sign of work.
    pub fn new(after: Option<Duration>, streams: &[RawFd]) -> Self {
        let writes = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok();
        for path in streams.iter().map(|fd| format!("/proc/self/fd/{fd}")) {
            // Every process on the machine writes to that one.
            if let Some(writes) = writes
                .as_ref()
                .filter(|_| !std::fs::read_link(&path).is_ok_and(|file| file.as_os_str() == "/dev/null"))
            {
                _ = inotify::add_watch(writes, path, WatchFlags::MODIFY);
            }
        }
        let began = Instant::now();
        Self { after, began, ended_at: None, active_at: began, population: 0, writes }
    }

    pub fn note_end(&mut self) {
        self.ended_at = Some(Instant::now());
    }

    /// The time that it spent stopped by Ctrl-Z does not count.
    pub fn note_pause(&mut self, pause: Duration) {
        self.began += pause;
        self.active_at = Instant::now();
    }

    pub fn is_over(&mut self, watch: &Watch) -> bool {
        let has_passed = |time, since: Option<Instant>| since.is_some_and(|since| since.elapsed() >= time);
        if let Some(after) = self.after {
            return self.began.elapsed() >= after || has_passed(GRACE, self.ended_at);
        }
        let has_printed =
            self.writes.as_ref().is_some_and(|writes| rustix::io::read(writes, &mut [0; 65536]).is_ok());
        let population = watch.population();
        if has_printed || population != self.population {
            (self.active_at, self.population) = (Instant::now(), population);
        }
        has_passed(AFTER_A_SIGNAL, watch.asked_at())
            || self.active_at.elapsed() >= QUIET
            || self.began.elapsed() >= AT_THE_LATEST
    }

    /// How long the report says that it ran.
    pub fn waited(&self) -> Duration {
        let elapsed = self.began.elapsed();
        self.after
            .filter(|&after| elapsed >= after)
            .unwrap_or(Duration::from_secs(elapsed.as_secs_f64().round() as u64))
    }
}
