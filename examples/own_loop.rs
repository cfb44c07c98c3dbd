//! A program that keeps its own loop, here tokio's, and polls procstate's one descriptor in it.
//!
//! `cargo run --example own_loop --no-default-features`

use procstate::{Process, Signal};
use tokio::io::unix::AsyncFd;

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

    tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
        let descriptor = AsyncFd::new(process.descriptor())?;
        loop {
            descriptor.readable().await?.clear_ready();
            process.dispatch();
        }
    })
}
