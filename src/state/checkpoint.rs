//! The order of a checkpoint, which is Node's work after each callback: ticks, then microtasks,
//! until both queues are empty, and then the promises that were rejected with no handler.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Queue {
    Ticks,
    Microtasks,
    Rejections,
}

impl Queue {
    /// Where to go on once this queue is empty, or `None` if the checkpoint is over.
    #[inline]
    pub fn next(has_work: impl Fn(Self) -> bool) -> Option<Self> {
        [Self::Ticks, Self::Microtasks, Self::Rejections].into_iter().find(|&queue| has_work(queue))
    }
}
