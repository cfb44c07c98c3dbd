//! The process's state as other threads reach it. No executor is needed, and any will do.

mod child;
mod handle;
mod reply;
mod signals;
mod watchdog;

pub use child::RemoteChild;
pub use handle::Remote;
pub use reply::Reply;
pub use signals::Signals;
