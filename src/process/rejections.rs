//! Rejected native promises that have no handler yet.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Core;
use super::engine::{Engine, Held};
use super::jobs::Interrupted;
use crate::{Emitted, Event, Origin, Thrown};

pub(crate) struct Rejection {
    reason: Thrown,
    handled: Cell<bool>,
    /// The island promise that stands for this one after the switch.
    mirror: Cell<Option<Held>>,
}

#[derive(Default)]
pub(crate) struct Rejections(RefCell<Vec<Rc<Rejection>>>);

impl Rejections {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// Leaves the pending ones to Node.
    pub(super) fn mirror(&self, engine: &dyn Engine) {
        for rejection in self.0.take() {
            if !rejection.handled.get() {
                let mirror = engine.mirror_rejection(&rejection.reason);
                rejection.mirror.set(mirror);
            }
        }
    }
}

impl Core {
    /// It is reported after the next checkpoint, unless `rejection_handled` comes first.
    pub fn track_rejection(&self, reason: Thrown) -> Rc<Rejection> {
        let rejection = Rc::new(Rejection { reason, handled: Cell::new(false), mirror: Cell::new(None) });
        self.rejections.0.borrow_mut().push(Rc::clone(&rejection));
        if let Some(engine) = self.engine() {
            self.rejections.mirror(engine);
        }
        rejection
    }

    pub fn rejection_handled(&self, rejection: &Rejection) {
        rejection.handled.set(true);
        if let (Some(mirror), Some(engine)) = (rejection.mirror.take(), self.engine()) {
            engine.rejection_handled(&mirror);
        }
    }

    /// As in Node, the whole batch is reported with no job in between, and a listener's throw
    /// loses the rest of it.
    pub(super) fn report_rejections(&'static self) -> Result<(), Interrupted> {
        let mut batch = self.rejections.0.take();
        batch.retain(|rejection| !rejection.handled.get());
        for rejection in batch {
            let reason = &rejection.reason;
            if let Some(engine) = self.engine() {
                engine.report_rejection(reason).then_some(()).ok_or(Interrupted)?;
                continue;
            }
            let emitted = Emitted::Rejection(reason.clone());
            match self.emit(Event::UnhandledRejection, &emitted) {
                Ok(true) => {}
                Ok(false) => self.report_uncaught(&as_error(reason), Origin::UnhandledRejection),
                Err(thrown) => self.survive(Err(thrown))?,
            }
        }
        Ok(())
    }
}

fn as_error(reason: &Thrown) -> Thrown {
    if !reason.name().is_empty() {
        return reason.clone();
    }
    Thrown::new(format!("a promise was rejected with \"{reason}\" and had no handler"))
        .with_name("UnhandledPromiseRejection")
        .with_code("ERR_UNHANDLED_REJECTION")
}
