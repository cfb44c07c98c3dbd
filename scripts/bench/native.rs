//! Each operation through the Rust API. Usage: `OPERATION COUNT [CHAINS]`; prints nanoseconds per
//! operation. Chains run with Node loaded.

use std::cell::Cell;
use std::time::Instant;

use procstate::{Command, Process, Signal, Thrown};
use serde_json::json;

const ISLAND: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/bench/operations.cjs");

type Done = Result<(), Thrown>;

struct Run {
    process: Process,
    count: u32,
    left: Cell<u32>,
    began: Instant,
}

impl Run {
    /// Counts one operation, and ends the program after the last.
    fn step(&self) {
        self.left.update(|left| left - 1);
        if self.left.get() == 0 {
            println!("{}", self.began.elapsed().as_nanos() as f64 / f64::from(self.count));
            _ = self.process.exit(None);
        }
    }

    fn tick(&'static self) {
        self.step();
        self.process.next_tick(|| self.tick());
    }

    fn immediate(&'static self) {
        self.step();
        self.process.set_immediate(|| self.immediate());
    }

    async fn awaits(&self) -> Done {
        loop {
            self.step();
            self.process.resolved(()).await?;
        }
    }

    fn spawn(&'static self) -> Done {
        self.process.spawn(&Command::new("/bin/true"), |_| {
            self.step();
            self.spawn()
        })?;
        Ok(())
    }

    fn signal(&'static self) -> Done {
        self.process.on(Signal::USR2, |_| {
            self.step();
            self.process.raise(Signal::USR2)
        })?;
        Ok(self.process.raise(Signal::USR2)?)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [operation, count, chains @ ..] = &arguments[..] else {
        return Err("usage: OPERATION COUNT [CHAINS]".into());
    };
    let (process, count) = (Process::current()?, count.parse()?);
    process.adopt_node_startup()?;
    if !chains.is_empty() {
        process.island().load()?;
    }
    let run = &*Box::leak(Box::new(Run { process, count, left: Cell::new(count), began: Instant::now() }));
    let _hold = process.hold();
    for _ in 0..chains.first().map_or(Ok(1), |chains| chains.parse())? {
        match operation.as_str() {
            "tick" => run.tick(),
            "immediate" => run.immediate(),
            "await" => drop(process.start_task(run.awaits())),
            "spawn" => run.spawn()?,
            "signal" => run.signal()?,
            "island-immediate" => {
                process.island().call_sync(
                    ISLAND,
                    "time",
                    [json!("immediate").into(), json!(count).into()],
                )?;
            }
            other => return Err(format!("no operation is called {other}").into()),
        }
    }
    process.run()
}
