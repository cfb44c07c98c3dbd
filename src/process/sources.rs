//! Foreign loops that plug their I/O into this one.

use std::cell::{Cell, RefCell};
use std::os::fd::RawFd;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::jobs::Job;
use super::thrown::guarded;
use super::watches::Target;
use super::{Core, Process};
use crate::{Interest, Thrown, Watch};

/// The I/O of a foreign loop, polled by the native loop before the switch and by libuv after it.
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

struct Plugged {
    source: Box<dyn Source>,
    state: RefCell<SourceState>,
    /// A descriptor with no watch cannot be polled, and so always counts as ready.
    watched: RefCell<Vec<(SourceDescriptor, Option<Watch>)>>,
    deadline: Cell<Option<Instant>>,
    due: Cell<bool>,
}

#[derive(Default)]
pub(crate) struct Sources {
    plugged: RefCell<Vec<Rc<Plugged>>>,
    any: Cell<bool>,
}

/// All sources together.
#[derive(Clone, Copy, Default)]
pub(super) struct Demand {
    pub alive: bool,
    pub ready: bool,
    pub cap: Option<Duration>,
}

impl Process {
    /// Plugs a foreign loop in, for the rest of the process's life.
    pub fn add_source(self, source: impl Source + 'static) {
        self.0.sources.plugged.borrow_mut().push(Rc::new(Plugged {
            source: Box::new(source),
            state: RefCell::default(),
            watched: RefCell::default(),
            deadline: Cell::new(None),
            due: Cell::new(false),
        }));
        self.0.sources.any.set(true);
        self.0.link.io_stale.set(true);
    }
}

impl Sources {
    #[inline]
    pub fn any(&self) -> bool {
        self.any.get()
    }

    fn each(&self) -> impl Iterator<Item = (usize, Rc<Plugged>)> {
        (0..).map_while(|index| Some((index, Rc::clone(self.plugged.borrow().get(index)?))))
    }
}

impl Core {
    /// Asks every source, and brings the watches in line with the answers.
    #[inline]
    pub(super) fn read_sources(&'static self) -> Demand {
        let mut demand = Demand::default();
        if self.sources.any() {
            for (index, plugged) in self.sources.each() {
                self.read_source(index, &plugged, &mut demand);
            }
        }
        demand
    }

    fn read_source(&'static self, index: usize, plugged: &Plugged, demand: &mut Demand) {
        // Changing a watch makes Node's loop ask again.
        let Ok(mut state) = plugged.state.try_borrow_mut() else {
            return;
        };
        (state.alive, state.ready, state.cap) = (false, false, None);
        state.descriptors.clear();
        _ = guarded(|| {
            plugged.source.state(&mut state);
            Ok(())
        });

        let mut watched = plugged.watched.borrow_mut();
        if !watched.iter().map(|(known, _)| known).eq(&state.descriptors) {
            let mut known = std::mem::take(&mut *watched);
            let gone = known.extract_if(.., |(old, _)| !state.descriptors.contains(old));
            gone.filter_map(|(_, watch)| watch).for_each(|watch| watch.cancel());
            watched.extend(state.descriptors.iter().map(|&wanted| {
                let kept = known.iter().copied().find(|(old, _)| *old == wanted);
                let add = || self.add_watch(wanted.fd, wanted.interest, Target::Source(index));
                kept.unwrap_or_else(|| (wanted, add().ok()))
            }));
        }

        // The earliest deadline stands until a dispatch, however often the state is read.
        let wait = state.cap.map(|cap| {
            let now = Instant::now();
            let fresh = now + cap.min(Duration::from_secs(u32::MAX.into()));
            let deadline = plugged.deadline.get().map_or(fresh, |known| known.min(fresh));
            (deadline, deadline.saturating_duration_since(now))
        });
        plugged.deadline.set(wait.map(|(deadline, _)| deadline));
        plugged.due.set(state.ready || watched.iter().any(|(_, watch)| watch.is_none()));
        demand.alive |= state.alive;
        demand.ready |= plugged.due.get();
        demand.cap = demand.cap.into_iter().chain(wait.map(|(_, wait)| wait)).min();
    }

    pub(super) fn dispatch_source(&'static self, index: usize) {
        let plugged = Rc::clone(&self.sources.plugged.borrow()[index]);
        plugged.due.set(false);
        plugged.deadline.set(None);
        self.run_callback(&None, Job::new(move || plugged.source.dispatch()));
    }

    /// Dispatches the sources that were ready, or whose cap has run out.
    pub(super) fn dispatch_due_sources(&'static self) {
        for (index, plugged) in self.sources.each() {
            let expired = plugged.deadline.get().is_some_and(|at| at <= Instant::now());
            if plugged.due.get() || expired {
                self.dispatch_source(index);
            }
        }
    }

    #[cfg(feature = "node")]
    pub fn hand_sources_over(&self) -> Result<(), Thrown> {
        let hand_over = |plugged: Rc<Plugged>| {
            guarded(|| {
                plugged.source.hand_over();
                Ok(())
            })
        };
        self.sources.each().try_for_each(|(_, plugged)| hand_over(plugged))
    }
}
