//! Deliveries: their count and order, the threads they arrive on, and inherited state.

use std::cell::RefCell;
use std::rc::Rc;

use nix::sys::signal::SigSet;
use procstate::{Emitted, Error, Event, Process, Signal};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::harness::{Done, Expect, js, load_if_asked, ms};
use crate::support::Run;
use crate::system;

fn record(process: Process, signals: &[Signal]) -> Rc<RefCell<Vec<Signal>>> {
    let heard = Rc::new(RefCell::new(Vec::new()));
    for &signal in signals {
        let heard = Rc::clone(&heard);
        let listener = move |emitted: &Emitted| match emitted {
            Emitted::Signal(signal) => heard.borrow_mut().push(*signal),
            other => panic!("{other:?}"),
        };
        process.on(signal, listener).unwrap();
    }
    heard
}

cases! {
    fn every_catchable_signal_arrives_counted_and_in_order(process) {
        load_if_asked(process)?;
        let catchable = (1..=64).rev().filter(|number| ![9, 19, 32, 33].contains(number));
        let signals: Vec<_> = catchable.map(|number| Signal::from_number(number).unwrap()).collect();
        let (heard, sent) = (record(process, &signals), signals.repeat(3));
        sent.iter().try_for_each(|&signal| process.raise(signal))?;
        process.set_immediate(move || say!("{} {}", sent.len(), *heard.borrow() == sent));
    } => |program| program.always_prints(&["180 true"]);

    fn past_the_queues_size_overflow_is_counted(process) {
        let heard = record(process, &[Signal::USR2]);
        (0..5000).try_for_each(|_| process.raise(Signal::USR2))?;
        process.set_immediate(move || say!("{} {}", heard.borrow().len(), process.lost_deliveries()));
    } => |program| program.prints(&["4096 904"]);

    fn the_handler_keeps_errno(process) {
        // With a live child the handler polls, and with the poll refused it would change errno.
        process.spawn(&procstate::Command::new("true"), |_| ())?;
        system::refuse_system_call(libc::SYS_poll, libc::EPERM);
        process.on(Signal::USR2, |_| ())?;
        nix::errno::Errno::EDOM.set();
        process.raise(Signal::USR2)?;
        say!("{:?}", nix::errno::Errno::last());
    } => |program| program.prints(&["EDOM"]);

    fn any_loop_can_poll_the_descriptor(process) {
        load_if_asked(process)?;
        let descriptor = process.descriptor();
        let no_wait = Timespec::default();
        let readable = |wait| poll(&mut [PollFd::new(&descriptor, PollFlags::IN)], wait) == Ok(1);
        process.on(Signal::USR2, move |_| process.next_tick(|| say!("tick")))?;
        for _ in 0..2 {
            assert!(!readable(Some(&no_wait)));
            process.raise(Signal::USR2)?;
            assert!(readable(None));
            process.dispatch();
            say!("dispatched");
        }
    } => |program| program.always_prints(&["tick", "dispatched", "tick", "dispatched"]);

    fn a_signal_on_another_thread_wakes_the_sleeping_loop(process) {
        load_if_asked(process)?;
        let hold = RefCell::new(Some(process.hold()));
        process.on(Signal::USR2, move |_| say!("heard {}", hold.take().is_some()))?;
        let main_thread = format!("/proc/self/task/{}/status", std::process::id());
        process.set_immediate(|| _ = std::thread::spawn(move || {
            while !system::status_field(&main_thread, "State").starts_with('S') {}
            nix::sys::signal::raise(nix::sys::signal::SIGUSR2).unwrap();
        }));
    } => |program| program.always_prints(&["heard true"]);

    fn signals_that_arrive_during_the_switch_are_kept(process) {
        let signal = Signal::USR2;
        let heard = record(process, &[signal]);
        let (stop, stopped) = std::sync::mpsc::channel::<()>();
        let sender = std::thread::spawn(move || {
            let running = |_: &usize| stopped.recv_timeout(ms(1)).is_err();
            (0..4000).take_while(running).filter(|_| nix::sys::signal::raise(nix::sys::signal::SIGUSR2).is_ok()).count()
        });
        process.island().load()?;
        _ = stop.send(());
        let sent = sender.join().unwrap();
        process.set_immediate(move || say!("{}", sent > 0 && heard.borrow().len() == sent));
    } => |program| program.prints(&["true"]);

    fn arming_disarming_and_exit_survive_a_flood(process) {
        load_if_asked(process)?;
        std::thread::spawn(|| loop {
            nix::sys::signal::raise(nix::sys::signal::SIGWINCH).unwrap();
        });
        for _ in 0..5000 {
            process.off(Signal::WINCH, &process.on(Signal::WINCH, |_| panic!("it was removed"))?)?;
        }
        process.on(Signal::WINCH, move |_| process.exit(Some(5)))?;
        process.on(Event::Exit, move |_| say!("{:?}", process.audit()))?;
        std::mem::forget(process.hold());
    } => |program| program.with_and_without_node(|program| _ = program.run().exits(5).prints(&["[]"]));

    fn an_inherited_mask_and_ignore_do_not_deafen_a_listener(process) {
        SigSet::from(nix::sys::signal::SIGHUP).thread_block().unwrap();
        system::ignore(Signal::HUP);
        process.once(Signal::HUP, move |_| {
            say!("heard");
            process.raise(Signal::HUP)
        })?;
        process.raise(Signal::HUP)?;
        process.set_immediate(|| ());
    } => |program| program.run().dies_by(Signal::HUP).prints(&["heard"]);

    fn nothing_changes_until_it_is_asked_for() {
        let state = || ["SigBlk", "SigIgn", "SigCgt"].map(|row| system::status_field("/proc/self/status", row));
        system::ignore(Signal::HUP);
        SigSet::from(nix::sys::signal::SIGQUIT).thread_block().unwrap();
        // The C library catches one of its own signals once there has been a thread.
        std::thread::spawn(|| ()).join().unwrap();
        let before = state();
        let process = Process::current()?;
        process.set_timeout(ms(1), move || {
            assert!(!system::libnode_is_mapped());
            process.island().load()?;
            assert!(system::libnode_is_mapped());
            assert_eq!(state(), before);
            // A child of the standard library's must still inherit stdout.
            std::process::Command::new("echo").arg("unchanged").status()?;
            Done::Ok(())
        });
    } => |program| program.prints(&["unchanged"]);

    fn nodes_startup_state_is_the_one_that_node_has(process) {
        system::ignore(Signal::HUP);
        SigSet::from(nix::sys::signal::SIGQUIT).thread_block().unwrap();
        process.adopt_node_startup()?;
        load_if_asked(process)?;
        for row in ["SigBlk", "SigIgn", "SigCgt"] {
            // The low half holds the named signals.
            say!("{row} {}", &system::status_field("/proc/self/status", row)[8..]);
        }
    } => |program| {
        let script = r"for (const [, row, bits] of fs.readFileSync('/proc/self/status', 'utf8').matchAll(/(Sig[BIC]\w+):\s+\w{8}(\w+)/g)) console.log(row, bits)";
        let node = std::process::Command::new(crate::support::installation().node).args(["-e", script]).run();
        program.always_prints(&node.exits(0).stdout.lines().collect::<Vec<_>>());
    };

    fn a_real_fault_kills_despite_a_listener(process) {
        process.adopt_node_startup()?;
        rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable).unwrap();
        process.on(Signal::SEGV, |_| ())?;
        system::segfault();
    } => |program| program.run().dies_by(Signal::SEGV);

    fn other_threads_get_an_error(process) {
        let refused = std::thread::spawn(|| matches!(Process::current(), Err(Error::WrongThread)));
        say!("{} {:?}", refused.join().unwrap(), process.exit_code());
    } => |program| program.prints(&["true None"]);

    fn the_owner_may_be_any_thread() {
        let owner = std::thread::spawn(|| {
            let process = Process::current().unwrap();
            process.on(Signal::USR2, |_| js("log('heard'); (function dive() { dive(); })()").map(drop)).unwrap();
            process.on(Event::UncaughtException, |emitted| {
                if let Emitted::Exception(thrown, _) = emitted { say!("{}", thrown.name()) }
            }).unwrap();
            nix::sys::signal::raise(nix::sys::signal::SIGUSR2).unwrap();
            process.set_immediate(|| ());
            process.run()
        });
        _ = owner.join();
    } => |program| program.prints(&["heard", "RangeError"]);

    fn a_fork_neither_swallows_signals_nor_acts_for_its_parent(process) {
        process.on(Signal::TERM, |_| say!("the parent heard the fork's signal"))?;
        process.on(Event::Exit, |_| say!("exit"))?;
        let refused = system::in_fork(|| i32::from(matches!(Process::current(), Err(Error::Forked))));
        let signalled = system::in_fork(|| i32::from(process.raise(Signal::TERM).is_ok()));
        process.set_immediate(move || say!("{refused}, {signalled}"));
    } => |program| program.prints(&["exit status: 1, signal: 15 (SIGTERM)", "exit"]);

    fn groups_cannot_be_signalled_by_mistake(process) {
        // Refused before any system call. With kill refused too, a slip here would harm nothing.
        system::refuse_system_call(libc::SYS_kill, libc::EPERM);
        for pid in [0, u32::MAX, 1 << 31] {
            say!("{}", matches!(process.kill(pid, Signal::URG), Err(Error::InvalidPid(_))));
        }
    } => |program| program.prints(&["true"; 3]);

    fn with_no_descriptors_left_the_error_is_clear_and_passes() {
        let files = system::use_up_descriptors();
        let error = Process::current().unwrap_err();
        drop(files);
        let process = Process::current()?;
        say!("{error}");
        let files = system::use_up_descriptors();
        say!("{}", process.island().load().is_err());
        drop(files);
        js("log('loaded')")?;
    } => |program| program.prints(&[
        "cannot open the event loop's descriptors: Too many open files (os error 24)", "true", "loaded",
    ]);

    fn a_full_disk_ends_the_trace_and_not_the_program(process) {
        process.on(Signal::HUP, |_| say!("heard"))?;
        process.raise(Signal::HUP)?;
        process.set_immediate(|| ());
    } => |program| {
        let ran = program.command().env("PROCSTATE_TRACE", "/dev/full").run().exits(0).prints(&["heard"]);
        assert_eq!(ran.stderr.matches("the trace /dev/full ends here: No space left").count(), 1, "{ran}");
        let ran = program.command().env("PROCSTATE_TRACE", "/nowhere/trace").run();
        ran.stderr_has("cannot open the trace file /nowhere/trace")
    };
}
