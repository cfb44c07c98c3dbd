//! Timeouts and intervals, in native lists before the switch and in Node's after it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use super::engine::{Control, Engine, TimerStart};
use super::jobs::{Interrupted, Job};
use super::thrown::guarded;
use super::{Core, Process};
use crate::state::timer_lists::TimerLists;
use crate::{Outcome, Thrown};

type Callback = Box<dyn FnMut() -> Result<(), Thrown>>;

/// A timeout or an interval. Dropping the handle does not clear it.
#[derive(Clone)]
pub struct Timer(Rc<Shared>);

struct Shared {
    core: &'static Core,
    id: u64,
    delay: u32,
    repeats: bool,
    holds: Cell<bool>,
    /// `None` while it runs, and once it is cleared.
    callback: Cell<Option<Callback>>,
    life: Cell<Life>,
    /// Whether it has a twin in Node's lists.
    placed: Cell<bool>,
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
pub(crate) struct Timers {
    lists: RefCell<TimerLists>,
    /// Those that are waiting or running.
    active: RefCell<BTreeMap<u64, Timer>>,
    /// How many of them hold the loop.
    holding: Cell<usize>,
    /// When the native timers phase that is in progress began.
    pass_began: Cell<Option<i64>>,
    /// Time spent loading Node, which timers do not count.
    paused: Cell<Duration>,
}

impl Process {
    /// `setTimeout`. The delay is in whole milliseconds; one under 1 or over 2³¹ − 1 counts as 1.
    pub fn set_timeout<O: Outcome>(
        self,
        delay: Duration,
        mut callback: impl FnMut() -> O + 'static,
    ) -> Timer {
        Timer::start(self.0, delay, false, Box::new(move || callback().into_result()))
    }

    /// `setInterval`. Each period counts from the start of the call before.
    pub fn set_interval<O: Outcome>(
        self,
        period: Duration,
        mut callback: impl FnMut() -> O + 'static,
    ) -> Timer {
        Timer::start(self.0, period, true, Box::new(move || callback().into_result()))
    }
}

impl Timer {
    fn start(core: &'static Core, delay: Duration, repeats: bool, callback: Callback) -> Self {
        let delay = i32::try_from(delay.as_millis()).map_or(1, |ms| ms.unsigned_abs().max(1));
        let timer = Self(Rc::new(Shared {
            core,
            id: core.new_id(),
            delay,
            repeats,
            holds: Cell::new(true),
            callback: Cell::new(Some(callback)),
            life: Cell::new(Life::Done),
            placed: Cell::new(false),
            silenced: Cell::new(false),
        }));
        timer.refresh();
        timer
    }

    /// Starts the full delay again, even if the timeout has fired. A cleared timer never fires.
    pub fn refresh(&self) {
        match (self.0.life.get(), self.twin()) {
            (Life::Cleared, _) => {}
            (_, Some(engine)) => {
                self.set_life(Life::Waiting);
                engine.control_timer(self.0.id, Control::Refresh);
            }
            (_, None) => self.schedule(self.0.core.timers.now()),
        }
    }

    /// Counts the delay from `elapsed` ago, for a foreign loop that hands a running timer over.
    /// Later periods and refreshes take the full delay. Has no effect once Node is loaded.
    pub fn backdate(&self, elapsed: Duration) {
        let timers = &self.0.core.timers;
        if self.0.life.get() == Life::Waiting && self.0.core.engine().is_none() {
            timers.lists.borrow_mut().unlink(self.0.id);
            timers.lists.borrow_mut().drop_list_if_empty(self.0.delay);
            let elapsed = i32::try_from(elapsed.as_millis()).unwrap_or(i32::MAX);
            self.schedule(timers.now() - i64::from(elapsed));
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
        let mut lists = timer.core.timers.lists.borrow_mut();
        lists.unlink(timer.id);
        // Node leaves an unref'd timer's list behind, where it keeps its place among the lists.
        if timer.holds.get() {
            lists.drop_list_if_empty(timer.delay);
        }
        drop(lists);
        if let Some(engine) = twin {
            engine.control_timer(timer.id, Control::Clear);
        }
        drop(timer.callback.take());
    }

    /// `ref` or `unref`: whether the timer keeps the process alive.
    pub fn set_ref(&self, holds: bool) {
        if self.0.holds.replace(holds) != holds && self.is_active() {
            self.count_as_holding(holds);
            if let Some(engine) = self.twin() {
                engine.control_timer(self.0.id, Control::set_ref(holds));
            }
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

    fn twin(&self) -> Option<&'static dyn Engine> {
        self.0.core.engine().filter(|_| self.0.placed.get())
    }

    fn count_as_holding(&self, holds: bool) {
        let holding = &self.0.core.timers.holding;
        holding.update(|count| if holds { count + 1 } else { count - 1 });
    }

    fn set_life(&self, life: Life) {
        let was_active = self.is_active();
        self.0.life.set(life);
        if was_active == self.is_active() {
            return;
        }
        if self.0.holds.get() {
            self.count_as_holding(!was_active);
        }
        let mut active = self.0.core.timers.active.borrow_mut();
        if was_active {
            active.remove(&self.0.id);
            self.0.placed.set(false);
        } else {
            active.insert(self.0.id, self.clone());
        }
    }

    fn schedule(&self, start: i64) {
        let (timer, lists) = (&self.0, &self.0.core.timers.lists);
        let was_active = self.is_active();
        self.set_life(Life::Waiting);
        if let Some(engine) = timer.core.engine() {
            lists.borrow_mut().unlink(timer.id);
            let (age, this) = (timer.core.timers.now() - start, self.clone());
            let place = move || this.place(engine, age, age);
            if was_active {
                // It began before Node loaded, and keeps that context: the one with no store.
                _ = timer.core.in_context(&None, Job::new(place));
            } else {
                place();
            }
        } else {
            lists.borrow_mut().insert(timer.id, timer.delay, start);
        }
    }

    fn place(&self, engine: &dyn Engine, age: i64, list_age: i64) {
        self.0.placed.set(true);
        engine.start_timer(&TimerStart {
            id: self.0.id,
            delay: self.0.delay,
            repeats: self.0.repeats,
            holds: self.0.holds.get(),
            age,
            list_age,
        });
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
        let start = self.0.repeats.then(|| self.0.core.timers.now());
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
        self.0.core.timers.lists.borrow_mut().unlink(self.0.id);
        if let Some(engine) = self.twin() {
            self.0.placed.set(false);
            engine.control_timer(self.0.id, Control::Clear);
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

impl Timers {
    fn now(&self) -> i64 {
        (monotonic() - self.paused.get()).as_millis() as i64
    }

    fn get(&self, id: u64) -> Option<Timer> {
        self.active.borrow().get(&id).cloned()
    }

    #[inline]
    pub fn hold_loop(&self) -> bool {
        self.holding.get() > 0
    }

    pub fn until_next(&self) -> Option<Duration> {
        let wait = self.lists.borrow().next_expiry()? - self.now();
        Some(Duration::from_millis(wait.try_into().unwrap_or(0)))
    }
}

impl Core {
    #[inline]
    pub(super) fn run_timers_phase(&'static self) {
        if self.timers.lists.borrow().is_empty() {
            return;
        }
        let now = self.timers.now();
        if self.timers.lists.borrow().due_list(now).is_some() {
            self.timers.pass_began.set(Some(now));
            // After a handled throw Node starts over, with no checkpoint before the next timer.
            while self.run_due_timers(now).is_err() {}
            self.timers.pass_began.set(None);
            _ = self.checkpoint();
        }
    }

    fn run_due_timers(&'static self, now: i64) -> Result<(), Interrupted> {
        let lists = &self.timers.lists;
        let mut first_list = true;
        while let Some(list) = { lists.borrow().due_list(now) } {
            if !std::mem::take(&mut first_list) {
                self.checkpoint()?;
            }
            let mut first_timer = true;
            while let Some(id) = { lists.borrow_mut().due_timer(list, now) } {
                if !std::mem::take(&mut first_timer) {
                    self.checkpoint()?;
                }
                if let Some(timer) = self.timers.get(id) {
                    self.survive(timer.fire_natively())?;
                }
            }
        }
        Ok(())
    }
}

#[cfg(feature = "node")]
impl Core {
    /// Runs `load` with the timers' clock stopped.
    pub fn without_counting_time<T>(&self, load: impl FnOnce() -> T) -> T {
        let began = monotonic();
        let loaded = load();
        self.timers.paused.update(|paused| paused + (monotonic() - began));
        loaded
    }

    /// Moves the timers into Node's lists, except those that the phase in progress must finish.
    pub(super) fn place_timers(&self, engine: &dyn Engine) -> usize {
        let (timers, now) = (&self.timers, self.timers.now());
        let departures = timers.lists.borrow_mut().depart(timers.pass_began.get());
        for departure in &departures {
            if let Some(timer) = timers.get(departure.timer) {
                timer.place(engine, now - departure.start, now - departure.list_start);
            }
        }
        departures.len()
    }

    pub fn run_placed_timer(&self, id: u64) -> Result<(), Thrown> {
        self.timers.get(id).map_or(Ok(()), |timer| timer.fire())
    }
}
