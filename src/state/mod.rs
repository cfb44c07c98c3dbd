//! Pure data: no system calls, no callbacks run here, and time is passed in.

pub(crate) mod event;
pub(crate) mod exit;
pub(crate) mod registry;
pub(crate) mod signal;
pub(crate) mod timer_lists;
