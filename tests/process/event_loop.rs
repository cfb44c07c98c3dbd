//! The loop itself. Job order across the sides is the scenario corpus's business.

use std::cell::{Cell, RefCell};
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::task::Poll;
use std::time::Instant;

use procstate::{
    Command, Event, Interest, Phase, Process, Signal, Source, SourceDescriptor, SourceState, Stdio, Timer,
};

use crate::harness::{Done, Expect, js, load_if_asked, ms, variant};
use crate::system;

fn pair() -> (Rc<UnixStream>, UnixStream) {
    let (near, far) = UnixStream::pair().unwrap();
    (Rc::new(near), far)
}

/// A foreign loop that waits for a socket, then for nothing, then for a cap.
struct Foreign {
    socket: Rc<UnixStream>,
    dispatches: Cell<u32>,
}

impl Source for Foreign {
    fn state(&self, state: &mut SourceState) {
        state.alive = self.dispatches.get() < 3;
        match self.dispatches.get() {
            0 => state.descriptors.push(SourceDescriptor {
                fd: self.socket.as_raw_fd(),
                interest: Interest::READABLE,
                generation: 0,
            }),
            1 => state.ready = true,
            2 => state.cap = Some(ms(2)),
            _ => {}
        }
    }

    fn dispatch(&self) -> Done {
        let count = self.dispatches.replace(self.dispatches.get() + 1);
        Process::current()?.next_tick(move || say!("dispatch {count}"));
        Ok(())
    }

    fn hand_over(&self) {
        Process::current().unwrap().queue_microtask(|| eprintln!("handed over"));
    }
}

cases! {
    fn an_idle_process_does_not_wake_up(process) {
        let (near, far) = pair();
        process.watch(near, Interest::READABLE, move |_| _ = &far)?;
        process.set_timeout(ms(1_000_000), || ());
        process.spawn(Command::new("cat").stdin(Stdio::Pipe), |_| ()).map(std::mem::forget)?;
        process.on(Signal::TERM, move |_| process.exit(None))?;
        load_if_asked(process)?;
        process.set_immediate(|| say!("idle"));
    } => |program| program.with_and_without_node(|program| {
        let mut child = program.command().stdout(std::process::Stdio::piped()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 5]).unwrap();
        let status = format!("/proc/{}/status", child.id());
        let activity = || ["State", "voluntary_ctxt_switches"].map(|field| system::status_field(&status, field));
        // Absence has no event to wait for. A loop that polls or spins never has a quiet second.
        crate::support::wait_for("a second with no wake-up", || {
            let before = activity();
            std::thread::sleep(ms(1200));
            (before[0].starts_with('S') && activity() == before).then_some(())
        });
        rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::TERM).unwrap();
        assert!(child.wait().unwrap().success());
    });

    fn interrupted_polls_fire_no_timer_early_and_lose_no_child(process) {
        load_if_asked(process)?;
        system::interrupt_constantly();
        let began = Instant::now();
        process.set_timeout(ms(50), move || {
            say!("{}", began.elapsed() >= ms(48));
            process.spawn(Command::new("sleep").arg("0.02"), |status| say!("{status:?}")).map(drop)
        });
    } => |program| program.always_prints(&["true", "Exited(0)"]);

    fn a_moved_timer_refreshes_with_its_whole_delay_even_if_it_was_due(process) {
        let refreshed = Rc::new(Cell::new(Instant::now()));
        let since = Rc::clone(&refreshed);
        let timer = process.set_timeout(ms(60), move || say!("{}", since.get().elapsed() >= ms(58)));
        timer.backdate(ms(if variant() == "due" { 100 } else { 50 }));
        process.island().load()?;
        refreshed.set(Instant::now());
        timer.refresh();
    } => |program| for variant in ["due", "nearly due"] { program.with(variant).prints(&["true"]); };

    fn overdue_timers_run_list_by_list(process) {
        for (name, delay, age) in [("100", 100_000, 300_000), ("150", 150_000, 300_000), ("200", 100_000, 200_000)] {
            process.set_timeout(ms(delay), move || say!("{name}")).backdate(ms(age));
        }
        load_if_asked(process)?;
    } => |program| program.always_prints(&["100", "200", "150"]);

    fn a_fired_timeout_restarts_and_a_cleared_one_does_not(process) {
        load_if_asked(process)?;
        let timer = process.set_timeout(ms(1), || say!("fired"));
        let rounds = Cell::new(0);
        process.on(Event::BeforeExit, move |_| {
            timer.refresh();
            if rounds.replace(rounds.get() + 1) == 1 {
                timer.clear();
                timer.refresh();
            }
        })?;
    } => |program| program.always_prints(&["fired", "fired"]);

    fn an_interval_may_load_node_and_clear_itself(process) {
        let (itself, mut count) = (Rc::new(RefCell::new(None::<Timer>)), 0);
        let known = Rc::clone(&itself);
        itself.replace(Some(process.set_interval(ms(1), move || {
            count += 1;
            if count == 3 {
                known.take().unwrap().clear();
            }
            js(&format!("log({count})")).map(drop)
        })));
    } => |program| program.prints(&["1", "2", "3"]);

    fn a_chain_of_immediates_starves_neither_io_nor_timers_nor_signals(process) {
        fn spin(process: Process, turn: u32, act: Rc<dyn Fn(u32) -> bool>) {
            if act(turn) {
                process.set_immediate(move || spin(process, turn + 1, act));
            }
        }
        load_if_asked(process)?;
        let ((near, far), turn_now, waiting) = (pair(), Rc::new(Cell::new(0)), Rc::new(Cell::new(true)));
        let (socket, seen, heard) = (Rc::clone(&near), Rc::clone(&turn_now), Rc::clone(&turn_now));
        process.watch(near, Interest::READABLE, move |_| {
            (&*socket).read_exact(&mut [0]).map(|()| say!("read after {}", seen.get()))
        })?.set_ref(false);
        process.on(Signal::HUP, move |_| say!("signal after {}", heard.get()))?;
        spin(process, 0, Rc::new(move |turn| {
            turn_now.set(turn);
            match turn {
                10 => (&far).write_all(b"x").unwrap(),
                20 => process.raise(Signal::HUP).unwrap(),
                30 => {
                    let waiting = Rc::clone(&waiting);
                    process.set_timeout(ms(1), move || waiting.set(false));
                }
                _ => {}
            }
            // The far end must outlive the loop, or its closing would count as data.
            if !waiting.get() {
                std::mem::forget(far.try_clone());
            }
            waiting.get()
        }));
    } => |program| program.always_prints(&["read after 10", "signal after 20"]);

    fn a_watch_can_be_paused_and_refuses_what_cannot_be_polled(process) {
        load_if_asked(process)?;
        let (near, _far) = pair();
        let watch = process.watch(Rc::clone(&near), Interest::NONE, move |ready| {
            say!("{}", ready == Interest::WRITABLE);
            process.exit(None)
        })?;
        say!("{}", process.watch(near, Interest::READABLE, |_| ()).is_err());
        let file = Rc::new(std::fs::File::open(std::env::current_exe()?)?);
        say!("{}", process.watch(file, Interest::READABLE, |_| ()).is_err());
        process.set_immediate(move || {
            say!("resumed");
            watch.set_interest(Interest::WRITABLE)
        });
    } => |program| program.always_prints(&["true", "true", "resumed", "true"]);

    fn a_foreign_loop_is_served_by_descriptor_readiness_and_cap(process) {
        let (socket, mut far) = pair();
        process.add_source(Foreign { socket, dispatches: Cell::new(0) });
        process.set_immediate(move || {
            load_if_asked(process)?;
            Done::Ok(far.write_all(b"x")?)
        });
    } => |program| {
        program.always_prints(&["dispatch 0", "dispatch 1", "dispatch 2"]);
        assert_eq!(program.with("loaded").run().stderr, "handed over\n");
    };

    fn a_foreign_loop_gives_up_control_after_any_phase(process) {
        process.set_timeout(ms(1), || say!("timer")).backdate(ms(5));
        process.defer(|| say!("poll"));
        process.set_immediate(|| say!("check"));
        process.next_tick(|| say!("tick"));
        process.queue_microtask(|| say!("microtask"));
        let variant = variant();
        if variant.ends_with("loaded") {
            process.island().load()?;
        }
        process.run_from(match variant.trim_end_matches(" loaded") {
            "module" => Phase::Module,
            "timers" => Phase::Timers,
            "poll" => Phase::Poll,
            _ => Phase::Check,
        });
    } => |program| for (variants, lines) in [
        (["module", "module loaded"], ["microtask", "tick", "timer", "poll", "check"]),
        (["timers", "timers loaded"], ["tick", "microtask", "poll", "check", "timer"]),
        (["poll", "poll loaded"], ["tick", "microtask", "check", "timer", "poll"]),
        (["check", "check loaded"], ["tick", "microtask", "timer", "poll", "check"]),
    ] {
        variants.into_iter().for_each(|variant| program.with(variant).prints(&lines));
    };

    fn a_task_can_be_woken_from_another_thread(process) {
        load_if_asked(process)?;
        let hold = process.hold();
        let mut waker_thread = None;
        process.start_task(async move {
            std::future::poll_fn(|context| match waker_thread.take() {
                Some(_) => Poll::Ready(()),
                None => {
                    let waker = context.waker().clone();
                    waker_thread = Some(std::thread::spawn(move || waker.wake()));
                    Poll::Pending
                }
            }).await;
            say!("woken");
            drop(hold);
            Ok(())
        });
    } => |program| program.always_prints(&["woken"]);

    fn a_tasks_panic_rejects_its_promise(process) {
        load_if_asked(process)?;
        let failed = process.start_task::<()>(async move {
            process.yield_now().await;
            panic!("in a task")
        });
        failed.then(|result| say!("{}", result.unwrap_err()));
        process.queue_microtask(|| say!("queued behind the task"));
    } => |program| program.always_prints(&["queued behind the task", "Error: in a task"]);

    fn running_the_loop_inside_itself_is_refused(process) {
        load_if_asked(process)?;
        process.next_tick(move || {
            process.next_tick(|| say!("dispatch drained a queue"));
            process.dispatch();
            process.run()
        });
    } => |program| program.with_and_without_node(|program| {
        program.run().exits(1).stderr_has("the event loop is already running").prints(&[]);
    });

    fn a_task_that_nothing_can_wake_is_dropped(process) {
        crate::harness::load_if_asked(process)?;
        let start = |future: std::pin::Pin<Box<dyn Future<Output = Result<(), procstate::Thrown>>>>| {
            let hold = process.hold();
            process.start_task(async move { future.await.map(|()| drop(hold)) })
        };
        let (later, resolver) = process.promise();
        let first = start(Box::pin(later.into_future()));
        start(Box::pin(first.into_future()));
        start(Box::pin(process.promise().0.into_future()));
        start(Box::pin(std::future::pending()));
        process.set_immediate(move || drop(resolver));
        process.on(procstate::Event::Exit, |_| say!("released"))?;
    } => |program| program.always_prints(&["released"]);

    // V8 calls some of Node's internal functions in another way once it has optimised their callers.
    fn every_kind_of_job_keeps_working_once_it_is_hot(process) {
        fn round(process: procstate::Process, left: u32) -> crate::harness::Done {
            let timer = process.set_timeout(ms(1000), || ());
            timer.refresh();
            timer.set_ref(false);
            timer.clear();
            process.rejected::<()>("handled").then(|_| ());
            process.next_tick(move || process.queue_microtask(|| ()));
            process.off(procstate::Signal::HUP, &process.once(procstate::Signal::HUP, |_| ())?)?;
            process.island().call_sync("node:process", "cwd", [])?;
            process.set_immediate(move || if left > 0 { round(process, left - 1) } else { Err("done".into()) });
            Ok(())
        }
        js("new (require('async_hooks').AsyncLocalStorage)().enterWith(1);
            require('v8').setFlagsFromString('--invocation-count-for-turbofan=200 --no-concurrent-recompilation');
            process.on('uncaughtException', (error) => log(error.message))")?;
        round(process, 5000)?;
    } => |program| program.prints(&["done"]);

    fn immediates_of_both_sides_keep_one_order_whoever_runs_the_phase(process) {
        js("setImmediate(log, 'a')")?;
        process.set_immediate(move || {
            say!("b");
            // From here Node has none waiting, so these stay native until the island adds its own.
            process.set_timeout(ms(1), move || {
                process.set_immediate(move || {
                    process.set_immediate(|| say!("e"));
                    js("log('c'); setImmediate(log, 'f'); queueMicrotask(() => log('microtask'))")?;
                    process.set_immediate(|| say!("g"));
                    crate::harness::Done::Ok(())
                });
                process.set_immediate(|| say!("d"));
            });
        });
    } => |program| program.prints(&["a", "b", "c", "microtask", "d", "e", "f", "g"]);
}
