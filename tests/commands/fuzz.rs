//! `fuzz`, against real Node.

use std::fs;
use std::process::Command;

use crate::support::{Run, Scratch, procstate};

fn fuzz(scratch: &Scratch, args: &[&str]) -> Command {
    let mut command = procstate();
    command.arg("fuzz").args(args).arg("--out").arg(scratch.join("found"));
    command
}

/// A `NODE_OPTIONS` that has Node load `source` first, unless it is building the snapshot.
fn preloading(scratch: &Scratch, source: &str) -> String {
    let path =
        scratch.write("preload.cjs", format!("if (!process.execArgv.includes('--build-snapshot')) {source}"));
    format!("--require {}", serde_json::json!(path))
}

#[test]
fn a_seeded_batch_matches_node() {
    let scratch = Scratch::new();
    let report = fuzz(&scratch, &["--seed", "1", "--cases", "200", "--json"]).run().exits(0).json();
    assert_eq!(report["matched"], 200, "{report}");
    assert!(report["steps"].as_object().unwrap().values().all(|count| count != 0), "{report}");
    assert_eq!(fs::read_dir(scratch.join("found")).unwrap().count(), 0);
}

#[test]
fn a_case_is_the_same_in_any_batch() {
    let scratch = Scratch::new();
    fuzz(&scratch, &["--seed", "9", "--cases", "3", "--keep"]).run().exits(0).stdout_has("3 matched");
    fuzz(&scratch, &["--seed", "9", "--from", "2", "--cases", "1", "--keep"]).run().exits(0);
    let read = |name| fs::read_to_string(scratch.join(format!("found/fuzz-9-{name}.scenario.json"))).unwrap();
    assert_eq!(read("2"), read("2.2"));
    assert_ne!(read("1"), read("2"));
}

#[test]
fn a_divergence_is_shrunk_and_saved_for_check() {
    let scratch = Scratch::new();
    let source =
        "if (!require('fs').readlinkSync('/proc/self/exe').endsWith('node')) queueMicrotask = () => {};";
    let options = preloading(&scratch, source);
    let mut command = fuzz(&scratch, &["--seed", "1", "--cases", "200", "--jobs", "1", "--json"]);
    let report = command.env("NODE_OPTIONS", &options).run().exits(1).json();
    let [found] = &report["divergences"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(found["saved_steps"].as_u64() <= Some(5), "{found}");
    assert!(found["generated_steps"].as_u64() > Some(10), "{found}");

    let file = found["path"].as_str().unwrap();
    assert!(fs::read_to_string(file).unwrap().contains(r#"{"microtask": ["#));
    procstate().args(["check", file]).env("NODE_OPTIONS", &options).run().exits(1);
    procstate().args(["check", file]).run().exits(0);
}

#[test]
fn a_case_on_which_node_varies_is_counted_apart() {
    let scratch = Scratch::new();
    let options = preloading(&scratch, "console.log(process.pid);");
    let mut command = fuzz(&scratch, &["--cases", "2", "--json"]);
    let report =
        command.env("NODE_OPTIONS", options).run().exits(2).stderr_has("nothing could be compared").json();
    assert_eq!(report["node_varies"], serde_json::json!([0, 1]));
}

#[test]
fn a_case_on_which_only_the_snapshot_differs_is_a_match() {
    let scratch = Scratch::new();
    let options =
        preloading(&scratch, "if (process.execArgv.includes('--snapshot-blob')) console.log('odd');");
    let mut command = fuzz(&scratch, &["--cases", "2", "--json"]);
    assert_eq!(command.env("NODE_OPTIONS", options).run().exits(0).json()["matched"], 2);
}

#[test]
fn a_folder_that_cannot_take_findings_is_refused_first() {
    let scratch = Scratch::new();
    scratch.write("found", "a file");
    fuzz(&scratch, &[]).run().exits(2).stderr_has("cannot save scenarios in");
}

#[test]
fn a_seeded_batch_of_compiled_programs_matches_node() {
    let scratch = Scratch::new();
    let report = fuzz(&scratch, &["--compiled", "--cases", "25", "--json"]).run().exits(0).json();
    assert_eq!(report["matched"], 25, "{report}");
    for kind in ["ctrlC", "stalledReader", "child", "hotTimers"] {
        assert_ne!(report["steps"][kind], 0, "{report}");
    }
}

#[test]
fn a_compiled_divergence_is_shrunk_and_saved_as_a_program_of_its_own() {
    let scratch = Scratch::new();
    // Only in the program's run on stock Node, as scriptc runs on Node too.
    let options = preloading(&scratch, "if (process.argv[1]?.endsWith('.ts')) queueMicrotask = () => {};");
    // A short case that queues a microtask.
    let mut command = fuzz(&scratch, &["--compiled", "--from", "121", "--cases", "1", "--json"]);
    let report = command.env("NODE_OPTIONS", &options).run().exits(1).json();
    let found = &report["divergences"][0];
    assert!(found["saved_steps"].as_u64() < found["generated_steps"].as_u64(), "{found}");
    let source = fs::read_to_string(scratch.join("found/fuzz-1-121.ts")).unwrap();
    assert!(source.contains("queueMicrotask(") && !source.contains("argv"), "{source}");
    procstate().arg("check").arg(found["path"].as_str().unwrap()).run().exits(0);
}

#[test]
fn a_seeded_batch_of_programs_about_values_matches_node_wherever_each_runs() {
    let scratch = Scratch::new();
    let report = fuzz(&scratch, &["--values", "--cases", "8", "--json"]).run().exits(0).json();
    assert_eq!(report["matched"], 8, "{report}");
    assert!((1..8).contains(&report["compiled"].as_u64().unwrap()), "{report}");
}
