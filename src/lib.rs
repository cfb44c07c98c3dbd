//! One owner for a process's signals, listeners, exit code, children and event loop.
