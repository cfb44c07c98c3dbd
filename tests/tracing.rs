//! What `PROCSTATE_TRACE` writes under `procstate run`, and that it changes nothing.

#![cfg(feature = "cli")]

mod support;

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

use serde_json::{Value, json};
use support::{Ran, Run, Scratch, corpus, procstate};

fn run_traced(scratch: &Scratch, program: &str) -> Ran {
    procstate()
        .env("PROCSTATE_TRACE", scratch.join("trace"))
        .arg("run")
        .arg(scratch.write("app.cjs", program))
        .run()
}

/// The given fields of each event of a whole trace.
fn events(trace: &Path, fields: &[&str]) -> Vec<Value> {
    let document = procstate().arg("trace").arg(trace).arg("--json").run().exits(0).json();
    assert_eq!(document["cut_at_line"], Value::Null);
    let events = document["events"].as_array().unwrap().iter();
    events.map(|event| fields.iter().filter_map(|field| event.get(field).cloned()).collect()).collect()
}

#[test]
fn calls_are_recorded_whoever_emits_and_only_once_makes_a_once_entry() {
    let scratch = Scratch::new();
    let program = "require('node:domain');
        process.on('SIGHUP', Object.assign(function wrapper() { console.log('kept'); }, { listener() {} }));
        process.once('SIGHUP', () => console.log('once'));
        process.kill(process.pid, 'SIGHUP');
        setImmediate(() => console.log(process.listenerCount('SIGHUP')));";
    assert_eq!(run_traced(&scratch, program).exits(0).stdout, "kept\nonce\n1\n");
    let mut events = events(&scratch.join("trace"), &["event", "type", "once", "reason"]);
    events.retain(|event| event[0] == "SIGHUP");
    let expected = json!([
        ["SIGHUP", "add", false],
        ["SIGHUP", "add", true],
        ["SIGHUP", "delivery"],
        ["SIGHUP", "emit"],
        ["SIGHUP", "call"],
        ["SIGHUP", "remove", "expired"],
        ["SIGHUP", "call"],
    ]);
    assert_eq!(Value::from(events), expected);
}

/// `explain` runs each side with and without its trace, and warns if the two runs differ.
#[test]
fn no_javascript_case_behaves_otherwise_when_traced_or_observed() {
    let files = fs::read_dir(corpus("js")).unwrap().map(|file| file.unwrap().path());
    let cases = files.filter(|file| !file.to_string_lossy().contains(".island."));
    support::on_every_processor(cases, |case| {
        let ran = procstate().arg("explain").arg(&case).run();
        let expected = i32::from(ran.stderr.contains("known divergence"));
        let is_same = ran.status.code() == Some(expected) && !ran.stderr.contains("observed run");
        assert!(is_same, "{}: {ran}", case.display());
    });
}

#[test]
fn the_trace_is_whole_at_a_death_by_signal() {
    for (name, number) in [("SIGKILL", 9), ("SIGTERM", 15), ("SIGSEGV", 11)] {
        let scratch = Scratch::new();
        let program = format!(
            "process.on('SIGHUP', () => {{ process.exitCode = 3; }}).on('SIGHUP', () => process.kill(process.pid, '{name}'));
             process.kill(process.pid, 'SIGHUP'); setInterval(() => {{}}, 1000);"
        );
        assert_eq!(run_traced(&scratch, &program).status.signal(), Some(number));
        let types = events(&scratch.join("trace"), &["type"]);
        let last = ["add", "add", "delivery", "emit", "call", "exit-code", "call"].map(|kind| json!([kind]));
        assert!(types.ends_with(&last), "{name}: {types:?}");
    }
}

#[test]
fn a_child_writes_a_trace_of_its_own() {
    let scratch = Scratch::new();
    let program = "
if (process.argv[2]) process.exit(5);
process.exitCode = 0;
console.log(require('child_process').spawnSync('/proc/self/exe', ['run', __filename, 'child']).pid);";
    let pid = run_traced(&scratch, program).exits(0).stdout;
    let parent = events(&scratch.join("trace"), &["type", "value", "code", "status"]);
    assert_eq!(parent[..3], [json!(["exit-code", 0]), json!(["spawn"]), json!(["reap", 5])]);
    assert_eq!(parent.last(), Some(&json!(["exit", 0])));
    let child = events(&scratch.join(format!("trace.{}", pid.trim())), &["type", "status"]);
    assert_eq!(child.last(), Some(&json!(["exit", 5])));
}

#[test]
fn sites_are_the_programs_own_whatever_it_does_to_stack_traces() {
    let scratch = Scratch::new();
    let program = "Error.stackTraceLimit = 0; Error.prepareStackTrace = () => console.log('called');
process.once('exit', () => {});
process.exitCode = '0x10';
debugger;";
    let ran = run_traced(&scratch, program).exits(16);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("", ""));
    let site = |place| format!("{}:{place}", scratch.join("app.cjs").canonicalize().unwrap().display());
    let sites = events(&scratch.join("trace"), &["type", "value", "site"]);
    assert_eq!(sites[..2], [json!(["add", site("2:9")]), json!(["exit-code", 16, site("3:18")])]);
}
