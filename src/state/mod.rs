//! Decisions, as pure data: no system calls, no callbacks run here, and time is passed in.

pub(crate) mod audit;
pub(crate) mod checkpoint;
pub(crate) mod event;
pub(crate) mod exit;
pub(crate) mod hand_over;
pub(crate) mod liveness;
pub(crate) mod phases;
pub(crate) mod registry;
pub(crate) mod reports;
pub(crate) mod signal;
#[cfg_attr(not(feature = "node"), allow(dead_code))]
pub(crate) mod time_limits;
pub(crate) mod timer_lists;
