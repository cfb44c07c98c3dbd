//! Signals in bursts, listener churn and children of both sides, all at once.
//!
//! `cargo test` runs it small. `scripts/soak` passes `SEED SIGNALS CHILDREN`.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{Read, Write};
use std::time::Instant;

use procstate::{
    Arg, ChildStatus, Command, Emitted, Event, Function, Listener, Placement, Process, Signal, Stdio, Thrown,
};
use serde_json::{Value, json};

const ISLAND: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/island/storm.cjs");
/// With the other process's batch, this stays inside the queue.
const LARGEST_BURST: u64 = 3000;
const REMOTE_BATCH: u64 = 500;
const LIVE_CHILDREN: u64 = 40;
const GROWTH_LIMIT_KIB: u64 = 16 << 10;

type Done = Result<(), Thrown>;

struct Storm {
    process: Process,
    random: Cell<u64>,
    signals: u64,
    children: u64,
    /// Sent by this process and not yet heard.
    expected: RefCell<VecDeque<Signal>>,
    sent: Cell<u64>,
    heard: Cell<u64>,
    heard_remote: Cell<u64>,
    started: Cell<u64>,
    ended: Cell<u64>,
    churned: RefCell<VecDeque<(Signal, Listener)>>,
    /// Taken a quarter of the way in, when every lazy allocation has happened.
    warm_memory: Cell<Option<u64>>,
}

fn own_signals() -> [Signal; 4] {
    [Signal::HUP, Signal::USR2, Signal::WINCH, Signal::realtime(1).unwrap()]
}

fn remote_signals() -> [Signal; 2] {
    [2, 3].map(|offset| Signal::realtime(offset).unwrap())
}

fn descriptors() -> usize {
    std::fs::read_dir("/proc/self/fd").unwrap().count()
}

impl Storm {
    fn below(&self, bound: u64) -> u64 {
        self.random.update(|state| state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
        (self.random.get() >> 33) % bound
    }

    fn island(&self, name: &str, arguments: impl IntoIterator<Item = Arg>) -> Result<Value, Thrown> {
        self.process.island().call_sync(ISLAND, name, arguments)
    }

    fn hear(&self, signal: Signal) {
        assert_eq!(self.expected.borrow_mut().pop_front(), Some(signal), "delivery {}", self.heard.get());
        self.heard.update(|count| count + 1);
    }

    fn turn(&'static self) -> Done {
        if self.expected.borrow().is_empty() {
            for _ in 0..(1 + self.below(LARGEST_BURST)).min(self.signals - self.sent.get()) {
                let signal = own_signals()[self.below(4) as usize];
                self.expected.borrow_mut().push_back(signal);
                self.process.raise(signal)?;
                self.sent.update(|count| count + 1);
            }
        }
        self.churn()?;
        // Children keep step with the signals, so that both last for the whole run.
        let due = (self.children * self.sent.get()).div_ceil(self.signals);
        while self.started.get() < due && self.started.get() - self.ended.get() < LIVE_CHILDREN {
            self.start_child()?;
        }
        if self.warm_memory.get().is_none() && self.heard.get() >= self.signals / 4 {
            self.warm_memory.set(self.island("settledMemory", [])?.as_u64());
        }
        if self.heard.get() < self.signals || self.ended.get() < self.children {
            self.process.set_immediate(|| self.turn());
        }
        Ok(())
    }

    fn churn(&self) -> Done {
        let signal = own_signals()[self.below(3) as usize];
        let (listener, placement) =
            (Listener::new(|_| ()), Placement { once: self.below(2) == 0, prepend: self.below(2) == 0 });
        self.process.add_listener(signal, &listener, placement)?;
        self.churned.borrow_mut().push_back((signal, listener));
        if self.churned.borrow().len() > 3 {
            let (signal, oldest) = self.churned.borrow_mut().pop_front().unwrap();
            self.process.off(signal, &oldest)?;
        }
        self.island("churn", [json!(signal.to_string()).into(), json!(self.below(4)).into()]).map(drop)
    }

    fn start_child(&'static self) -> Done {
        let code = self.below(200) as i32;
        let (script, status) = match code {
            0..20 => ("kill -KILL $$".to_owned(), ChildStatus::Signaled(Signal::KILL)),
            _ => (format!("exit {code}"), ChildStatus::Exited(code)),
        };
        let ended = move |actual| {
            assert_eq!(actual, status);
            self.ended.update(|count| count + 1);
        };
        if self.started.replace(self.started.get() + 1).is_multiple_of(2) {
            return Ok(self.process.spawn(Command::new("sh").args(["-c", &script]), ended).map(drop)?);
        }
        let on_exit = Function::new(move |arguments| {
            ended(match arguments[1].as_str() {
                Some(signal) => ChildStatus::Signaled(signal.parse()?),
                None => ChildStatus::Exited(arguments[0].as_i64().unwrap() as i32),
            });
            Ok(Value::Null)
        });
        self.island("spawn", [json!(script).into(), (&on_exit).into()]).map(drop)
    }

    /// The kernel queues real-time signals and hands out the lowest number first, so each batch
    /// has one number, and the next is asked for once it has all arrived.
    fn listen_to_sender(&'static self) -> Done {
        let mut sender = Command::new(std::env::current_exe()?);
        let sender = self.process.spawn(sender.arg("sender").stdin(Stdio::Pipe), |status| {
            assert_eq!(status, ChildStatus::Exited(0));
        })?;
        let orders = &*Box::leak(Box::new(RefCell::new(sender.stdin.map(std::fs::File::from))));
        let wanted = move || remote_signals()[(self.heard_remote.get() / REMOTE_BATCH % 2) as usize];
        let order = move || match self.heard_remote.get() < self.signals / 10 {
            true => orders.borrow().as_ref().unwrap().write_all(&[wanted().number() as u8]).unwrap(),
            false => drop(orders.take()),
        };
        for signal in remote_signals() {
            self.process.on(signal, move |_| {
                assert_eq!(signal, wanted());
                self.heard_remote.update(|count| count + 1);
                if self.heard_remote.get().is_multiple_of(REMOTE_BATCH) {
                    order();
                }
            })?;
        }
        order();
        Ok(())
    }

    fn finish(&self, descriptors_before: usize, began: Instant) -> Done {
        let growth = self
            .island("settledMemory", [])?
            .as_u64()
            .unwrap()
            .saturating_sub(self.warm_memory.get().unwrap());
        let any_child = rustix::process::wait(rustix::process::WaitOptions::NOHANG);
        assert_eq!((self.heard.get(), self.ended.get()), (self.signals, self.children));
        assert_eq!(self.heard_remote.get(), (self.signals / 10).next_multiple_of(REMOTE_BATCH));
        assert_eq!((self.process.lost_deliveries(), self.process.audit()), (0, vec![]));
        assert_eq!(any_child.err(), Some(rustix::io::Errno::CHILD), "a child or a zombie is left");
        assert_eq!(descriptors(), descriptors_before);
        assert!(growth < GROWTH_LIMIT_KIB, "memory grew by {growth} KiB");
        println!(
            "{} own and {} remote signals, {} children, {:.1} s; memory grew by {growth} KiB after the first quarter",
            self.heard.get(),
            self.heard_remote.get(),
            self.ended.get(),
            began.elapsed().as_secs_f64(),
        );
        println!("1 passed, 0 failed");
        Ok(())
    }
}

fn send_batches(process: Process) -> Done {
    let parent = std::os::unix::process::parent_id();
    for number in std::io::stdin().lock().bytes() {
        let signal = Signal::from_number(number?.into())?;
        (0..REMOTE_BATCH).try_for_each(|_| process.kill(parent, signal))?;
    }
    Ok(())
}

fn main() -> Done {
    let (process, arguments) = (Process::current()?, std::env::args().skip(1).collect::<Vec<_>>());
    if arguments == ["sender"] {
        return send_batches(process);
    }
    if arguments.iter().any(|argument| argument == "--list") {
        return Ok(());
    }
    let numbers: Vec<u64> = arguments.iter().flat_map(|argument| argument.parse()).collect();
    let [seed, signals, children] = numbers.try_into().unwrap_or([1, 40_000, 200]);
    let storm = &*Box::leak(Box::new(Storm {
        process,
        signals,
        children,
        random: Cell::new(seed),
        expected: RefCell::default(),
        sent: Cell::new(0),
        heard: Cell::new(0),
        heard_remote: Cell::new(0),
        started: Cell::new(0),
        ended: Cell::new(0),
        churned: RefCell::default(),
        warm_memory: Cell::new(None),
    }));
    // The first signal is the island's to hear, and the others are native.
    let island_hears = Function::new(|_| {
        storm.hear(own_signals()[0]);
        Ok(Value::Null)
    });
    storm.island("listen", [json!(own_signals()[0].to_string()).into(), (&island_hears).into()])?;
    for signal in &own_signals()[1..] {
        process.on(*signal, |emitted| {
            let Emitted::Signal(signal) = emitted else { panic!("{emitted:?}") };
            storm.hear(*signal);
        })?;
    }
    // One child of each side first, as each side opens a descriptor for good at its first.
    storm.island("warmUp", [])?;
    process.spawn(&Command::new("true"), move |_| {
        let (descriptors_before, began) = (descriptors(), Instant::now());
        process.once(Event::BeforeExit, move |_| storm.finish(descriptors_before, began))?;
        storm.listen_to_sender()?;
        storm.turn()
    })?;
    process.run()
}
