//! The order in which `src/node/switch.rs` connects the parts, by its numbers.

use std::process::exit;

use procstate::{Error, Remote, Signal};

use crate::harness::{Expect, Program, js, ms};
use crate::support::{Ran, Run, Scratch};
use crate::threads::evaluate;

fn run_with_preload(program: Program, source: &str) -> Ran {
    let scratch = Scratch::new();
    scratch.write("preload.cjs", source);
    program.command().current_dir(scratch.path()).env("NODE_OPTIONS", "--require ./preload.cjs").run()
}

cases! {
    fn first_a_preloaded_module_finds_the_listeners_and_the_exit_code(process) {
        process.on(Signal::HUP, |_| ())?;
        process.set_exit_code(Some(4));
        process.island().load()?;
    } => |program| {
        run_with_preload(program, "console.log(process.listenerCount('SIGHUP'), process.exitCode)").exits(4).prints(&["1 4"])
    };

    fn second_nodes_start_up_runs_no_native_job(process) {
        process.next_tick(|| say!("tick"));
        process.queue_microtask(|| say!("microtask"));
        process.island().load()?;
        say!("loaded");
    } => |program| {
        let preload = "process.nextTick(() => console.log('preload'))";
        run_with_preload(program, preload).exits(0).prints(&["preload", "loaded", "tick", "microtask"])
    };

    fn third_the_request_that_loads_node_owns_its_own_work_and_no_earlier_timer() {
        let (remote, (done, finished)) = (Remote::start()?, std::sync::mpsc::channel());
        remote.run(|process| {
            process.set_interval(ms(5), move || {
                let busy = "if (globalThis.isDue) { isDue = false; for (const end = Date.now() + 300; Date.now() < end;); return 1; }";
                let result = process.island().is_loaded().then(|| js(busy).map_err(drop));
                _ = result.filter(|result| *result != Ok(().into())).map(|result| done.send(result));
            });
            Ok(())
        }).wait()?;
        let loading = remote.with_time_limit(ms(2000)).run_async(|_| async {
            js("new Promise((go) => globalThis.go = go).then(() => { for (;;); })")?;
            let (_kept, never) = tokio::sync::oneshot::channel::<()>();
            let waker = std::future::poll_fn(|context| std::task::Poll::Ready(context.waker().clone())).await;
            std::mem::forget(waker);
            Ok(_ = never.await)
        });
        assert!(matches!(loading.wait(), Err(Error::TimedOut)));
        evaluate(&remote, "globalThis.isDue = true; go()").wait()?;
        println!("{:?}", finished.recv().unwrap().is_ok());
        exit(0);
    } => |program| program.prints(&["true"]);

    fn fourth_waiting_jobs_come_before_those_of_the_call_that_loads_node(process) {
        process.set_immediate(|| say!("native immediate"));
        process.queue_microtask(|| say!("native microtask"));
        process.next_tick(|| say!("native tick"));
        js("setImmediate(() => log('immediate')); queueMicrotask(() => log('microtask')); process.nextTick(() => log('tick'))")?;
    } => |program| program.prints(&["native tick", "tick", "native microtask", "microtask", "native immediate", "immediate"]);
}
