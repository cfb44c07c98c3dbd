//! `procstate trace`, on a stored trace of version 1 that must stay readable for ever.

#![cfg(feature = "cli")]

mod support;

use std::fs;

use serde_json::{Value, json};
use support::{Ran, Run, Scratch, procstate, repo, saved_on_windows, wrapped};

fn stored() -> String {
    fs::read_to_string(repo("tests/fixtures/trace-v1.jsonl")).unwrap()
}

fn show(trace: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    let scratch = Scratch::new();
    procstate().arg("trace").arg(scratch.write("trace", trace)).args(flags).run()
}

#[test]
fn the_timeline_of_version_1_is_as_stored() {
    let expected = fs::read_to_string(repo("tests/fixtures/trace-v1.txt")).unwrap();
    for trace in [stored(), saved_on_windows(&stored())] {
        let ran = show(trace, &[]).exits(0);
        assert_eq!((&*ran.stdout, &*ran.stderr), (&*expected, ""));
    }
}

#[test]
fn json_holds_every_event_with_the_kinds_and_fields_of_later_writers() {
    let trace = stored() + "{\"t\":1,\"type\":\"novel\",\"extra\":[\"é😀\"]}\n";
    let lines: Vec<Value> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let document = show(&trace, &["--json"]).exits(0).json();
    assert_eq!(document["events"], json!(lines[1..]));
    assert_eq!((&document["pid"], &document["cut_at_line"]), (&json!(4242), &Value::Null));
}

#[test]
fn perfetto_gets_an_instant_for_each_event_and_a_span_for_each_listener_and_child() {
    let document = show(stored(), &["--perfetto"]).exits(0).json();
    let phase = |phase: &str| -> Vec<_> {
        document["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == phase).collect()
    };
    assert_eq!(phase("i").len(), stored().lines().count() - 1);
    let edges = |name| phase(name).iter().map(|edge| json!([edge["name"], edge["ts"]])).collect::<Value>();
    assert_eq!(edges("b"), json!([["SIGTERM #1", 52.0], ["child 4243", 610.0], ["SIGTERM #2", 61000.0]]));
    assert_eq!(edges("e"), json!([["SIGTERM #2", 62003.0], ["child 4243", 63000.0]]));
}

#[test]
fn filters_keep_the_records_of_an_event_a_side_or_a_package() {
    let trace = stored().replace("/srv/island.cjs:3", "/srv/node_modules/@db/client/index.js:3");
    for (flags, times) in [
        (&["--event", "SIGINT", "--event", "spawn"][..], json!([610, 62300])),
        (&["--side", "native"], json!([52, 610, 62200, 62210, 63000])),
        (&["--package", "@db/client"], json!([61000, 62003, 62004])),
        (&["--package", "@db/client", "--event", "call"], json!([62004])),
        (&["--package", "client"], json!([])),
    ] {
        let document = show(&trace, &[flags, &["--json"]].concat()).exits(0).json();
        let shown: Value =
            document["events"].as_array().unwrap().iter().map(|event| event["t"].clone()).collect();
        assert_eq!(shown, times, "{flags:?}");
        let rows = show(&trace, flags).exits(0).stdout.matches(" ms  ").count();
        assert_eq!(rows, times.as_array().unwrap().len(), "{flags:?}");
    }
}

#[test]
fn a_cut_off_trace_is_read_up_to_the_cut_with_a_warning() {
    let trace = stored();
    let cut = &trace[..trace.len() - 9];
    let ran = show(cut, &[]).exits(0).stderr_has("warning").stderr_has("cut off in line 21");
    assert!(ran.stdout.ends_with("emit exit with code 1\n"), "{ran}");
    assert_eq!(show(cut, &["--json"]).exits(0).json()["cut_at_line"], 21);
    show(cut, &["--perfetto"]).exits(0).json();
}

#[test]
fn what_is_no_readable_trace_gets_a_clear_error() {
    let newer = r#"{"format":"procstate-trace","version":2,"process":{}}"#;
    show(newer, &[]).exits(2).stderr_has("version 2, is newer");
    show("", &[]).exits(2).stderr_has("it is empty");
    show("{\"name\": \"package\"}\n", &[]).exits(2).stderr_has("header of a procstate trace");
    show(stored().replace("\"count\":12", "\"count\":"), &[])
        .exits(2)
        .stderr_has("line 17 is not a trace event");
    procstate()
        .args(["trace", "/nonexistent/trace"])
        .run()
        .exits(2)
        .stderr_has("cannot read /nonexistent/trace");
}

#[test]
fn a_programs_text_never_acts_on_the_terminal() {
    let trace = stored().replace("boom", "\\u001b[2J\u{9b}\u{202e}\\n");
    let scratch = Scratch::new();
    let coloured =
        procstate().arg("trace").arg(scratch.write("trace", trace)).env("CLICOLOR_FORCE", "1").run();
    coloured.exits(0).stdout_has("\x1b[31muncaughtException: \\u{1b}[2J\\u{9b}\\u{202e}\\n\x1b[0m");
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let scratch = Scratch::new();
    let long = stored() + &"{\"t\":1,\"type\":\"delivery\",\"event\":\"SIGHUP\"}\n".repeat(20_000);
    let mut command = procstate();
    command.arg("trace").arg(scratch.write("trace", long));
    let ran =
        wrapped(&["bash", "-o", "pipefail", "-c", r#""$@" | head -1"#, "bash"], &command).run().exits(0);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("server, process 4242\n", ""));
}
