//! Timeouts and intervals, in native lists until Node loads.
//!
//! After that each is *shared*: it has a twin among Node's timers, which runs it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use super::holders::Label;
use super::job::Job;
use super::liveness::Keepalive;
use super::owner::{self, Link, Process, owned_state};
use super::thrown::{Outcome, Thrown, guarded};
use super::uncaught::{Interrupted, survive};
use super::{callbacks, contexts, requests};
use crate::state::timer_lists::TimerLists;

pub(crate) trait NodeTimers {
    /// Starts a timer that calls `run_shared`.
    fn start(&self, timer: &TimerStart);
    fn clear(&self, id: u64);
    fn set_ref(&self, id: u64, holds: bool);
    fn refresh(&self, id: u64);
}

pub(crate) struct TimerStart {
    pub id: u64,
    pub delay: u32,
    pub repeats: bool,
    pub holds: bool,
    /// Milliseconds since the timer, and since its list, began to count.
    pub age: i64,
    pub list_age: i64,
}

type Callback = Box<dyn FnMut() -> Result<(), Thrown>>;

/// A timeout or an interval. Dropping the handle does not clear it.
#[derive(Clone)]
pub struct Timer(Rc<Shared>);

struct Shared {
    id: u64,
    delay: u32,
    repeats: bool,
    holds: Cell<bool>,
    /// `None` while it runs, and once it is cleared.
    callback: Cell<Option<Callback>>,
    life: Cell<Life>,
    is_shared: Cell<bool>,
    keepalive: Keepalive,
    /// Not the keepalive's, as it counts while the twin holds the loop too.
    label: Label,
    /// Whether `clear` was ever called.
    silenced: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Life {
    Waiting,
    Running,
    /// A timeout that has fired. `refresh` starts it again.
    Done,
    Cleared,
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeTimers>,
    lists: RefCell<TimerLists>,
    /// Those that are waiting or running.
    active: RefCell<BTreeMap<u64, Timer>>,
    /// When the native timers phase that is in progress began.
    pass_began: Cell<Option<i64>>,
    /// Time spent loading Node, which timers do not count.
    paused: Cell<Duration>,
    /// When the clock stopped, while it stands.
    stopped_at: Cell<Option<Duration>>,
    /// Node, from when it has loaded until the clock runs again.
    next_node: Cell<Option<&'static dyn NodeTimers>>,
}
owned_state!();

impl Process {
    /// `setTimeout`. The delay is in whole milliseconds; one under 1 or over 2³¹ − 1 counts as 1.
    #[track_caller]
    pub fn set_timeout<O: Outcome>(
        self,
        delay: Duration,
        mut callback: impl FnMut() -> O + 'static,
    ) -> Timer {
        Timer::start(delay, false, Box::new(move || callback().into_result()))
    }

    /// `setInterval`. Each period counts from the start of the call before.
    #[track_caller]
    pub fn set_interval<O: Outcome>(
        self,
        period: Duration,
        mut callback: impl FnMut() -> O + 'static,
    ) -> Timer {
        Timer::start(period, true, Box::new(move || callback().into_result()))
    }
}

impl Timer {
    #[track_caller]
    fn start(delay: Duration, repeats: bool, callback: Callback) -> Self {
        let delay = i32::try_from(delay.as_millis()).map_or(1, |ms| ms.unsigned_abs().max(1));
        let timer = Self(Rc::new(Shared {
            id: owner::new_id(),
            delay,
            repeats,
            holds: Cell::new(true),
            callback: Cell::new(Some(callback)),
            life: Cell::new(Life::Done),
            is_shared: Cell::new(false),
            keepalive: Keepalive::default(),
            label: Label::new(if repeats { "interval" } else { "timer" }, || Some(format!("{delay} ms"))),
            silenced: Cell::new(false),
        }));
        timer.refresh();
        timer
    }

    /// Starts the full delay again, even if the timeout has fired. A cleared timer never fires.
    pub fn refresh(&self) {
        match (self.0.life.get(), self.twin()) {
            (Life::Cleared, _) => {}
            (_, Some(node)) => {
                self.set_life(Life::Waiting);
                node.refresh(self.0.id);
            }
            (_, None) => self.schedule(now()),
        }
    }

    /// Counts the delay from `elapsed` ago, for a foreign loop that hands a running timer over.
    /// Later periods and refreshes take the full delay. Has no effect once Node is loaded.
    pub fn backdate(&self, elapsed: Duration) {
        if self.0.life.get() == Life::Waiting && state().node.get().is_none() {
            state().lists.borrow_mut().unlink(self.0.id);
            state().lists.borrow_mut().drop_list_if_empty(self.0.delay);
            let elapsed = i32::try_from(elapsed.as_millis()).unwrap_or(i32::MAX);
            self.schedule(now() - i64::from(elapsed));
        }
    }

    /// `clearTimeout` or `clearInterval`.
    pub fn clear(&self) {
        let (timer, twin) = (&self.0, self.twin());
        if timer.silenced.replace(true) {
            return;
        }
        // Node takes only the callback from a timeout that has fired. A refresh still starts it.
        if !self.is_active() {
            return drop(timer.callback.take());
        }
        self.set_life(Life::Cleared);
        let mut lists = state().lists.borrow_mut();
        lists.unlink(timer.id);
        // Node leaves an unref'd timer's list behind, where it keeps its place among the lists.
        if timer.holds.get() {
            lists.drop_list_if_empty(timer.delay);
        }
        drop(lists);
        twin.into_iter().for_each(|node| node.clear(timer.id));
        drop(timer.callback.take());
    }

    /// `ref` or `unref`: whether the timer keeps the process alive.
    pub fn set_ref(&self, holds: bool) {
        if self.0.holds.replace(holds) != holds && self.is_active() {
            self.hold_if_native();
            self.twin().into_iter().for_each(|node| node.set_ref(self.0.id, holds));
        }
    }

    /// `hasRef`.
    #[must_use]
    pub fn has_ref(&self) -> bool {
        self.0.holds.get()
    }

    /// Whether it is waiting or running.
    pub(crate) fn is_active(&self) -> bool {
        matches!(self.0.life.get(), Life::Waiting | Life::Running)
    }

    /// Node, if one of its timers runs this one.
    fn twin(&self) -> Option<&'static dyn NodeTimers> {
        state().node.get().filter(|_| self.0.is_shared.get())
    }

    fn hold_if_native(&self) {
        self.0.label.set(self.is_active() && self.0.holds.get());
        self.0.keepalive.set(self.is_active() && self.0.holds.get() && !self.0.is_shared.get());
    }

    fn set_life(&self, life: Life) {
        let was_active = self.is_active();
        self.0.life.set(life);
        if was_active && !self.is_active() {
            state().active.borrow_mut().remove(&self.0.id);
            self.0.is_shared.set(false);
        } else if !was_active && self.is_active() {
            state().active.borrow_mut().insert(self.0.id, self.clone());
        }
        self.hold_if_native();
    }

    fn schedule(&self, start: i64) {
        let was_active = self.is_active();
        self.set_life(Life::Waiting);
        let Some(node) = state().node.get() else {
            return state().lists.borrow_mut().insert(self.0.id, self.0.delay, start);
        };
        state().lists.borrow_mut().unlink(self.0.id);
        if !was_active {
            return self.share(node, 0, 0);
        }
        // It began before Node loaded, and keeps that context: the one with no store.
        let (this, age) = (self.clone(), now() - start);
        _ = contexts::run_in(&None, Job::new(move || this.share(node, age, age)));
    }

    fn share(&self, node: &dyn NodeTimers, age: i64, list_age: i64) {
        let Shared { id, delay, repeats, .. } = *self.0;
        self.0.is_shared.set(true);
        self.hold_if_native();
        node.start(&TimerStart { id, delay, repeats, holds: self.0.holds.get(), age, list_age });
    }

    fn fire(&self) -> Result<(), Thrown> {
        let Some(mut callback) = self.0.callback.take() else {
            if self.0.life.get() == Life::Waiting {
                self.set_life(Life::Done);
            }
            return Ok(());
        };
        self.set_life(Life::Running);
        let ran = guarded(&mut callback);
        match self.0.life.get() {
            Life::Cleared => return ran,
            Life::Running if !self.0.repeats => self.set_life(Life::Done),
            _ => self.set_life(Life::Waiting),
        }
        self.0.callback.set(Some(callback));
        ran
    }

    /// Fires from the native lists, even if a tick has just refreshed it, as in Node.
    fn fire_natively(&self) -> Result<(), Thrown> {
        self.take_back();
        let start = self.0.repeats.then(now);
        let ran = self.fire();
        if let Some(start) = start
            && self.is_active()
        {
            self.take_back();
            self.schedule(start);
        }
        ran
    }

    fn take_back(&self) {
        state().lists.borrow_mut().unlink(self.0.id);
        if let Some(node) = self.twin() {
            self.0.is_shared.set(false);
            node.clear(self.0.id);
        }
    }
}

impl fmt::Debug for Timer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Timer({} ms)", self.0.delay)
    }
}

fn monotonic() -> Duration {
    Duration::try_from(clock_gettime(ClockId::Monotonic)).unwrap_or_default()
}

fn now() -> i64 {
    (state().stopped_at.get().unwrap_or_else(monotonic) - state().paused.get()).as_millis() as i64
}

fn find(id: u64) -> Option<Timer> {
    state().active.borrow().get(&id).cloned()
}

pub(super) fn until_next() -> Option<Duration> {
    let wait = state().lists.borrow().next_expiry()? - now();
    Some(Duration::from_millis(wait.try_into().unwrap_or(0)))
}

#[inline]
pub(super) fn run_phase() {
    let State { lists, pass_began, .. } = state();
    if lists.borrow().is_empty() {
        return;
    }
    let now = now();
    if lists.borrow().due_list(now).is_some() {
        pass_began.set(Some(now));
        // After a handled throw Node starts over, with no checkpoint before the next timer.
        while run_due(now).is_err() {}
        pass_began.set(None);
        _ = callbacks::checkpoint();
    }
}

fn run_due(now: i64) -> Result<(), Interrupted> {
    let lists = &state().lists;
    let mut first_list = true;
    while let Some(list) = { lists.borrow().due_list(now) } {
        if !std::mem::take(&mut first_list) {
            callbacks::checkpoint()?;
        }
        let mut first_timer = true;
        while let Some(id) = { lists.borrow_mut().due_timer(list, now) } {
            if !std::mem::take(&mut first_timer) {
                callbacks::checkpoint()?;
            }
            find(id).map_or(Ok(()), |timer| survive(timer.fire_natively()))?;
        }
    }
    Ok(())
}

/// Runs `load` with the clocks of timers and of time limits stopped.
pub(crate) fn without_counting_time<T>(load: impl FnOnce() -> T) -> T {
    let State { paused, stopped_at, next_node, .. } = state();
    if stopped_at.get().is_some() {
        return load();
    }
    requests::while_node_loads(|| {
        let began = monotonic();
        stopped_at.set(Some(began));
        let loaded = load();
        stopped_at.set(None);
        paused.update(|paused| paused + (monotonic() - began));
        next_node.take().map(connect);
        loaded
    })
}

/// Shares the timers, except those that the phase in progress must finish, and returns how many.
/// Node's clock cannot be stopped, so while ours stands that waits.
pub(crate) fn connect(node: &'static dyn NodeTimers) -> usize {
    let State { lists, pass_began, stopped_at, next_node, .. } = state();
    let moved = lists.borrow().waiting(pass_began.get());
    if stopped_at.get().is_some() {
        next_node.set(Some(node));
        return moved.len();
    }
    state().node.connect(node);
    let now = now();
    for entry in &moved {
        lists.borrow_mut().unlink(entry.timer);
        find(entry.timer).inspect(|timer| timer.share(node, now - entry.start, now - entry.list_start));
    }
    moved.len()
}

pub(crate) fn run_shared(id: u64) -> Result<(), Thrown> {
    find(id).map_or(Ok(()), |timer| timer.fire())
}
