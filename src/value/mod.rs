//! JavaScript values for native code: one layer under the Rust API, the C ABI and compiled programs.
//!
//! An object stays in a table on Node's side, and a [`Value`] holds its slot there. Node-API's
//! functions for properties, types and references each cost as much as a whole call, so we use few of
//! them: native code writes what it wants on a `tape`, and one `crossing` has
//! `bootstrap-js/values.cjs` carry it out.

mod codes;
pub(crate) mod crossing;
pub(crate) mod functions;
pub(crate) mod handle;
pub(crate) mod island;
pub(crate) mod json_calls;
mod lent;
mod napi;
pub(crate) mod operations;
mod page;
pub(crate) mod tape;

pub use handle::{Kind, Value};
pub use island::Island;
pub use json_calls::{Arg, Function};
