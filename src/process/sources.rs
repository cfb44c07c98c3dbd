//! Foreign loops that plug their I/O into this one.

use std::cell::{Cell, RefCell};
use std::os::fd::RawFd;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::job::Job;
use super::liveness::Keepalive;
use super::owner::{Process, owned_state};
use super::thrown::{Thrown, attempt};
use super::watches::{Interest, Watch};
use super::{callbacks, holders};
use crate::state::liveness::Patience;

/// The I/O of a foreign loop, which this loop polls along with its own.
pub trait Source {
    /// Fills in what there is to wait for. It is asked before each poll and whenever the loop
    /// decides whether to go on, so it must be quick, and it must not call procstate.
    fn state(&self, state: &mut SourceState);

    /// Runs what is ready, without blocking. A checkpoint follows.
    ///
    /// # Errors
    /// A throw, which is reported as uncaught.
    fn dispatch(&self) -> Result<(), Thrown>;

    /// Runs just before Node loads. A loop with queues and timers of its own schedules what they
    /// hold on the [`Process`] here, in order, and schedules there from then on.
    fn hand_over(&self) {}
}

/// What a [`Source`] is waiting for. It starts out empty.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SourceState {
    /// It keeps the process alive.
    pub alive: bool,
    /// It has work now that no descriptor announces.
    pub ready: bool,
    /// It must be dispatched within this time, for work that nothing announces at all.
    pub cap: Option<Duration>,
    /// It must be dispatched when one of these is ready.
    pub descriptors: Vec<SourceDescriptor>,
}

/// One descriptor of a [`Source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceDescriptor {
    /// Its number.
    pub fd: RawFd,
    /// What to wait for.
    pub interest: Interest,
    /// Must change when the number comes to mean another file.
    pub generation: u64,
}

#[derive(Default)]
struct State {
    plugged: RefCell<Vec<&'static Plugged>>,
}
owned_state!();

struct Plugged {
    process: Process,
    source: Box<dyn Source>,
    state: RefCell<SourceState>,
    /// A descriptor with no watch cannot be polled, and so always counts as ready.
    watched: RefCell<Vec<(SourceDescriptor, Option<Watch>)>>,
    deadline: Cell<Option<Instant>>,
    due: Cell<bool>,
    keepalive: Keepalive,
    /// A panic in `Source::state`, which the next dispatch throws.
    failure: Cell<Option<Thrown>>,
}

impl Process {
    /// Plugs a foreign loop in, for the rest of the process's life.
    #[track_caller]
    pub fn add_source(self, source: impl Source + 'static) {
        state().plugged.borrow_mut().push(Box::leak(Box::new(Plugged {
            process: self,
            source: Box::new(source),
            state: RefCell::default(),
            watched: RefCell::default(),
            deadline: Cell::new(None),
            due: Cell::new(false),
            keepalive: Keepalive::default().labelled(holders::label_source()),
            failure: Cell::new(None),
        })));
    }
}

/// A source's callback may add another.
#[inline]
fn each() -> impl Iterator<Item = &'static Plugged> {
    (0..).map_while(|index| state().plugged.borrow().get(index).copied())
}

/// Asks every source, and brings its watches and its hold on the loop in line with the answer.
#[inline]
pub(super) fn read() -> Patience {
    each().fold(Patience::default(), |patience, plugged| {
        patience.at_most(plugged.read()).unless(plugged.due.get())
    })
}

/// Dispatches the sources that were ready, or whose cap has run out.
#[inline]
pub(super) fn dispatch_due() {
    let is_due = |plugged: &&Plugged| {
        plugged.due.get() || plugged.deadline.get().is_some_and(|at| at <= Instant::now())
    };
    each().filter(is_due).for_each(Plugged::dispatch);
}

pub(crate) fn hand_over() -> Result<(), Thrown> {
    each().try_for_each(|plugged| attempt(|| plugged.source.hand_over()))
}

impl Plugged {
    /// Returns the time left of its cap.
    fn read(&'static self) -> Option<Duration> {
        let mut state = self.state.borrow_mut();
        (state.alive, state.ready, state.cap) = (false, false, None);
        state.descriptors.clear();
        if let Err(panic) = attempt(|| self.source.state(&mut state)) {
            self.failure.set(Some(panic));
            (state.alive, state.ready) = (true, true);
        }

        let mut watched = self.watched.borrow_mut();
        if !watched.iter().map(|(known, _)| known).eq(&state.descriptors) {
            let mut known = std::mem::take(&mut *watched);
            let gone = known.extract_if(.., |(old, _)| !state.descriptors.contains(old));
            gone.filter_map(|(_, watch)| watch).for_each(|watch| watch.cancel());
            watched.extend(state.descriptors.iter().map(|&wanted| {
                let kept = known.iter().copied().find(|(old, _)| *old == wanted);
                let add = || {
                    Watch::new(self.process, wanted.fd, wanted.interest, true, Rc::new(|_| self.dispatch()))
                };
                kept.unwrap_or_else(|| (wanted, add().ok()))
            }));
        }
        self.due.set(state.ready || watched.iter().any(|(_, watch)| watch.is_none()));
        self.keepalive.set(state.alive);

        // The earliest deadline stands until a dispatch, however often the state is read.
        let fresh = state.cap.map(|cap| Instant::now() + cap.min(Duration::from_secs(u32::MAX.into())));
        self.deadline.update(|known| fresh.map(|fresh| known.map_or(fresh, |known| known.min(fresh))));
        self.deadline.get().map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    fn dispatch(&'static self) {
        self.due.set(false);
        self.deadline.set(None);
        callbacks::run(&None, Job::new(|| self.failure.take().map_or_else(|| self.source.dispatch(), Err)));
    }
}
