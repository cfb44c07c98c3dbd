//! The operations that tokio has. Usage: `OPERATION COUNT`; prints nanoseconds per operation.

use std::time::Instant;

use nix::sys::signal::{Signal, kill};
use tokio::signal::unix::{SignalKind, signal};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [operation, count] = &arguments[..] else { return Err("usage: OPERATION COUNT".into()) };
    let count: u32 = count.parse()?;
    tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
        let (mut deliveries, own_pid) = (signal(SignalKind::user_defined2())?, nix::unistd::getpid());
        let began = Instant::now();
        for _ in 0..count {
            if operation == "signal" {
                kill(own_pid, Signal::SIGUSR2)?;
                deliveries.recv().await;
            } else {
                tokio::process::Command::new("/bin/true").status().await?;
            }
        }
        println!("{}", began.elapsed().as_nanos() as f64 / f64::from(count));
        Ok(())
    })
}
