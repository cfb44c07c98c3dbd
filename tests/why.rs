//! `procstate why`, on real npm packages, compiled programs and each way of ending.

#![cfg(feature = "cli")]

mod support;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use support::{Ran, Run, Scratch, procstate, repo};

/// A program is asked only once it is at rest, so even on a loaded machine it has done all that it can.
const SOON: [&str; 2] = ["--after", "0.1"];
/// For programs that end by themselves.
const NEVER: [&str; 2] = ["--after", "600"];

fn why_in(folder: &Path, flags: &[&str], name: &str) -> Ran {
    procstate().arg("why").args(flags).arg(name).current_dir(folder).run().exits(0)
}

fn with_packages(flags: &[&str], name: &str) -> Ran {
    why_in(&repo("tests/fixtures/why"), flags, name)
}

fn why(flags: &[&str], name: &str, source: &str) -> Ran {
    let scratch = Scratch::new();
    scratch.write(name, source);
    why_in(scratch.path(), flags, name)
}

/// The lines of the report, which follows the last empty one.
fn report(ran: &Ran) -> Vec<&str> {
    let mut lines: Vec<_> = ran.stderr.lines().rev().take_while(|line| !line.is_empty()).collect();
    lines.reverse();
    lines
}

#[track_caller]
fn opens_with(ran: &Ran, words: &[&str]) {
    assert!(
        words.iter().all(|words| report(ran)[0].contains(words)),
        "the cause lacks one of {words:?}: {ran}"
    );
}

/// Each holder as `side kind:line xCOUNT`, sorted.
fn holders(document: &Value) -> Vec<String> {
    let text = |holder: &Value| {
        let [side, kind] = ["side", "kind"].map(|field| holder[field].as_str().unwrap());
        format!("{side} {kind}:{} x{}", holder["place"]["line"], holder["count"])
    };
    let mut holders: Vec<_> = document["holders"].as_array().unwrap().iter().map(text).collect();
    holders.sort();
    holders
}

#[test]
fn a_package_that_swallows_a_signal_is_named_with_the_signals_sender() {
    let ran = with_packages(&SOON, "swallowed.cjs");
    opens_with(&ran, &["still running", "SIGINT", "the package death (node_modules/death/lib/death.js:31)"]);
    ran.stderr_has("(sh), and these listeners ran:")
        .stderr_has("a server on 127.0.0.1:")
        .stdout_has("flushing");
}

#[test]
fn a_package_that_exits_before_the_clean_up_ends_is_named() {
    assert_eq!(
        report(&with_packages(&NEVER, "early-exit.mjs"))[..4],
        [
            "early-exit.mjs exited with 143: the package exit-hook (node_modules/exit-hook/index.js:73) \
             called process.exit after SIGTERM, before the clean-up was done.",
            "Clean-up that had begun and was cut off:",
            "  the async SIGTERM listener drain from early-exit.mjs:4",
            "  a timer of 600000 ms from early-exit.mjs:5",
        ]
    );
}

#[test]
fn two_exit_hooks_that_leave_the_killing_to_each_other_are_both_named() {
    let ran = with_packages(&SOON, "standoff.cjs");
    opens_with(&ran, &["the package signal-exit (", "the package signal-exit-1 (", "left the ending to it"]);
}

#[test]
fn a_pool_or_a_watcher_that_is_left_open_is_named() {
    opens_with(&with_packages(&SOON, "pool.cjs"), &["an interval of 1000 ms from the package tarn"]);
    opens_with(&with_packages(&SOON, "watcher.cjs"), &["a file watcher of", "the package chokidar"]);
}

#[test]
fn each_kind_of_holder_is_listed_with_its_line_and_nothing_that_is_cleared_or_unreferenced() {
    let source = "const net = require('net'), { spawn } = require('child_process'), fs = require('fs');
        const server = net.createServer().listen(0, '127.0.0.1', () => {
          net.connect(server.address().port, '127.0.0.1'); });
        console.log(spawn('sleep', ['600']).pid);
        fs.watch(__filename);
        new (require('worker_threads').Worker)('setInterval(() => {}, 1e6)', { eval: true });
        require('dgram').createSocket('udp4').bind(0, '127.0.0.1');
        for (let i = 0; i < 412; i++) setTimeout(() => {}, 1e6);
        clearInterval(setInterval(() => {}, 1e6));
        setInterval(() => {}, 1e6).unref();
        net.createServer().listen(0, '127.0.0.1').unref();
        fs.watch(__filename).close();
        spawn('sleep', ['600'], { stdio: 'ignore' }).unref();";
    let ran = why(&["--json", SOON[0], SOON[1]], "app.cjs", source);
    let document = ran.json();
    assert_eq!((&document["format"], &document["version"]), (&json!("procstate-why"), &json!(1)));
    let expected = [
        "child:4 x1",
        "connection:2 x1",
        "server:2 x1",
        "socket:3 x1",
        "timer:8 x412",
        "udp-socket:7 x1",
        "watcher:5 x1",
        "worker:6 x1",
    ];
    assert_eq!(holders(&document), expected.map(|holder| format!("island {holder}")));
    let child = ran.stderr.lines().last().unwrap();
    assert!(!Path::new("/proc").join(child).exists(), "the child {child} is still there");
}

#[test]
fn many_alike_timers_are_one_line() {
    let ran = why(&SOON, "queue.js", "for (let i = 0; i < 20000; i++) setTimeout(() => {}, 1e6);");
    assert_eq!(
        report(&ran),
        ["queue.js is still running after 0.1 s, held by 20000 timers from queue.js:1, of 1000000 ms."]
    );
}

#[test]
fn each_way_of_ending_is_told_apart() {
    let exit_listener = "process.on('exit', function tidy() {});\n";
    for (source, lines) in [
        (
            "process.exitCode = 3;",
            &[
                "exited with 3: nothing held the event loop any more.",
                "The exit code was last set to 3 by app.mjs:1.",
            ][..],
        ),
        (
            "await new Promise(() => {});",
            &[
                "exited with 13: nothing held the event loop any more, though a top-level await had not settled.",
            ],
        ),
        (
            "setTimeout(() => { throw new Error('boom'); });",
            &[r#"exited with 1: nothing caught the error "boom" from app.mjs:1."#],
        ),
        (
            "Promise.reject(new Error('no'));",
            &[r#"exited with 1: nothing handled the rejection "no" from app.mjs:1."#],
        ),
        ("try { process.exit('x'); } catch {}", &["exited with 0: nothing held the event loop any more."]),
        (
            "process.on('exit', () => process.exit(4));\nprocess.on('exit', function late() {});\nprocess.exit(2);",
            &[
                "exited with 4: app.mjs:3 called process.exit.",
                "Listeners that never got their turn:",
                "  the exit listener late from app.mjs:2",
                "The exit code was last set to 4 by app.mjs:1.",
            ],
        ),
        (
            "process.on('exit', () => {\nsetTimeout(() => {}, 5); });",
            &[
                "exited with 0: nothing held the event loop any more.",
                "Clean-up that had begun and was cut off:",
                "  a timer of 5 ms from app.mjs:2",
            ],
        ),
        (
            &format!("{exit_listener}process.kill(process.pid, 'SIGHUP');"),
            &[
                "was killed by SIGHUP, which app.mjs:2 raised.",
                "Listeners that never got their turn:",
                "  the exit listener tidy from app.mjs:1",
            ],
        ),
    ] {
        let ran = why(&NEVER, "app.mjs", source);
        assert_eq!(report(&ran).join("\n"), format!("app.mjs {}", lines.join("\n")), "{source}");
    }
}

#[test]
fn a_listener_that_raises_the_signal_again_is_marked() {
    let source = "process.once('SIGTERM', function stop() { process.kill(process.pid, 'SIGTERM'); });
        setInterval(() => {}, 1e6); process.kill(process.pid, 'SIGTERM');";
    why(&NEVER, "app.js", source).stderr_has("1. stop from app.js:1, which raised the signal again");
}

#[test]
fn a_signal_to_the_command_reaches_the_program_and_keeps_its_sender() {
    let scratch = Scratch::new();
    let program = scratch.write("app.js", "console.log(process.argv[2]); setInterval(() => {}, 1e6);");
    let mut command = procstate();
    command.arg("why").args(NEVER).arg(program).args(["--", "--json"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "--json");
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(0);
    opens_with(&ran, &[&format!("was killed by SIGTERM from process {} (", std::process::id())]);
}

#[test]
fn the_program_keeps_the_terminal_and_gets_ctrl_c_once() {
    let scratch = Scratch::new();
    scratch.write(
        "app.js",
        "process.stdin.on('data', (line) => console.log(`read ${line.length}`));
        process.on('SIGINT', () => { console.log('caught'); setImmediate(() => process.exit(5)); });
        console.log('ready');",
    );
    let case = format!(
        r#"version = 1
        command = [{}, "why", "--after", "600", "app.js"]
        terminal = true
        steps = [
            {{ wait = "ready" }}, {{ type = "hi\n" }}, {{ wait = "read 3" }}, {{ type = "\u0003" }},
            {{ wait = "exited with 5" }}, {{ wait = "SIGINT came from the terminal" }},
        ]
        [expect]
        status = 0
        terminal = "restored""#,
        json!(env!("CARGO_BIN_EXE_procstate"))
    );
    procstate().args(["check", "--timeout", "300"]).arg(scratch.write("why.case.toml", case)).run().exits(0);
}

#[test]
fn a_case_file_plays_its_steps() {
    let scratch = Scratch::new();
    scratch.write("app.js", "setInterval(() => {}, 1e6); console.log('ready');");
    scratch.write("app.case.toml", "version = 1\nsteps = [{ wait = \"ready\" }, { signal = \"SIGTERM\" }]");
    let ran = why_in(scratch.path(), &NEVER, "app.case.toml").stdout_has("ready");
    assert_eq!(report(&ran), ["app.case.toml was killed by SIGTERM from the case file."]);

    scratch.write("app.case.toml", "version = 1\nsteps = [{ wait = \"ready\" }]");
    opens_with(
        &why_in(scratch.path(), &SOON, "app.case.toml"),
        &["held by an interval of 1000000 ms from app.js:1"],
    );
}

#[test]
fn a_program_that_never_gets_back_to_its_loop_is_reported_with_the_signal_that_waits() {
    let source = "process.on('SIGINT', function stop() {});
        require('child_process').execSync(`kill -INT ${process.pid}; exec sleep 600`);";
    let ran = why(&SOON, "app.js", source);
    opens_with(&ran, &["it waits in a synchronous call"]);
    ran.stderr_has("but the loop never got to it")
        .stderr_has("listener stop from app.js:1")
        .stderr_has("  sleep");
}

#[test]
fn an_interval_in_typescript_is_named_with_its_line_wherever_the_program_runs() {
    let source = "clearInterval(setInterval(() => {}, 50));\nsetInterval(() => {}, 1000);\nsetTimeout(() => {}, 1e6).unref();";
    for (flag, side) in [("--compiled", "native"), ("--in-node", "island")] {
        let document = why(&[flag, "--json", SOON[0], SOON[1]], "app.ts", source).json();
        let sentence = "app.ts is still running after 0.1 s, held by an interval of 1000 ms from app.ts:2.";
        assert_eq!(document["cause"]["sentence"], sentence);
        assert_eq!(holders(&document), [format!("{side} interval:2 x1")]);
    }
}

#[test]
fn a_built_binary_gives_the_lines_of_both_sides() {
    let scratch = Scratch::new();
    scratch.write("node_modules/ticker/package.json", r#"{ "name": "ticker", "version": "1.0.0" }"#);
    scratch.write("node_modules/ticker/index.js", "exports.start = () => { setInterval(() => {}, 1e6); };");
    scratch.write("node_modules/ticker/index.d.ts", "export function start(): void;");
    scratch.write("package.json", r#"{ "type": "module" }"#);
    scratch.write(
        "app.ts",
        r#"import { start } from "ticker"; import { createServer } from "node:net";
        import { spawn } from "node:child_process"; import { watch } from "node:fs";
        createServer(() => {}).listen(0, "127.0.0.1");
        spawn("sleep", ["600"], { stdio: "ignore" });
        watch("app.ts", () => {});
        setTimeout(() => {}, 1e6);
        process.on("SIGHUP", () => {
          if (process.listenerCount("SIGHUP") > 1 || process.argv.length < 3) return;
          setTimeout(() => {}, 5000);
          process.exit(3);
        });
        start();
        process.kill(process.pid, "SIGHUP");"#,
    );
    procstate()
        .args(["build", "--compiled", "app.ts", "-o", "app"])
        .current_dir(scratch.path())
        .run()
        .exits(0);

    let document = why_in(scratch.path(), &["--json", SOON[0], SOON[1]], "app").json();
    let expected = [
        "island interval:1 x1",
        "native child:4 x1",
        "native server:3 x1",
        "native timer:6 x1",
        "native watcher:5 x1",
    ];
    assert_eq!(holders(&document), expected);
    let listener = &document["signals"][0]["listeners"][0];
    assert_eq!((&listener["place"]["line"], &listener["counted_listeners"]), (&json!(7), &json!(true)));

    let ran =
        procstate().arg("why").args(NEVER).args(["app", "--", "exit"]).current_dir(scratch.path()).run();
    opens_with(&ran, &["exited with 3: app.ts:10 called process.exit after SIGHUP"]);
    ran.stderr_has("a timer of 5000 ms from app.ts:9");
}

#[test]
fn a_program_without_the_core_gets_what_can_be_seen_from_outside() {
    opens_with(&why_in(Path::new("/bin"), &NEVER, "false"), &["false exited with 1", "no procstate in it"]);
}

#[test]
fn what_cannot_be_run_is_an_error() {
    let scratch = Scratch::new();
    let notes = scratch.write("notes.txt", "");
    procstate().arg("why").arg(notes).run().exits(2).stderr_has("is no executable and no case file");
    procstate().arg("why").arg(scratch.join("gone.js")).run().exits(2).stderr_has("cannot read");
    procstate().args(["why", "--after", "0", "app.js"]).run().exits(2).stderr_has("seconds above 0");
}
