//! Immediates, and the check phase that runs them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};

use super::engine::{Control, Engine};
use super::jobs::{Interrupted, Job};
use super::{Core, Process};
use crate::Outcome;

/// A callback that waits for the next check phase. Dropping the handle does not clear it.
#[derive(Clone, Copy, Debug)]
pub struct Immediate {
    pub(crate) process: Process,
    pub(crate) id: u64,
}

struct Slot {
    id: u64,
    /// `None` once it is cleared.
    job: Option<Job>,
    holds: bool,
}

#[derive(Default)]
pub(crate) struct Immediates {
    /// By rising id.
    native: RefCell<VecDeque<Slot>>,
    /// How many at the front of `native` belong to the native check phase in progress.
    in_phase: Cell<usize>,
    /// How many in `native` hold the loop.
    holding: Cell<usize>,
    /// Those that have a place in Node's list.
    placed: RefCell<BTreeMap<u64, Slot>>,
}

impl Process {
    /// `setImmediate`.
    #[inline]
    pub fn set_immediate<O: Outcome>(self, callback: impl FnOnce() -> O + 'static) -> Immediate {
        self.0.queue_immediate(Job::new(callback))
    }
}

impl Immediate {
    /// `clearImmediate`.
    pub fn clear(&self) {
        drop(self.edit(Control::Clear, false));
    }

    /// `ref` or `unref`: whether it keeps the process alive, and the loop from sleeping.
    pub fn set_ref(&self, holds: bool) {
        self.edit(Control::set_ref(holds), holds);
    }

    /// `hasRef`, which is false once it has run or was cleared.
    #[must_use]
    pub fn has_ref(&self) -> bool {
        let immediates = &self.process.0.immediates;
        let native = immediates.with_native(self.id, |slot| slot.holds);
        let placed = || Some(immediates.placed.borrow().get(&self.id)?.holds);
        native.or_else(placed).unwrap_or(false)
    }

    /// Returns a cleared job, to be dropped where nothing is borrowed.
    fn edit(&self, control: Control, holds: bool) -> Option<Job> {
        let (core, clears) = (self.process.0, matches!(control, Control::Clear));
        let immediates = &core.immediates;
        let native = immediates.with_native(self.id, |slot| {
            let held = std::mem::replace(&mut slot.holds, holds);
            let holding = &immediates.holding;
            holding.update(|count| count + usize::from(holds) - usize::from(held));
            slot.job.take_if(|_| clears)
        });
        if let Some(cleared) = native {
            return cleared;
        }
        let mut slot = immediates.placed.borrow_mut().remove(&self.id)?;
        core.engine()?.control_immediate(self.id, control);
        if clears {
            return slot.job;
        }
        slot.holds = holds;
        immediates.placed.borrow_mut().insert(self.id, slot);
        None
    }
}

impl Immediates {
    fn with_native<T>(&self, id: u64, visit: impl FnOnce(&mut Slot) -> T) -> Option<T> {
        let mut native = self.native.borrow_mut();
        let index = native.binary_search_by_key(&id, |slot| slot.id).ok()?;
        native.get_mut(index).filter(|slot| slot.job.is_some()).map(visit)
    }

    #[inline]
    fn pop(&self) -> Option<Job> {
        let slot = self.native.borrow_mut().pop_front()?;
        self.holding.update(|count| count - usize::from(slot.holds));
        slot.job
    }

    #[inline]
    pub fn hold_loop(&self) -> bool {
        self.holding.get() > 0
    }

    #[inline]
    pub fn unplaced(&self) -> usize {
        self.native.borrow().len() - self.in_phase.get()
    }

    #[inline]
    pub fn has_unplaced(&self) -> bool {
        self.unplaced() > 0
    }

    /// Skips cleared ones, and says whether the phase has any left.
    #[inline]
    fn phase_continues(&self) -> bool {
        let is_cleared = |slot: &Slot| slot.job.is_none();
        while self.in_phase.get() > 0 && self.native.borrow().front().is_some_and(is_cleared) {
            self.in_phase.update(|count| count - 1);
            self.pop();
        }
        self.in_phase.get() > 0
    }
}

impl Core {
    #[inline]
    pub fn queue_immediate(&'static self, job: Job) -> Immediate {
        let id = self.new_id();
        self.immediates.native.borrow_mut().push_back(Slot { id, job: Some(job), holds: true });
        self.immediates.holding.update(|count| count + 1);
        Immediate { process: Process(self), id }
    }

    pub(super) fn place_immediates(&self, engine: &dyn Engine) {
        let immediates = &self.immediates;
        let staying = immediates.in_phase.get();
        while let Some(slot) = { immediates.native.borrow_mut().remove(staying) } {
            let (id, holds) = (slot.id, slot.holds);
            immediates.holding.update(|count| count - usize::from(holds));
            if slot.job.is_some() {
                immediates.placed.borrow_mut().insert(id, slot);
                engine.place_immediate(id, holds);
            }
        }
    }

    /// Returns false if Node was loaded and has the whole phase to run.
    #[inline]
    pub(super) fn run_check_phase(&'static self) -> bool {
        _ = self.checkpoint();
        if self.engine().is_some() {
            return false;
        }
        // After a handled throw Node starts over, with no checkpoint before the next immediate.
        // If the batch is used up by then, it takes the next turn's.
        loop {
            if !self.immediates.phase_continues() {
                if let Some(engine) = self.engine() {
                    engine.restart_check_phase();
                    return true;
                }
                self.immediates.in_phase.set(self.immediates.unplaced());
            }
            if self.run_batch().is_ok() {
                return true;
            }
        }
    }

    #[inline]
    fn run_batch(&'static self) -> Result<(), Interrupted> {
        let immediates = &self.immediates;
        while immediates.phase_continues() {
            immediates.in_phase.update(|count| count - 1);
            self.survive(immediates.pop().map_or(Ok(()), Job::run))?;
            if immediates.phase_continues() {
                self.checkpoint()?;
            } else {
                _ = self.checkpoint();
            }
        }
        Ok(())
    }

    /// An immediate's placeholder has come up.
    ///
    /// If all it does is queue one more, and the turn in between would run nothing, that one runs
    /// here.
    #[cfg(feature = "node")]
    pub fn run_placed_immediate(&'static self, id: u64) -> Result<(), crate::Thrown> {
        let immediates = &self.immediates;
        let slot = immediates.placed.borrow_mut().remove(&id);
        slot.and_then(|slot| slot.job).map_or(Ok(()), Job::run)?;
        for _ in 0..super::hosted::SKIPPED_TURNS {
            let alone = immediates.unplaced() == 1 && immediates.hold_loop();
            if !alone || self.has_jobs() || !self.next_poll_is_empty() {
                break;
            }
            immediates.pop().map_or(Ok(()), Job::run)?;
        }
        Ok(())
    }
}
