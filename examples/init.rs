//! A container's init. It passes signals on to one program, reaps orphans, and exits with that
//! program's code, or 128 plus its signal.
//!
//! `cargo run --example init --no-default-features -- PROGRAM [ARGS]...`

use std::cell::OnceCell;
use std::error::Error;
use std::rc::Rc;

use procstate::{Child, ChildStatus, Command, Process, Signal};

/// Signals that cannot be caught, or that are about this process itself.
#[rustfmt::skip]
const NOT_PASSED_ON: [Signal; 12] = [
    Signal::KILL, Signal::STOP, Signal::CHLD, Signal::TTIN, Signal::TTOU, Signal::ABRT,
    Signal::SEGV, Signal::BUS, Signal::ILL, Signal::FPE, Signal::TRAP, Signal::SYS,
];

fn main() -> Result<(), Box<dyn Error>> {
    let mut words = std::env::args_os().skip(1);
    let mut command = Command::new(words.next().ok_or("usage: init PROGRAM [ARGS]...")?);
    command.args(words).foreground();

    let process = Process::current()?;
    process.reap_orphans()?;
    let child = Rc::new(OnceCell::<Child>::new());
    let signals = (1..32).flat_map(Signal::from_number).chain((0..=30).flat_map(Signal::realtime));
    for signal in signals.filter(|signal| !NOT_PASSED_ON.contains(signal)) {
        let child = Rc::clone(&child);
        process.on(signal, move |_| _ = child.get().map(|child| child.kill(signal)))?;
    }

    let started = process.spawn(&command, move |status| {
        process.exit(Some(match status {
            ChildStatus::Exited(code) => code,
            ChildStatus::Signaled(signal) => 128 + signal.number(),
            _ => 1,
        }))
    });
    match started {
        Ok(started) => _ = child.set(started),
        Err(error) => {
            eprintln!("init: {error}");
            let is_missing = matches!(error, procstate::Error::Os { source, .. } if source.kind() == std::io::ErrorKind::NotFound);
            process.set_exit_code(Some(if is_missing { 127 } else { 126 }));
        }
    }
    process.run()
}
