//! One list per event, with native and island listeners together.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use procstate::{Emitted, Error, Event, Listener, Placement, Problem, Process, Signal};

use crate::harness::{Done, Expect, js, load_if_asked};
use crate::system;

const ONCE: Placement = Placement { once: true, prepend: false };
const FIRST: Placement = Placement { once: false, prepend: true };

/// Raises the signal, and goes on once it has been delivered.
fn raise_then(process: Process, signal: Signal, next: impl FnOnce() -> Done + 'static) -> Done {
    process.raise(signal)?;
    process.set_immediate(next);
    Ok(())
}

cases! {
    fn removing_an_island_listener_keeps_the_native_handler(process) {
        let native = process.on(Signal::TERM, |_| say!("native"))?;
        js("const f = () => log('island'); process.on('SIGTERM', f).off('SIGTERM', f)")?;
        raise_then(process, Signal::TERM, move || {
            process.off(Signal::TERM, &native)?;
            Ok(process.raise(Signal::TERM)?)
        })?;
    } => |program| program.run().dies_by(Signal::TERM).prints(&["native"]);

    fn removing_a_native_listener_keeps_the_island_handler(process) {
        let native = process.on(Signal::TERM, |_| say!("native"))?;
        js("process.on('SIGTERM', globalThis.f = () => log('island'))")?;
        process.off(Signal::TERM, &native)?;
        raise_then(process, Signal::TERM, move || {
            js("process.off('SIGTERM', f)")?;
            Ok(process.raise(Signal::TERM)?)
        })?;
    } => |program| program.run().dies_by(Signal::TERM).prints(&["island"]);

    fn one_function_by_on_and_once_is_two_registrations(process) {
        let shared = process.on(Signal::HUP, |_| say!("native"))?;
        js("const f = () => log('island'); process.on('SIGHUP', f).once('SIGHUP', f)")?;
        process.add_listener(Signal::HUP, &shared, ONCE)?;
        raise_then(process, Signal::HUP, move || {
            say!("left {}", process.listener_count(Signal::HUP));
            raise_then(process, Signal::HUP, || Ok(()))
        })?;
    } => |program| program.prints(&["native", "island", "island", "native", "left 2", "native", "island"]);

    fn spent_listeners_leave_nothing_behind(process) {
        let itself = Rc::new(OnceCell::new());
        let known = Rc::clone(&itself);
        process.once(Signal::TERM, |_| say!("native once"))?;
        _ = itself.set(process.on(Signal::TERM, move |_| process.off(Signal::TERM, known.get().unwrap()))?);
        js("process.once('SIGTERM', () => log('island once'));
            process.on('SIGTERM', function itself() { process.off('SIGTERM', itself); })")?;
        let steady = process.on(Signal::TERM, |_| say!("steady"))?;
        raise_then(process, Signal::TERM, move || {
            say!("{:?} {}", process.audit(), process.listener_count(Signal::TERM));
            process.off(Signal::TERM, &steady)?;
            Ok(process.raise(Signal::TERM)?)
        })?;
    } => |program| program.run().dies_by(Signal::TERM).prints(&["native once", "island once", "steady", "[] 1"]);

    fn the_island_sees_counts_removes_and_restores_native_listeners(process) {
        let shared = process.on(Signal::INT, |emitted| say!("{emitted:?}"))?;
        process.add_listener(Signal::INT, &shared, ONCE)?;
        js("const [first, second] = process.listeners('SIGINT');
            log(process.listenerCount('SIGINT'), first === second, process.rawListeners('SIGINT')[1].listener === first);
            globalThis.saved = process.rawListeners('SIGINT');
            process.removeAllListeners('SIGINT')")?;
        say!("{} {}", process.listener_count(Signal::INT), system::handler_of(Signal::INT));
        js("for (const raw of saved) process.on('SIGINT', raw)")?;
        raise_then(process, Signal::INT, move || {
            say!("{}", process.listener_count(Signal::INT));
            Ok(())
        })?;
    } => |program| program.prints(&["2 true true", "0 0", "Signal(SIGINT)", "Signal(SIGINT)", "1"]);

    fn island_hooks_see_native_edits_and_can_refuse_them(process) {
        js("process.on('removeListener', (name) => log('removed', name));
            process.on('newListener', (name) => { if (name === 'exit') throw new Error('no'); log('new', name); })")?;
        process.off(Signal::HUP, &process.on(Signal::HUP, |_| ())?)?;
        say!("{}", process.on(Event::Exit, |_| ()).unwrap_err());
    } => |program| program.prints(&["new SIGHUP", "removed SIGHUP", "Error: no"]);

    fn off_takes_the_rightmost_and_prepend_goes_first(process) {
        load_if_asked(process)?;
        let twice = process.on(Event::BeforeExit, |_| say!("twice"))?;
        process.on(Event::BeforeExit, |_| say!("middle"))?;
        process.add_listener(Event::BeforeExit, &Listener::new(|_| say!("first")), FIRST)?;
        process.add_listener(Event::BeforeExit, &twice, FIRST)?;
        process.off(Event::BeforeExit, &twice)?;
    } => |program| program.always_prints(&["twice", "first", "middle"]);

    fn a_listener_may_edit_the_list_and_emit_again(process) {
        load_if_asked(process)?;
        let depth = Cell::new(0);
        process.on(Signal::HUP, move |_| {
            say!("depth {}", depth.replace(depth.get() + 1));
            if depth.get() == 1 {
                process.emit(Signal::HUP, &Emitted::Nothing)?;
                process.remove_all(Signal::HUP)?;
                process.on(Signal::HUP, |_| say!("added too late"))?;
            }
            Done::Ok(())
        })?;
        process.once(Signal::HUP, |_| say!("once"))?;
        process.on(Signal::HUP, |_| say!("last"))?;
        raise_then(process, Signal::HUP, || Ok(()))?;
    } => |program| program.always_prints(&["depth 0", "depth 1", "once", "last", "last"]);

    fn a_listener_that_loads_node_lets_the_emit_finish(process) {
        process.on(Signal::HUP, |_| js("log('island sees', process.listenerCount('SIGHUP'))").map(drop))?;
        process.once(Signal::HUP, |_| js("log('now', process.listenerCount('SIGHUP'))").map(drop))?;
        raise_then(process, Signal::HUP, move || {
            say!("{:?}", process.audit());
            Ok(())
        })?;
    } => |program| program.prints(&["island sees 2", "now 1", "[]"]);

    fn uncatchable_signals_are_errors(process) {
        load_if_asked(process)?;
        for signal in [Signal::KILL, Signal::STOP, Signal::from_number(32)?] {
            assert!(matches!(process.on(signal, |_| ()), Err(Error::Uncatchable(_))));
            assert_eq!(process.listener_count(signal), 0);
        }
        say!("{}", process.on(Signal::KILL, |_| ()).unwrap_err());
    } => |program| program.always_prints(&["SIGKILL cannot be caught, so it cannot have a listener"]);

    fn the_audit_finds_each_kind_of_disagreement(process) {
        process.on(Signal::HUP, |_| ())?;
        system::install_foreign_handler(Signal::HUP);
        js("require('events').prototype.on.call(process, 'SIGINT', () => {});
            process.emit('newListener', 'SIGQUIT');
            process.removeAllListeners('newListener').on('SIGTERM', () => {})")?;
        let found: Vec<_> = process.audit().iter().map(|finding| (finding.event, finding.problem)).collect();
        assert_eq!(found, [
            (Signal::HUP.into(), Problem::HandlerReplaced),
            (Signal::INT.into(), Problem::ListsDiffered),
            (Signal::QUIT.into(), Problem::CaughtWithoutListener),
            (Signal::TERM.into(), Problem::ListenerNotArmed),
        ]);
        say!("{}", process.audit().len());
    } => |program| program.prints(&["3"]);

    fn a_removed_listener_is_dropped_with_no_collection(process) {
        process.island().load()?;
        let holding = || {
            let hold = process.hold();
            move |_: &Emitted| _ = &hold
        };
        process.once(Signal::INT, holding())?;
        process.on(Signal::TERM, holding())?;
        process.on(Signal::QUIT, holding())?;
        let listener = process.on(Signal::HUP, holding())?;
        js("for (const name of ['SIGHUP', 'SIGINT', 'SIGQUIT']) process.listeners(name);
            process.removeAllListeners('SIGTERM');
            process.on('newListener', (name) => { if (name === 'SIGUSR2') throw new Error('refused'); });
            process.on('exit', () => log('released'))")?;
        process.off(Signal::HUP, &listener)?;
        process.remove_all(Signal::QUIT)?;
        assert!(process.on(Signal::USR2, holding()).is_err());
        process.raise(Signal::INT)?;
    } => |program| program.prints(&["released"]);

    fn a_listener_that_the_island_may_put_back_is_dropped_once_it_is_collected(process) {
        let hold = process.hold();
        process.on(Signal::HUP, move |_| _ = &hold)?;
        js("process.off('SIGHUP', process.listeners('SIGHUP')[0]);
            require('v8').setFlagsFromString('--expose-gc');
            setInterval(require('vm').runInNewContext('gc'), 1).unref();
            process.on('exit', () => log('released'))")?;
    } => |program| program.prints(&["released"]);
}
