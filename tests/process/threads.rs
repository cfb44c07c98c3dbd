//! The state on a thread of its own, and the ways to end from any thread.

use std::process::exit;

use procstate::{ChildStatus, Command, Error, Remote, Reply, Signal};
use serde_json::Value;

use crate::harness::{Expect, fixture, js, ms};
use crate::system;

pub fn evaluate(remote: &Remote, body: &str) -> Reply<Value> {
    remote.call(&fixture("evaluate.cjs"), "evaluate", (body,))
}

/// Returns once the island has begun to run `body`.
pub fn begin(remote: &Remote, body: &str) -> Reply<Value> {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let fd = std::os::fd::AsRawFd::as_raw_fd(&writer);
    let reply = evaluate(remote, &format!("const begun = () => require('fs').writeSync({fd}, 'x'); {body}"));
    std::io::Read::read_exact(&mut reader, &mut [0]).unwrap();
    reply
}

cases! {
    fn block_on_runs_both_sides_and_returns(process) {
        let borrowed = String::from("slept");
        process.set_timeout(ms(100_000), || say!("never")).set_ref(false);
        let timers = process.island().require("node:timers/promises")?;
        let sleep = async { timers.call_method("setTimeout", &[1.into(), borrowed.as_str().into()])?.to_promise().await };
        say!("{}", process.block_on(sleep)?.to_text()?);
        let (sender, receiver) = tokio::sync::oneshot::channel();
        process.set_immediate(|| _ = std::thread::spawn(|| sender.send("from a thread")));
        say!("{}", process.block_on(receiver).unwrap());
        say!("{}", process.remote().run(|_| Ok(7)).wait()?);
        process.next_tick(move || say!("{}", process.remote().run(|_| Ok(())).wait().is_err()));
    } => |program| program.prints(&["slept", "from a thread", "7", "true"]);

    fn errors_and_panics_come_back_and_the_owner_goes_on() {
        let remote = Remote::start()?;
        let Err(Error::Thrown(thrown)) = evaluate(&remote, "return Promise.reject(new RangeError('no'))").wait() else { panic!() };
        println!("{thrown} {}", thrown.stack().is_some());
        println!("{}", remote.run::<()>(|_| panic!("at once")).wait().unwrap_err());
        println!("{}", remote.run_async::<(), _>(|_| async { panic!("later") }).wait().unwrap_err());
        println!("{}", remote.run_async::<(), _>(|_| std::future::pending()).wait().unwrap_err());
        println!("{}", remote.call::<u8>("node:path", "join", ("a",)).wait().unwrap_err().to_string().contains("do not fit"));
        println!("{}", remote.call::<String>("node:path", "join", "a").wait().unwrap_err().to_string().contains("tuple"));
        exit(0);
    } => |program| program.prints(&[
        "RangeError: no true", "Error: at once", "Error: later", "Error: nothing is left that could answer this request", "true", "true",
    ]);

    fn signals_are_counted_and_the_listener_goes_with_its_handle() {
        let remote = Remote::start()?;
        let mut reloads = remote.listen(Signal::HUP).wait()?;
        drop(reloads.recv());
        remote.run(|process| (0..3).try_for_each(|_| process.raise(Signal::HUP))).wait()?;
        (0..3).try_for_each(|_| reloads.recv().wait())?;
        drop(reloads);
        println!("{}", remote.run(|process| Ok(process.listener_count(Signal::HUP))).wait()?);
        exit(0);
    } => |program| program.prints(&["0"]);

    fn children_are_started_killed_and_awaited_from_another_thread() {
        let remote = Remote::start()?;
        let child = remote.spawn(Command::new("sleep").arg("300").process_group(0)).wait()?;
        assert!(child.kill_group(Signal::INT).wait()?);
        assert_eq!(child.status().wait()?, ChildStatus::Signaled(Signal::INT));
        assert_eq!(remote.output(Command::new("echo").arg("hi")).wait()?.stdout, b"hi\n");
        // Each holds the test's stdout, whose end the test waits for.
        let mut doomed = Command::new("sleep");
        doomed.arg("300").stdout(procstate::Stdio::Inherit).kill_on_drop(true);
        drop((remote.spawn(&doomed).wait()?, remote.output(&doomed)));
        remote.run(|_| Ok(())).wait()?;
        println!("done");
        exit(0);
    } => |program| program.prints(&["done"]);

    fn a_shutdown_runs_the_listeners_and_fails_every_other_request() {
        let remote = Remote::start()?;
        let mut stops = remote.listen(Signal::TERM).wait()?;
        let open = begin(&remote, "process.on('exit', (code) => log('exit', code)); process.exitCode = 3;
            setInterval(() => {}, 1000); begun(); return globalThis.kept = new Promise(() => {})");
        println!("code {}", remote.shutdown().wait()?);
        let failures = [open.wait().err(), stops.recv().wait().err(), evaluate(&remote, "").wait().err(), Remote::start().err()];
        assert!(failures.iter().all(|failure| matches!(failure, Some(Error::ShutDown))), "{failures:?}");
        println!("SIGTERM {}", system::handler_of(Signal::TERM));
        exit(0);
    } => |program| program.prints(&["exit 3", "code 3", "SIGTERM 0"]);

    fn an_exit_interrupts_javascript_that_never_ends() {
        let remote = Remote::start()?;
        let listen = "process.on('exit', (code) => log('exit', code)); const spin = () => { for (begun();;); };";
        drop(begin(&remote, &format!("{listen} {}", crate::harness::variant())));
        exit(6);
    } => |program| for start in ["spin()", "require('async_hooks').createHook({ before() {} }).enable(); Promise.resolve().then(spin)"] {
        program.with(start).run().exits(6).prints(&["exit 6"]);
    };

    fn another_thread_can_exit_while_the_main_thread_owns_the_loop(process) {
        js("process.on('exit', (code) => { log('exit', code); process.exitCode = 8; })")?;
        let hold = process.hold();
        process.set_immediate(move || (std::mem::forget(hold), _ = std::thread::spawn(|| exit(2))).1);
    } => |program| program.run().exits(8).prints(&["exit 2"]);
}
