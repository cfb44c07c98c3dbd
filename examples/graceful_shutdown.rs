//! Signals, exit and children, with no Node: a supervisor that passes SIGTERM on to its child.
//!
//! `cargo run --example graceful_shutdown --no-default-features`

use std::time::Duration;

use procstate::{ChildStatus, Command, Emitted, Event, Process, Signal};

fn main() -> procstate::Result<()> {
    let process = Process::current()?;

    let worker = process.spawn(Command::new("sleep").arg("600"), move |status| {
        println!("the worker ended: {status:?}");
        process.set_exit_code(Some(i32::from(status != ChildStatus::Signaled(Signal::TERM))));
    })?;
    // Once, so that a second SIGTERM kills the supervisor itself.
    process.once(Signal::TERM, move |_| {
        println!("stopping the worker");
        worker.kill(Signal::TERM).map(drop)
    })?;
    process.on(Event::Exit, |emitted| {
        if let Emitted::Code(code) = emitted {
            println!("leaving with {code}");
        }
    })?;

    // Stands in for an operator.
    process.set_timeout(Duration::from_millis(10), move || process.raise(Signal::TERM));
    process.run()
}
