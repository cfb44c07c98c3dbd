//! A running tree of processes: what the kernel and Node say of it, and the cause that follows.
//!
//! A [`Watch`] learns from two sources. `tracer` follows forks, execs, signals and deaths with ptrace, and
//! `kernel` reads the rest from `/proc`. In each Node, the observer in `js` writes a trace, which `story` boils
//! down. Together they make a `tree` of plain facts, of which `cause` and `report` are pure functions.

mod cause;
mod findings;
pub mod gate;
mod gather;
mod injection;
mod inspector;
pub mod kernel;
mod names;
pub mod observer;
mod pipes;
mod question;
mod report;
mod signals;
mod story;
pub mod trace;
mod tracer;
mod tree;
mod visit;
mod watch;

pub use kernel::{children, descendants};
pub use report::Report;
pub use signals::{End, asks_to_stop};
pub use visit::visit;
pub use watch::{Occasion, Watch};

/// The observer of a stock scriptc binary, as C source.
pub const STOCK_SCRIPTC: &str = include_str!("stock_scriptc.c");
