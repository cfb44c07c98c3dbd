//! Drills: the ways in which real life stops a service, each written as a case file and then played.
//!
//! [`Service::survey`] learns how a command starts and answers, and [`Drill::play`] gives a [`Finding`].

mod case;
mod finding;
mod list;
mod survey;

pub use case::{Order, file_name};
pub use finding::{Finding, Grade};
pub use list::Drill;
pub use survey::Service;
