//! The `procstate` command.

fn main() {}
