//! One piece of the program's native code, waiting to be run.

use std::rc::Rc;

use super::thrown::{Outcome, Thrown, guarded};

pub(crate) enum Job {
    Boxed(Box<dyn FnOnce() -> Result<(), Thrown>>),
    /// Needs no allocation.
    Plain(fn(usize, usize) -> Result<(), Thrown>, usize, usize),
    Shared(Rc<dyn Resume>),
}

/// Something that is queued again and again, such as a task.
pub(crate) trait Resume {
    fn resume(self: Rc<Self>) -> Result<(), Thrown>;
}

impl Job {
    #[inline]
    pub fn new<O: Outcome>(callback: impl FnOnce() -> O + 'static) -> Self {
        Self::Boxed(Box::new(move || callback().into_result()))
    }

    #[inline(always)]
    pub fn run(self) -> Result<(), Thrown> {
        match self {
            Self::Boxed(callback) => guarded(callback),
            Self::Plain(callback, first, second) => guarded(move || callback(first, second)),
            Self::Shared(shared) => guarded(|| shared.resume()),
        }
    }
}
