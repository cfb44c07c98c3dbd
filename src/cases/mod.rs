//! A case is a program that can run both on procstate and on stock Node, or a case file that says how
//! to drive a program and, perhaps, what it must do.
//!
//! [`Case::read`] gives a [`Definition`], whose invocations a `Runner` plays, and [`judge`] gives a verdict.

pub mod binary;
mod bless;
mod cause;
mod definition;
mod diff;
mod discover;
pub mod drill;
mod expect;
mod file;
mod judge;
mod marks;
mod packages;
mod pattern;
mod place;
mod program;
pub mod runner;
mod runtime;
pub mod scenario;
mod settings;
mod spread;
mod uncaught;
mod verdict;

pub use bless::bless;
pub use cause::Diagnosis;
pub use definition::{Definition, Oracle, Plan};
pub use diff::{describe_difference, describe_shortfall, describe_unfinished, listed_sleeps};
pub use discover::{Case, discover};
pub use judge::judge;
pub use marks::Marks;
pub use place::Place;
pub use program::{Kind, Program};
pub use runtime::OtherRuntime;
pub use verdict::{Expected, Judgement, Verdict};
