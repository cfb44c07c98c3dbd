//! Calls in both directions.

use std::cell::OnceCell;
use std::rc::Rc;

use procstate::{Arg, Function, Thrown};
use serde_json::{Value, json};

use crate::harness::{Expect, fixture, js, js_with, ms};
use crate::support::{Run, repo};
use crate::system;

const DIVE: &str = "const dive = (n) => n === 0 ? 0 : 1 + dive(n - 1);
    log(dive(5000));
    try { dive(-1); } catch (error) { log(error.name); }
    require('v8').setFlagsFromString('--expose-gc');
    require('vm').runInNewContext('gc')();";

fn function(callback: impl Fn(Vec<Value>) -> Result<Value, Thrown> + 'static) -> Arg {
    Arg::Function(Function::new(callback))
}

cases! {
    fn values_cross_as_json_copies(process) {
        let value = json!({ "text": "é \u{0} \" ${x} 😀", "numbers": [0.1, -3, 9_007_199_254_740_991_i64], "none": null });
        assert_eq!(js_with("return args[0]", [value.clone().into()])?, value);
        assert_eq!(js("")?, Value::Null);
        say!("{}", js("return 1n").unwrap_err().name());
        say!("{}", process.island().call_sync("node:path", "join", [json!("a").into(), json!("b").into()])?);
    } => |program| program.prints(&["TypeError", "\"a/b\""]);

    fn es_modules_load_with_and_without_top_level_await(process) {
        let island = process.island();
        island.set_base(repo("tests/fixtures/island"))?;
        say!("{}", island.call_sync("./plain.mjs", "twice", [json!(21).into()])?);
        say!("{}", island.call_sync("./plain.mjs", "default", [])?);
        say!("{:?}", island.call_sync("./awaiting.mjs", "greet", []).unwrap_err().code());
        process.start_task(async move {
            say!("{}", island.call("./awaiting.mjs", "greet", [json!("you").into()]).await?);
            Ok(())
        });
    } => |program| program.prints(&["42", "\"default export\"", r#"Some("ERR_REQUIRE_ASYNC_MODULE")"#, "\"hello you\""]);

    fn a_missing_module_or_export_is_named(process) {
        say!("{:?}", process.island().call_sync("./nowhere.cjs", "f", []).unwrap_err().code());
        process.island().call("node:path", "nothing", []).then(|result| say!("{}", result.unwrap_err()));
    } => |program| program.prints(&[r#"Some("MODULE_NOT_FOUND")"#, "TypeError: node:path exports no function named nothing"]);

    fn a_call_drains_no_queue_even_through_nodes_own_callbacks(process) {
        process.next_tick(|| say!("native tick"));
        js("queueMicrotask(() => log('microtask')); process.nextTick(log, 'island tick');
            const session = new (require('inspector').Session)();
            session.connect();
            session.post('Runtime.evaluate', { expression: '1' }, () => log('called back'));
            session.disconnect()")?;
        process.island().call_sync(&fixture("plain.mjs"), "default", [])?;
        say!("main body ends");
    } => |program| program.prints(&["called back", "main body ends", "native tick", "island tick", "microtask"]);

    fn errors_cross_both_ways_and_keep_their_identity() {
        let passes_on = function(|_| js("throw globalThis.original = new SyntaxError('from the island')"));
        let throws = function(|_| Err(Thrown::new("from Rust").with_name("Custom").with_code("E1")));
        let throws_value = function(|_| Err(Thrown::from_json("[1]")));
        let panics = function(|_| panic!("a panic"));
        js_with("for (const native of args) {
            try { native(); } catch (error) { log(error === globalThis.original, error.code, `${error}`); }
        }", [passes_on, throws, throws_value, panics])?;
        let thrown = js("throw new RangeError('with a stack')").unwrap_err();
        say!("{}", thrown.stack().unwrap().contains("evaluate.cjs"));
        say!("{:?}", js("throw new Proxy({}, { get() { throw 1; }, getPrototypeOf() { throw 2; } })").unwrap_err().json());
    } => |program| program.prints(&[
        "true undefined SyntaxError: from the island",
        "false E1 Custom: from Rust",
        "false undefined 1",
        "false ERR_NATIVE_PANIC Error: a panic",
        "true",
        "None",
    ]);

    fn calls_nest_until_the_stack_is_full_and_then_throw() {
        let itself = Rc::new(OnceCell::<Function>::new());
        let known = Rc::clone(&itself);
        let count_down = itself.get_or_init(|| Function::new(move |arguments| {
            let body = "return args[1] === 0 ? 0 : 1 + args[0](args[1] - 1)";
            js_with(body, [known.get().unwrap().into(), arguments[0].clone().into()])
        }));
        say!("{}", js_with("return args[0](100)", [count_down.into()])?);
        say!("{}", js_with("return args[0](-1)", [count_down.into()]).unwrap_err().name());
    } => |program| program.prints(&["100", "RangeError"]);

    fn the_island_may_keep_a_function_and_call_it_later() {
        let later = Function::new(|arguments| Ok(json!(arguments.len())));
        js_with("log(args[0] === args[1]); setTimeout(() => log(args[0]('a', 'b')), 1)", [(&later).into(), (&later).into()])?;
    } => |program| program.prints(&["true", "2"]);

    fn a_call_from_a_fiber_gets_a_full_stack_and_survives_a_collection(process) {
        system::on_fiber(|| js(DIVE))?;
        let nested = function(|_| system::on_fiber(|| js(DIVE)));
        system::on_fiber(|| js_with("args[0]()", [nested]))?;
        process.set_timeout(ms(1), || system::on_fiber(|| js(DIVE)).and_then(|_| js(DIVE)).map(drop));
    } => |program| program.prints(&["5000", "RangeError"].repeat(4));

    fn async_context_follows_every_kind_of_native_job(process) {
        let show = |kind: &str| js(&format!("log('{kind}', storage.getStore())")).map(drop);
        let (promise, resolver) = process.promise::<()>();
        let schedule = function(move |_| {
            let promise = promise.clone();
            process.next_tick(move || show("tick"));
            process.queue_microtask(move || show("microtask"));
            promise.then(move |_| show("then"));
            process.start_task(async move { promise.await.and_then(|()| show("await")) });
            process.defer(move || {
                process.set_immediate(move || {
                    process.set_timeout(ms(1), move || {
                        process.spawn(&procstate::Command::new("true"), move |_| show("child"))?;
                        show("timer")
                    });
                    show("immediate")
                });
                show("deferred")
            });
            Ok(Value::Null)
        });
        js_with("globalThis.storage = new (require('async_hooks').AsyncLocalStorage)(); storage.run('inside', args[0])", [schedule])?;
        js("storage.enterWith('main body')")?;
        show("next call")?;
        resolver.resolve(());
    } => |program| program.prints(&[
        "next call main body", "tick inside", "microtask inside", "then inside", "await inside",
        "deferred inside", "immediate inside", "timer inside", "child inside",
    ]);

    fn a_native_chdir_shows_in_the_island() {
        js("process.cwd()")?;
        std::env::set_current_dir("/usr")?;
        js("log(process.cwd(), require('path').resolve('x'))")?;
    } => |program| program.prints(&["/usr /usr/x"]);

    fn a_node_that_cannot_start_is_an_error_and_native_work_goes_on(process) {
        process.set_immediate(|| say!("still running"));
        for _ in 0..2 {
            let thrown = js("").unwrap_err();
            say!("{:?}", thrown.code());
            eprintln!("{thrown}");
        }
    } => |program| for (name, value, cause) in [
        ("NODE_OPTIONS", "--no-such-flag", "--no-such-flag is not allowed"),
        ("PROCSTATE_NODE", "/nowhere", "/nowhere"),
    ] {
        let code = r#"Some("ERR_NODE_UNAVAILABLE")"#;
        program.command().env(name, value).run().exits(0).stderr_has(cause).prints(&[code, code, "still running"]);
    };

    fn a_call_from_a_fiber_leaves_deep_frames_alone_or_is_refused(process) {
        /// Calls from under this many frames of 64 KiB, and checks each afterwards.
        fn descend(depth: usize) -> Result<Value, Thrown> {
            let frame = [0xa5_u8; 64 << 10];
            let frame = std::hint::black_box(&frame);
            let result = if depth == 0 { system::on_fiber(|| js(DIVE)) } else { descend(depth - 1) };
            assert!(frame.iter().all(|&byte| byte == 0xa5), "a live frame was overwritten");
            result
        }
        process.island().load()?;
        descend(80)?;
        say!("{}", descend(124).unwrap_err().message().contains("known to be free"));
    } => |program| {
        let with_8_mib = ["sh", "-c", r#"ulimit -s 8192; exec "$@""#, "sh"];
        crate::support::wrapped(&with_8_mib, &program.command()).run().exits(0).prints(&["5000", "RangeError", "true"])
    };

    fn the_modules_of_import_load_before_the_first_call() {
        js("log(globalThis.order.join())")?;
    } => |program| {
        let awaits = "data:text/javascript,await(new(Promise)(r=>setTimeout(r,1)));globalThis.order=[1]";
        let options = format!("--import={awaits} --import=data:text/javascript,order.push(2)");
        program.command().env("NODE_OPTIONS", options).run().exits(0).prints(&["1,2"])
    };

    fn a_title_reaches_the_kernel_and_leaves_the_hosts_arguments_alone() {
        let before: Vec<_> = std::env::args().collect();
        js("process.title = 'my-server'")?;
        assert_eq!(std::env::args().collect::<Vec<_>>(), before);
        say!("{}", std::fs::read_to_string("/proc/self/cmdline")?.trim_end_matches('\0'));
    } => |program| program.prints(&["my-server"]);
}
