//! Each operation through the Rust API. Usage: `OPERATION COUNT [loaded]`; prints nanoseconds per
//! operation.

use std::cell::Cell;
use std::time::{Duration, Instant};

use procstate::{Arg, Command, Emitted, Function, Listener, Placement, Process, Signal, Thrown};
use serde_json::{Value, json};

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

    fn toggle(&self) -> Done {
        let listener = Listener::new(|_| ());
        loop {
            self.process.add_listener(Signal::USR2, &listener, Placement::default())?;
            self.process.off(Signal::USR2, &listener)?;
            self.step();
        }
    }

    /// A native tick queues an island tick, which queues a native one.
    fn alternate(&'static self) -> Done {
        let island = self.process.island();
        let native_tick = move || {
            self.step();
            island.call_sync(ISLAND, "queueTick", []).map(drop)
        };
        let island_tick = Function::new(move |_| {
            self.step();
            self.process.next_tick(native_tick);
            Ok(Value::Null)
        });
        island.call_sync(ISLAND, "setNativeStep", [Arg::from(&island_tick)])?;
        native_tick()
    }

    /// All at once, so that the cost of each shows whether it grows with their number.
    fn crowd(&'static self, of: &str) -> Done {
        for index in 0..self.count {
            match of {
                "listeners" => drop(self.process.once(Signal::USR2, |_| self.step())?),
                "timers" => {
                    let delay = Duration::from_millis(1 + u64::from(index % 3));
                    self.process.set_timeout(delay, || self.step());
                }
                _ => drop(self.process.spawn(&Command::new("/bin/true"), |_| self.step())?),
            }
        }
        self.process.emit(Signal::USR2, &Emitted::Nothing).map(drop)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [operation, count, loaded @ ..] = &arguments[..] else {
        return Err("usage: OPERATION COUNT [loaded]".into());
    };
    let (process, count) = (Process::current()?, count.parse()?);
    process.adopt_node_startup()?;
    if !loaded.is_empty() {
        process.island().call_sync(ISLAND, "load", [])?;
    }
    let run = &*Box::leak(Box::new(Run { process, count, left: Cell::new(count), began: Instant::now() }));
    let _hold = process.hold();
    match operation.as_str() {
        "tick" => run.tick(),
        "immediate" => run.immediate(),
        "await" => drop(process.start_task(run.awaits())),
        "spawn" => run.spawn()?,
        "signal" => run.signal()?,
        "toggle" => run.toggle()?,
        "alternate" => run.alternate()?,
        "island-immediate" => {
            process.island().call_sync(ISLAND, "time", [json!("immediate").into(), json!(count).into()])?;
        }
        crowd => run.crowd(crowd)?,
    }
    process.run()
}
