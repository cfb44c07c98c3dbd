//! The native side of a scenario, on the public API alone. It mirrors `interpreter.cjs` step for step.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use procstate::{Arg, Emitted, Event, Listener, Origin, Placement, Process, Promise, Resolver, Thrown};
use serde_json::{Value, json};

use super::format::{Context, Fact, Function, Listen, MAX_TIMES, Named, Reaction, Step, Steps};
use super::handles::Handle;

pub type Outcome = Result<(), Thrown>;

/// With its resolver, until it is settled.
type NamedPromise = (Promise<()>, Option<Resolver<()>>);

pub fn thrown(error: impl Display) -> Thrown {
    Thrown::new(error.to_string())
}

/// The native side's listeners, handles and promises. It lives as long as the process.
pub struct Native {
    pub process: Process,
    pub handles: RefCell<HashMap<String, Handle>>,
    functions: BTreeMap<String, Function>,
    /// The path of `interpreter.cjs`.
    island_module: String,
    island_started: OnceCell<()>,
    listeners: RefCell<HashMap<String, Listener>>,
    promises: RefCell<HashMap<String, NamedPromise>>,
}

impl Native {
    pub fn new(
        process: Process,
        functions: BTreeMap<String, Function>,
        island_module: String,
    ) -> &'static Self {
        Box::leak(Box::new(Self {
            process,
            functions,
            island_module,
            island_started: OnceCell::new(),
            handles: RefCell::default(),
            listeners: RefCell::default(),
            promises: RefCell::default(),
        }))
    }

    pub fn run(&'static self, steps: &[Step]) -> Outcome {
        steps.iter().try_for_each(|step| self.perform(step.clone()))
    }

    fn perform(&'static self, step: Step) -> Outcome {
        let process = self.process;
        match step {
            Step::Native(steps) => self.run(&steps)?,
            Step::Island(steps) => self.cross(&steps)?,
            Step::Load => process.island().load().map_err(thrown)?,
            Step::Log(text) => self.log(text)?,
            Step::Show(fact) => self.show(fact)?,
            Step::Wait(ms) => std::thread::sleep(Duration::from_millis(ms.into())),
            Step::Chdir(path) => std::env::set_current_dir(path).map_err(thrown)?,
            Step::Context(Context { store, steps }) => {
                self.cross(&[Step::Context(Context { store, steps: vec![Step::Native(steps)] })])?;
            }
            Step::Tick(steps) => process.next_tick(move || self.run(&steps)),
            Step::Microtask(steps) => process.queue_microtask(move || self.run(&steps)),
            Step::Then(reaction) => {
                drop(self.awaited(&reaction).then(move |result| self.react(result, &reaction)))
            }
            Step::Await(reaction) => {
                drop(process.start_task(async move { self.react(self.awaited(&reaction).await, &reaction) }));
            }
            Step::Resolve(name) => self.resolver(&name).into_iter().for_each(|resolver| resolver.resolve(())),
            Step::Reject(name) => {
                self.resolver(&name).into_iter().for_each(|resolver| resolver.reject(thrown(&name)))
            }
            Step::Immediate(immediate) => self.immediate(immediate),
            Step::Timeout(timer) => self.timer(timer, false),
            Step::Interval(timer) => self.timer(timer, true),
            Step::Defer(steps) => process.defer(move || self.run(&steps)),
            Step::Spawn(spawn) => self.spawn(spawn)?,
            Step::Socket(socket) => self.socket(socket).map_err(thrown)?,
            Step::Ref(_)
            | Step::Unref(_)
            | Step::HasRef(_)
            | Step::Refresh(_)
            | Step::Clear(_)
            | Step::Send(_) => {
                self.control(&step)?;
            }
            Step::On(listen) => self.listen(listen, false)?,
            Step::Once(listen) => self.listen(listen, true)?,
            Step::Off(off) => process.off(off.event.0, &self.listener(&off.function)).map_err(thrown)?,
            Step::OffAt(_) => self.cross(&[step])?,
            Step::RemoveAll(Named(event)) => process.remove_all(event).map_err(thrown)?,
            Step::Count(Named(event)) => {
                self.log(format!("count {event} {}", process.listener_count(event)))?
            }
            Step::Emit(Named(event)) => {
                let heard = process.emit(event, &arguments_for(event))?;
                self.log(format!("emitted {event} {heard}"))?;
            }
            Step::Signal(Named(signal)) => process.raise(signal).map_err(thrown)?,
            Step::Throw(message) => return Err(thrown(message)),
            Step::Try(attempt) => {
                self.run(&attempt.steps).or_else(|error| self.recover(&error, &attempt.catch))?
            }
            Step::ExitCode(code) => process.set_exit_code(code),
            Step::Exit(code) => process.exit(code)?,
        }
        Ok(())
    }

    pub fn log(&self, line: impl Display) -> Outcome {
        self.process.stdout().write_all(format!("{line}\n").as_bytes()).map_err(thrown)
    }

    /// Runs steps in the island, and loads Node first if need be.
    fn cross(&'static self, steps: &[Step]) -> Outcome {
        let island = self.process.island();
        if self.island_started.set(()).is_ok() {
            let run_native = procstate::Function::new(move |mut args: Vec<Value>| {
                self.run(&serde_json::from_value::<Steps>(args.pop().unwrap_or_default()).map_err(thrown)?)?;
                Ok(Value::Null)
            });
            let args = [Arg::from(json!(self.functions)), Arg::from(&run_native)];
            island.call_sync(&self.island_module, "start", args)?;
        }
        island.call_sync(&self.island_module, "run", [Arg::from(json!(steps))]).map(drop)
    }

    fn show(&'static self, fact: Fact) -> Outcome {
        match fact {
            // Only the island can read a store, and there is none until it has run a step.
            Fact::Context if self.island_started.get().is_some() => self.cross(&[Step::Show(fact)]),
            Fact::Context => self.log("context none"),
            Fact::Cwd => self.log(format!("cwd {}", std::env::current_dir().map_err(thrown)?.display())),
            Fact::ExitCode => match self.process.exit_code() {
                Some(code) => self.log(format!("exitCode {code}")),
                None => self.log("exitCode none"),
            },
        }
    }

    fn listen(&'static self, listen: Listen, once: bool) -> Outcome {
        let listener = self.listener(&listen.function).located(listen.site.unwrap_or(listen.function));
        let placement = Placement { once, prepend: listen.prepend };
        self.process.add_listener(listen.event.0, &listener, placement).map_err(thrown)
    }

    fn listener(&'static self, name: &str) -> Listener {
        let make = || {
            let (name, function) = self.functions.get_key_value(name).expect("the reader checked the name");
            let calls = Cell::new(0);
            Listener::new(move |emitted: &Emitted| {
                self.log(format!("native {name}({})", describe(emitted)))?;
                calls.set(calls.get() + 1);
                if calls.get() <= function.times.unwrap_or(MAX_TIMES) {
                    self.run(&function.steps)
                } else {
                    Ok(())
                }
            })
        };
        self.listeners.borrow_mut().entry(name.to_owned()).or_insert_with(make).clone()
    }

    fn with_promise<T>(&self, name: &str, pick: impl FnOnce(&mut NamedPromise) -> T) -> T {
        pick(self.promises.borrow_mut().entry(name.to_owned()).or_insert_with(|| {
            let (promise, resolver) = self.process.promise();
            (promise, Some(resolver))
        }))
    }

    /// The resolver of a promise that has not settled yet.
    fn resolver(&self, name: &str) -> Option<Resolver<()>> {
        self.with_promise(name, |(_, resolver)| resolver.take())
    }

    fn awaited(&self, reaction: &Reaction) -> Promise<()> {
        match &reaction.promise {
            Some(name) => self.with_promise(name, |(promise, _)| promise.clone()),
            None => self.process.resolved(()),
        }
    }

    fn react(&'static self, result: Outcome, reaction: &Reaction) -> Outcome {
        match (result, &reaction.catch) {
            (Ok(()), _) => self.run(&reaction.steps),
            (Err(error), Some(steps)) => self.recover(&error, steps),
            (Err(error), None) => Err(error),
        }
    }

    fn recover(&'static self, error: &Thrown, steps: &[Step]) -> Outcome {
        self.log(format!("caught {}", error.message()))?;
        self.run(steps)
    }
}

/// What an event emitted by hand carries.
fn arguments_for(event: Event) -> Emitted {
    match event {
        Event::Signal(signal) => Emitted::Signal(signal),
        Event::UncaughtException => Emitted::Exception(thrown("emitted"), Origin::UncaughtException),
        Event::UnhandledRejection => Emitted::Rejection(thrown("emitted")),
        _ => Emitted::Code(0),
    }
}

fn describe(emitted: &Emitted) -> String {
    match emitted {
        Emitted::Signal(signal) => signal.to_string(),
        Emitted::Code(code) => code.to_string(),
        Emitted::Exception(error, origin) => format!("{}, {origin}", error.message()),
        Emitted::Rejection(error) => error.message().to_owned(),
        _ => "undefined".to_owned(),
    }
}
