//! A program that keeps its own loop, and polls procstate's one descriptor in it.
//!
//! `cargo run --example own_loop --no-default-features`

use procstate::{Process, Signal};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let process = Process::current()?;
    let heard = std::cell::Cell::new(0);
    process.on(Signal::HUP, move |_| {
        heard.update(|count| count + 1);
        println!("reload {}", heard.get());
    })?;
    process.once(Signal::TERM, move |_| process.exit(Some(0)))?;

    // Each of these is heard, in this order.
    for signal in [Signal::HUP, Signal::HUP, Signal::HUP, Signal::TERM] {
        process.raise(signal)?;
    }

    let descriptor = process.descriptor();
    loop {
        retry_on_intr(|| poll(&mut [PollFd::new(&descriptor, PollFlags::IN)], None))?;
        process.dispatch();
    }
}
