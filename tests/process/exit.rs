//! One exit sequence and one code, whichever side ends the process.

use procstate::{Emitted, Event, Process, Signal, Thrown};

use crate::harness::{Done, Expect, js, load_if_asked, ms, variant};

fn say_exit(process: Process) -> Done {
    process.on(Event::Exit, |emitted| say!("{emitted:?}"))?;
    Ok(())
}

cases! {
    fn listeners_of_both_sides_run_in_order_and_share_the_code(process) {
        process.on(Event::Exit, move |emitted| {
            say!("native {emitted:?}");
            process.set_exit_code(process.exit_code().map(|code| code + 10));
        })?;
        js("process.on('exit', (code) => { log('island', code, process.exitCode); process.exitCode += 100; })")?;
        process.on(Event::Exit, move |emitted| say!("native {emitted:?} {:?}", process.exit_code()))?;
        match &*variant() {
            "natural" => process.set_exit_code(Some(3)),
            "call" => _ = js("process.exit(3)")?,
            "timer" => _ = js("setTimeout(() => process.exit(3), 1)")?,
            "native" => process.exit(Some(3))?,
            _ => std::process::exit(3),
        }
    } => |program| for ending in ["natural", "call", "timer", "native", "C library"] {
        program.with(ending).run().exits(113).prints(&["native Code(3)", "island 3 13", "native Code(3) Some(113)"]);
    };

    fn the_c_librarys_exit_runs_the_listeners_without_node(process) {
        process.on(Event::Exit, move |emitted| {
            say!("{emitted:?}");
            process.set_exit_code(Some(9));
        })?;
        std::process::exit(2);
    } => |program| program.run().exits(9).prints(&["Code(2)"]);

    fn a_replaced_exit_gets_the_code_and_cannot_stop_the_c_librarys(process) {
        js("process.exit = (...codes) => log('stub', codes, process.exitCode)")?;
        process.exit(Some(3))?;
        std::process::exit(variant().parse().unwrap());
    } => |program| {
        program.with("0").run().exits(0).prints(&["stub [ 3 ] undefined", "stub [] undefined"]);
        program.with("4").run().exits(4).prints(&["stub [ 3 ] undefined", "stub [ 4 ] undefined"]);
    };

    fn a_throw_of_either_side_gives_1_and_is_shown(process) {
        say_exit(process)?;
        process.set_exit_code(Some(5));
        let variant = variant();
        if variant.ends_with("loaded") {
            process.island().load()?;
        }
        match variant.trim_end_matches(" loaded") {
            "throw" => process.next_tick(|| Err("it broke")),
            "panic" => process.next_tick(|| panic!("it broke")),
            "reject" => _ = process.rejected::<()>("it broke"),
            "island throw" => _ = js("setImmediate(() => { throw new Error('it broke'); })")?,
            _ => _ = js("Promise.reject(new Error('it broke'))")?,
        }
    } => |program| {
        let native = ["throw", "panic", "reject", "throw loaded", "panic loaded", "reject loaded"];
        for variant in native.into_iter().chain(["island throw", "island reject"]) {
            program.with(variant).run().exits(1).stderr_has("Error: it broke").prints(&["Code(1)"]);
        }
    };

    fn native_listeners_handle_island_throws_and_rejections(process) {
        process.on(Event::UncaughtException, |emitted| {
            let Emitted::Exception(thrown, origin) = emitted else { panic!("{emitted:?}") };
            say!("{origin} {thrown} {:?}", thrown.code());
        })?;
        process.once(Event::UnhandledRejection, |emitted| {
            let Emitted::Rejection(reason) = emitted else { panic!("{emitted:?}") };
            say!("rejection {:?}", reason.json());
        })?;
        js("Promise.reject({ id: 1 });
            Promise.reject(new RangeError('second'));
            setImmediate(() => { throw Object.assign(new TypeError('third'), { code: 'E3' }); })")?;
    } => |program| program.prints(&[
        r#"rejection Some("{\"id\":1}")"#,
        "unhandledRejection RangeError: second None",
        r#"uncaughtException TypeError: third Some("E3")"#,
    ]);

    fn an_island_listener_handles_a_native_throw(process) {
        js("process.on('uncaughtException', (error) => log(error instanceof TypeError, error.code, error.message))")?;
        process.set_timeout(ms(1), || Err(Thrown::new("native").with_name("TypeError").with_code("E1")));
    } => |program| program.prints(&["true E1 native"]);

    fn a_listener_that_panics_is_a_throw(process) {
        load_if_asked(process)?;
        process.on(Signal::HUP, |_| panic!("in a listener"))?;
        process.on(Signal::HUP, |_| say!("skipped"))?;
        process.on(Event::UncaughtException, |emitted| {
            if let Emitted::Exception(thrown, _) = emitted { say!("{thrown} {:?}", thrown.code()) }
        })?;
        process.raise(Signal::HUP)?;
        process.set_immediate(|| say!("goes on"));
    } => |program| program.always_prints(&[r#"Error: in a listener Some("ERR_NATIVE_PANIC")"#, "goes on"]);

    fn a_throwing_handler_gives_7_and_no_exit_event(process) {
        load_if_asked(process)?;
        say_exit(process)?;
        process.on(Event::UncaughtException, |_| Err("second"))?;
        process.next_tick(|| Err("first"));
    } => |program| program.with_and_without_node(|program| _ = program.run().exits(7).stderr_has("second").prints(&[]));

    fn exit_inside_an_exit_listener_ends_at_once(process) {
        load_if_asked(process)?;
        process.on(Signal::INT, move |_| process.exit(Some(130)))?;
        say_exit(process)?;
        process.on(Event::Exit, move |_| process.exit(Some(258)))?;
        say_exit(process)?;
        process.raise(Signal::INT)?;
        process.set_immediate(|| say!("never"));
    } => |program| program.with_and_without_node(|program| _ = program.run().exits(2).prints(&["Code(130)"]));

    fn a_listeners_throw_cancels_exit_and_leaves_ticks_dead(process) {
        load_if_asked(process)?;
        process.once(Event::Exit, |_| Err("not yet"))?;
        say_exit(process)?;
        say!("{}", process.exit(Some(3)).unwrap_err());
        process.next_tick(|| say!("tick"));
        process.queue_microtask(|| say!("microtask"));
    } => |program| program.with_and_without_node(|program| {
        program.run().exits(3).prints(&["Error: not yet", "microtask", "Code(3)"]);
    });

    fn node_can_be_loaded_by_an_exit_listener(process) {
        process.on(Event::Exit, |_| js("log(process._exiting, process.exitCode); process.exitCode = 6").map(drop))?;
        say_exit(process)?;
        match &*variant() {
            "natural" => process.set_exit_code(Some(1)),
            "requested" => process.exit(Some(1))?,
            _ => process.next_tick(|| Err("crash")),
        }
    } => |program| for ending in ["natural", "requested", "crash"] {
        program.with(ending).run().exits(6).prints(&["true 1", "Code(1)"]);
    };

    fn before_exit_waits_for_both_sides_and_either_revives_the_loop(process) {
        process.set_timeout(ms(2), || say!("native timer"));
        process.once(Event::BeforeExit, move |_| {
            process.set_immediate(|| js("process.once('beforeExit', () => setImmediate(log, 'island revived'))").map(drop));
        })?;
        process.on(Event::BeforeExit, |_| say!("beforeExit"))?;
    } => |program| program.prints(&["native timer", "beforeExit", "beforeExit", "island revived", "beforeExit"]);

    fn a_code_that_was_set_survives_a_return_from_main(process) {
        process.set_exit_code(Some(3));
        std::process::exit(0);
    } => |program| program.run().exits(3);
}
