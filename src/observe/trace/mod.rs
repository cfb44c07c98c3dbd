//! Traces, as the core and the observers write them.

pub mod place;
pub mod reader;
pub mod record;
pub mod wording;
