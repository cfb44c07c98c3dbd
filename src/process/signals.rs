//! Arming signals, and turning queued deliveries into emits.

use std::cell::{Cell, RefCell};

use rustix::process::Pid;

use super::jobs::Job;
use super::trace::Record;
use super::{Core, Process};
use crate::sys::dispositions::{self, Claim, Disposition};
use crate::sys::handler::Delivery;
use crate::sys::{lifetime, send};
use crate::{Emitted, Error, Event, Result, Signal};

/// libuv reads this many deliveries at a time, and reads again only after a full batch.
const BATCH: u64 = 32;

pub(crate) struct Signals {
    /// By event key: the queue position from which deliveries count, while the name is armed.
    armed_since: [Cell<Option<u64>>; 256],
    claims: RefCell<[Claim; Signal::MAX as usize + 1]>,
    /// Whether children need SIGCHLD caught, with or without a listener.
    children_need_sigchld: Cell<bool>,
    overflow_recorded: Cell<u64>,
}

impl Default for Signals {
    fn default() -> Self {
        Self {
            armed_since: [const { Cell::new(None) }; _],
            claims: RefCell::new(std::array::from_fn(|_| Claim::default())),
            children_need_sigchld: Cell::new(false),
            overflow_recorded: Cell::new(0),
        }
    }
}

impl Signals {
    fn since(&self, signal: Signal) -> &Cell<Option<u64>> {
        &self.armed_since[usize::from(Event::Signal(signal).key())]
    }

    pub fn is_armed(&self, signal: Signal) -> bool {
        self.since(signal).get().is_some()
    }

    /// Whether any name of this number is armed.
    pub fn is_queued(&self, signal: Signal) -> bool {
        signal.all_names().any(|name| self.is_armed(name))
    }

    pub fn needs_handler(&self, signal: Signal) -> bool {
        self.is_queued(signal) || (signal == Signal::CHLD && self.children_need_sigchld.get())
    }
}

impl Process {
    /// Sends a signal to one process.
    ///
    /// # Errors
    /// [`Error::InvalidPid`] for an id that would mean a group, and [`Error::Os`] if there is no
    /// such process or it may not be signalled.
    pub fn kill(self, pid: u32, signal: Signal) -> Result<()> {
        let target = i32::try_from(pid).ok().and_then(Pid::from_raw);
        let target = target.ok_or(Error::InvalidPid(pid))?.as_raw_pid();
        send::kill(target, signal.number())
            .map_err(|error| Error::os(format!("send {signal} to process {pid}"), error))
    }

    /// Sends a signal to this process. Its listeners run in the next poll phase.
    ///
    /// # Errors
    /// [`Error::Os`] if the kernel's queue of real-time signals is full.
    pub fn raise(self, signal: Signal) -> Result<()> {
        self.kill(lifetime::own_pid(), signal)
    }

    /// How many deliveries were lost so far because 4096 were already waiting.
    #[must_use]
    pub fn lost_deliveries(self) -> u64 {
        self.0.inbox.queue.overflow()
    }
}

impl Core {
    pub fn is_armed(&self, signal: Signal) -> bool {
        self.signals.is_queued(signal)
    }

    /// Arming is state of its own: a name can be armed with no listener, and the reverse.
    pub fn arm(&self, signal: Signal) -> Result<()> {
        if !signal.is_catchable() {
            return Err(Error::Uncatchable(signal));
        }
        if self.signals.is_armed(signal) {
            return Ok(());
        }
        let since = self.inbox.queue.end();
        dispositions::set_queued(signal.number(), true);
        self.take_handler(signal, false).inspect_err(|_| dispositions::set_queued(signal.number(), false))?;
        self.signals.since(signal).set(Some(since));
        Ok(())
    }

    /// Deliveries that are still queued are dropped, even if the name is armed again at once.
    pub fn disarm(&self, signal: Signal) {
        if let Some(since) = self.signals.since(signal).take() {
            self.give_up_handler(signal);
            dispositions::set_queued(signal.number(), self.signals.is_queued(signal));
            self.linger(self.inbox.last_waiting(signal.number()).filter(|&position| position >= since));
        }
    }

    /// For children that have no pidfd, or whose statuses the kernel would throw away.
    pub(super) fn catch_sigchld_for_children(&self, needed: bool) {
        let need = &self.signals.children_need_sigchld;
        if needed && !need.get() {
            need.set(self.take_handler(Signal::CHLD, true).is_ok());
        } else if !needed && need.take() {
            self.give_up_handler(Signal::CHLD);
        }
    }

    fn take_handler(&self, signal: Signal, keep_ignored: bool) -> Result<()> {
        if self.signals.needs_handler(signal) {
            return Ok(());
        }
        let number = signal.number();
        self.signals.claims.borrow_mut()[number as usize]
            .install(number, keep_ignored)
            .map_err(|error| Error::os(format!("catch {signal}"), error))?;
        if signal == Signal::CHLD {
            self.rise_above_libuv();
        }
        let to = Disposition::Caught;
        self.record(|| Record::Disposition { signal, to });
        Ok(())
    }

    pub(super) fn rise_above_libuv(&self) {
        let claim = &mut self.signals.claims.borrow_mut()[libc::SIGCHLD as usize];
        if let Some(engine) = self.engine()
            && !claim.is_above_libuv()
        {
            claim.rise_above_libuv(|| engine.pin_libuv_sigchld(true));
        }
    }

    fn give_up_handler(&self, signal: Signal) {
        if self.signals.needs_handler(signal) {
            return;
        }
        let claim = &mut self.signals.claims.borrow_mut()[signal.number() as usize];
        let to = match self.engine() {
            Some(engine) if claim.is_above_libuv() => claim.leave_libuv(|| engine.pin_libuv_sigchld(false)),
            _ => claim.remove(signal.number()),
        };
        self.record(|| Record::Disposition { signal, to });
    }

    #[inline]
    pub(super) fn has_deliveries(&self) -> bool {
        self.inbox.queue.peek().is_some()
    }

    /// Emits the deliveries that are waiting. One that a listener raises waits for the next turn.
    ///
    /// `children` runs at the point where the first child ended, or last. With `None`, this stops
    /// at that point.
    pub(super) fn dispatch_deliveries(&'static self, mut children: Option<&dyn Fn()>) {
        self.record_overflow();
        let queue = &self.inbox.queue;
        let mut past_children = false;
        while let Some((first, _)) = queue.peek() {
            let end = self.poll.read_limit.get().unwrap_or_else(|| queue.end());
            let count = end.saturating_sub(first).min(BATCH);
            for _ in 0..count {
                let mut delivery = self.inbox.take(past_children);
                if delivery.is_none() && !past_children {
                    let Some(report) = children.take() else { return };
                    report();
                    past_children = true;
                    delivery = self.inbox.take(true);
                }
                delivery.into_iter().for_each(|delivery| self.deliver(&delivery));
            }
            if count < BATCH {
                break;
            }
        }
        children.into_iter().for_each(|report| report());
    }

    fn deliver(&'static self, delivery: &Delivery) {
        let Ok(first_name) = Signal::from_number(delivery.number) else {
            return;
        };
        let mut heard = false;
        for signal in first_name.all_names() {
            let since = self.signals.since(signal).get();
            if since.is_none_or(|since| delivery.position < since) {
                continue;
            }
            heard = true;
            let event = Event::Signal(signal);
            if self.trace().is_some() {
                self.audit_event(event, &mut Vec::new());
                self.record_lazily(true, || Record::Delivery { event });
            }
            match self.view_of(event) {
                Some(engine) => engine.deliver(signal),
                None => {
                    let emit = move || self.emit(event, &Emitted::Signal(signal)).map(drop);
                    self.run_callback(&None, Job::new(emit));
                }
            }
        }
        if !heard {
            let (event, reason) = (first_name.into(), "disarmed");
            self.record(|| Record::Drop { event, reason });
        }
    }

    fn record_overflow(&self) {
        let total = self.inbox.queue.overflow();
        let count = total - self.signals.overflow_recorded.replace(total);
        if count > 0 {
            self.record(|| Record::Overflow { count });
        }
    }

    /// Traces what the process leaves in the queue when it ends.
    pub(super) fn record_undelivered(&self) {
        self.record_overflow();
        while self.trace().is_some()
            && let Some(delivery) = self.inbox.take(true)
            && let Ok(signal) = Signal::from_number(delivery.number)
        {
            let (event, reason) = (signal.into(), "exit");
            self.record(|| Record::Drop { event, reason });
        }
    }
}
