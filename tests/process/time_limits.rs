//! One request's time limit, or its interruption, costs no other request anything.

use std::cell::RefCell;
use std::process::exit;
use std::sync::mpsc;
use std::thread;

use procstate::{Error, Process, Remote, Reply, Value};

use crate::harness::{Expect, js, ms};
use crate::support::{Run, Scratch};
use crate::threads::{begin, evaluate};

const SPIN: &str = "(() => { try { for (;;); } finally { log('never'); } })";

fn loaded() -> procstate::Result<Remote> {
    let remote = Remote::start()?;
    evaluate(
        &remote,
        "globalThis.busy = (ms) => { for (const end = Date.now() + ms; Date.now() < end;); return 1; }",
    )
    .wait()?;
    Ok(remote)
}

#[track_caller]
fn times_out<T>(reply: Reply<T>) {
    assert!(matches!(reply.wait(), Err(Error::TimedOut)));
}

/// Keeps the owner in native code until the sender is dropped.
fn occupy(remote: &Remote) -> (mpsc::Sender<()>, Reply<()>) {
    let (release, released) = mpsc::channel();
    (release, remote.run(move |_| Ok(_ = released.recv())))
}

/// Makes a request with a limit, and sees it run out. On a busy machine it may do so in the queue, so
/// this tries with longer limits until the request has called `begun`.
fn run_out<T>(remote: &Remote, request: impl Fn(&Remote) -> Reply<T>) {
    evaluate(remote, "globalThis.hasBegun = false; globalThis.begun = () => { hasBegun = true; }")
        .wait()
        .unwrap();
    for limit in (0..).map(|tries| 40 << tries) {
        times_out(request(&remote.with_time_limit(ms(limit))));
        if evaluate(remote, "return hasBegun").wait().unwrap() == true {
            return;
        }
    }
}

fn still_works(remote: &Remote) {
    let later =
        "return require('timers/promises').setTimeout(1).then(() => new Promise(setImmediate)).then(() => 1)";
    assert_eq!(evaluate(remote, later).wait().unwrap(), 1);
}

fn function(process: Process, source: &str) -> Result<Value, procstate::Thrown> {
    process.island().global()?.call_method("eval", &[source.into()])
}

cases! {
    fn endless_javascript_is_stopped_wherever_it_runs_and_its_neighbours_go_on() {
        let remote = loaded()?;
        // Each way to queue a callback is used three times, for three requests, and the middle or first one spins.
        for queue in [
            "(run) => run()",
            "(run) => new (require('async_hooks').AsyncResource)('x').runInAsyncScope(run)",
            "(run) => Promise.resolve().then(run)",
            "process.nextTick",
            "setTimeout",
            "setImmediate",
            "(run) => require('fs').stat('/', run)",
        ] {
            for before in [0, 1] {
                run_out(&remote, |limited| {
                    let join = "const join = (run) => { waiting.push(require('async_hooks').AsyncResource.bind(run)); }";
                    let innocent = format!("{join}; return new Promise((done) => join(() => ({queue})(() => done(1))))");
                    drop(evaluate(&remote, "globalThis.waiting = []"));
                    let mut others: Vec<_> = (0..before).map(|_| evaluate(&remote, &innocent)).collect();
                    let guilty = evaluate(limited, &format!("{join}; return new Promise(() => join(() => ({queue})(() => (begun(), {SPIN}()))))"));
                    others.push(evaluate(&remote, &innocent));
                    drop(evaluate(&remote, "for (const run of waiting) setTimeout(run)"));
                    others.into_iter().for_each(|other| assert_eq!(other.wait().unwrap(), 1, "{queue}"));
                    guilty
                });
            }
        }
        still_works(&remote);
        exit(0);
    } => |program| program.prints(&[]);

    fn promise_jobs_behind_a_stopped_one_are_saved() {
        let remote = loaded()?;
        for spin in [format!("{SPIN}()"), "for (;;) await 0".to_owned(), "/^(a+)+$/.test('a'.repeat(99) + '!')".to_owned()] {
            run_out(&remote, |limited| {
                drop(evaluate(&remote, "globalThis.gate = Promise.withResolvers()"));
                let guilty = evaluate(limited, &format!("return gate.promise.then(async () => {{ begun(); {spin} }})"));
                let in_javascript = evaluate(&remote, "return gate.promise.then(async () => { await 0; return 1; })");
                let native = remote.run_async(|process| async move {
                    function(process, "gate.promise")?.to_promise().await?;
                    process.yield_now().await;
                    Ok(js("return 2")?)
                });
                drop(evaluate(&remote, "gate.resolve()"));
                assert_eq!([in_javascript.wait().unwrap(), native.wait().unwrap()], [1, 2], "{spin}");
                guilty
            });
        }
        exit(0);
    } => |program| program.prints(&[]);

    fn javascript_is_stopped_under_native_code_and_above_it() {
        let remote = loaded()?;
        let spin = |process| function(process, "begun(); for (;;);").map(drop);
        run_out(&remote, |limited| limited.run(move |process| Ok(spin(process)?)));
        run_out(&remote, |limited| limited.run_async(move |process| async move {
            process.yield_now().await;
            Ok(spin(process)?)
        }));
        run_out(&remote, |limited| limited.run_async(move |process| async move {
            let (never, kept) = process.promise::<()>();
            process.set_timeout(ms(1), move || { let _kept = &kept; spin(process) });
            Ok(never.await?)
        }));
        run_out(&remote, |limited| limited.run(|process| {
            let slow = Value::function(|_| { thread::sleep(ms(5)); Ok("text".into()) });
            Ok(function(process, "(slow) => { begun(); for (;;) slow(); }")?.call(&[slow]).map(drop)?)
        }));
        still_works(&remote);
        exit(0);
    } => |program| program.prints(&[]);

    fn time_in_the_queue_counts_and_the_calls_around_it_work() {
        let remote = loaded()?;
        let (release, before) = occupy(&remote);
        times_out(evaluate(&remote.with_time_limit(ms(20)), "log('never')"));
        let behind = evaluate(&remote, "return busy(100)");
        drop(release);
        before.wait()?;
        assert_eq!(behind.wait()?, 1);

        let (release, slow) = occupy(&remote.with_time_limit(ms(50)));
        let behind = evaluate(&remote, "return busy(100)");
        times_out(slow);
        drop(release);
        assert_eq!(behind.wait()?, 1);
        exit(0);
    } => |program| program.prints(&[]);

    fn a_value_that_was_being_made_outlives_a_stop() {
        thread_local!(static KEPT: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) });
        let keep = || KEPT.with_borrow_mut(|kept| kept.push(Value::object([("a", Value::from(1))])));
        let remote = loaded()?;
        run_out(&remote, |limited| limited.run(move |process| {
            let spin = function(process, "() => { begun(); for (;;); }")?;
            keep();
            thread::sleep(ms(60));
            let inner = Value::function(move |_| {
                let stopped = spin.call(&[]);
                keep();
                stopped.or_else(|_| spin.call(&[]))
            });
            Ok(function(process, "(inner) => inner()")?.call(&[inner]).map(drop)?)
        }));
        let texts = remote.run(|process| {
            let util = process.island().require("node:util")?;
            KEPT.take().into_iter().map(|kept| Ok(util.call_method("inspect", &[kept])?.to_text()?)).collect::<Result<Vec<_>, _>>()
        });
        let texts = texts.wait()?;
        assert!(texts.len() >= 2 && texts.iter().all(|text| text == "{ a: 1 }"), "{texts:?}");
        exit(0);
    } => |program| program.prints(&[]);

    fn a_call_beside_one_that_idles_past_its_limit_works() {
        let remote = loaded()?;
        let idle = evaluate(&remote.with_time_limit(ms(100)), "return globalThis.kept = new Promise(() => {})");
        let honest = evaluate(&remote, "return require('timers/promises').setTimeout(1).then(() => busy(400))");
        times_out(idle);
        assert_eq!(honest.wait()?, 1);
        exit(0);
    } => |program| program.prints(&[]);

    fn what_a_request_left_behind_is_stopped_long_after() {
        let remote = loaded()?;
        run_out(&remote, |limited| evaluate(limited, &format!("begun(); return new Promise((go) => globalThis.go = go).then({SPIN})")));
        still_works(&remote);
        evaluate(&remote, "setTimeout(go)").wait()?;
        still_works(&remote);
        exit(0);
    } => |program| program.prints(&[]);

    fn a_module_that_was_stopped_as_it_loaded_is_loaded_again() {
        let remote = loaded()?;
        let load = "return require(process.env.PLUGIN).answer";
        run_out(&remote, |limited| evaluate(limited, load));
        println!("{}", evaluate(&remote, load).wait()?);
        exit(0);
    } => |program| {
        let scratch = Scratch::new();
        let plugin = scratch.write("plugin.cjs", "if (!hasBegun) for (begun();;); exports.answer = 42;");
        program.command().env("PLUGIN", plugin).run().exits(0).prints(&["42"])
    };

    fn an_interrupt_fails_the_request_whose_javascript_runs_and_no_other() {
        let remote = loaded()?;
        remote.interrupt();
        let idle = evaluate(&remote, "return new Promise((done) => globalThis.done = done)");
        // Node 22 can name a request after an `await` only if it has a limit.
        for (remote, start) in [(remote.clone(), "run()"), (remote.with_time_limit(ms(100_000)), "Promise.resolve().then(run)")] {
            let endless = begin(&remote, &format!("const run = () => (begun(), {SPIN}()); return {start}"));
            remote.interrupt();
            println!("{}", endless.wait().unwrap_err());
        }
        evaluate(&remote, "done(1)").wait()?;
        assert_eq!(idle.wait()?, 1);
        exit(0);
    } => |program| program.prints(&["the request was interrupted"; 2]);

    fn of_ten_thousand_requests_only_those_with_a_limit_fail() {
        let remote = loaded()?;
        let one = |index: usize| match index % 200 {
            0 => times_out(evaluate(&remote.with_time_limit(ms(10)), "for (;;);")),
            100 => times_out(evaluate(&remote.with_time_limit(ms(10)), "return require('timers/promises').setTimeout(1e6)")),
            kind => {
                let wait = ["0", "Promise.resolve()", "new Promise(setImmediate)", "new Promise((go) => setTimeout(go))"][kind % 4];
                let body = format!("return (async () => (await {wait}, {index}))()");
                assert_eq!(evaluate(&remote, &body).wait().unwrap(), index);
            }
        };
        thread::scope(|scope| (0..8).for_each(|thread| _ = scope.spawn(move || (0..1250).for_each(|each| one(thread * 1250 + each)))));
        exit(0);
    } => |program| program.prints(&[]);

    // The spy stands for the bridge of an older runtime folder.
    fn a_bridge_that_cannot_look_still_stops_javascript_and_leaves_none_waiting() {
        let remote = loaded()?;
        run_out(&remote, |limited| evaluate(limited, &format!("begun(); {SPIN}()")));
        run_out(&remote, |limited| {
            drop(evaluate(&remote, "globalThis.gate = Promise.withResolvers()"));
            let guilty = evaluate(limited, &format!("return gate.promise.then(() => (begun(), {SPIN}()))"));
            let behind = evaluate(&remote, "return gate.promise.then(() => 1)");
            drop(evaluate(&remote, "gate.resolve()"));
            behind.wait().inspect_err(|error| assert!(error.to_string().contains("promise jobs"), "{error}")).ok();
            guilty
        });
        still_works(&remote);
        exit(0);
    } => |program| crate::bridge::run_with_spy(program.command()).exits(0).prints(&[]);
}
