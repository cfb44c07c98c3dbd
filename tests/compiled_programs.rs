//! Built binaries where Node cannot be the judge: their memory in long runs, their stacks' guards, and PID 1.

#![cfg(feature = "cli")]

mod support;

use std::path::{Path, PathBuf};
use std::process::Command;

use support::{Run, Scratch, installation, procstate, repo};

fn build(scratch: &Scratch, source: &Path) -> PathBuf {
    let binary = scratch.join("app");
    procstate().args(["build", "--compiled"]).arg(source).arg("-o").arg(&binary).run().exits(0);
    binary
}

/// Enough requests for V8 to optimise what stands behind the service's timers and calls.
#[test]
fn a_service_answers_rightly_once_hot_and_drains_on_sigterm() {
    let scratch = Scratch::new();
    let binary = build(&scratch, &repo("scripts/service/service.ts"));
    let mut load = Command::new(installation().node);
    load.arg(repo("scripts/service/load.mjs")).arg("50000").arg(binary);
    // V8 would take the whole of so short a run to grow its young generation.
    load.env("NODE_OPTIONS", "--max-semi-space-size=2").run().exits(0).stdout_has("right answers");
}

#[test]
fn memory_stays_flat_under_churn() {
    const ROUNDS: u32 = 10_000;
    let scratch = Scratch::new();
    let binary = build(&scratch, &repo("tests/fixtures/compiled/churn.ts"));
    // With Node, what waits for V8 to collect makes the heap swing.
    for (side, kinds, limit) in [(None, 8, 256.0), (Some("node"), 9, 3072.0)] {
        let ran = Command::new(&binary).arg(ROUNDS.to_string()).args(side).run().exits(0);
        assert_eq!(ran.stdout.lines().count(), kinds, "{ran}");
        for (_, kibibytes) in ran.stdout.lines().filter_map(|line| line.split_once(' ')) {
            assert!(kibibytes.parse::<f64>().unwrap() < limit, "{ran}");
        }
    }
}

/// The runtime prints an `unknown` by recursion, with no check.
#[test]
fn an_overflow_inside_the_runtime_is_an_uncaught_error() {
    let program = r##"
        import { callSync } from "#island";
        function printDeepNest(): void {
          let nest: unknown = JSON.parse("[]");
          for (let count = 0; count < 1000000; count += 1) nest = [nest];
          console.log(String(nest).length);
        }
        async function onFiber(): Promise<void> { printDeepNest(); }
        process.on("exit", (code: number) => { callSync("node:console", "log", "exit", code); });
        if (process.argv.includes("node")) callSync("node:os", "platform");
        if (process.argv.includes("fiber")) onFiber();
        else printDeepNest();
    "##;
    let scratch = Scratch::new();
    let binary = build(&scratch, &scratch.write("app.ts", program));
    for arguments in [&[][..], &["fiber"], &["node"], &["node", "fiber"]] {
        let ran = Command::new(&binary).args(arguments).run().exits(1);
        ran.stdout_has("exit 1\n").stderr_has("RangeError: Maximum call stack size exceeded");
    }
}

#[test]
fn calls_by_name_are_the_same_compiled_and_in_node() {
    let scratch = Scratch::new();
    let outputs = ["--compiled", "--in-node"].map(|place| {
        let (source, binary) =
            (repo("tests/fixtures/compiled/calls-from-two-folders/main.ts"), scratch.join("app"));
        procstate().args(["build", place]).arg(source).arg("-o").arg(&binary).run().exits(0);
        Command::new(binary).current_dir("/").run().exits(0).stdout
    });
    assert_eq!(outputs, [include_str!("fixtures/compiled/calls-from-two-folders/output.txt"); 2]);
}

#[test]
fn as_pid_1_a_binary_reaps_orphans_and_keeps_its_own_childrens_statuses() {
    // A zombie still answers `kill -0`.
    let program = r##"
        import { spawn } from "node:child_process";
        import { callSync } from "#island";
        if (process.argv.includes("node")) callSync("node:os", "platform");
        const script = `for pid in $(for i in $(seq 50); do (true & echo $!); done); do
            while kill -0 $pid 2>/dev/null; do sleep 0.01; done; done; exit 7`;
        spawn("sh", ["-c", script], { stdio: "inherit" }).on("exit", (code) => console.log(`${process.pid} ${code}`));
    "##;
    let scratch = Scratch::new();
    let binary = build(&scratch, &scratch.write("app.ts", program));
    for side in [None, Some("node")] {
        let mut unshare = Command::new("timeout");
        unshare.args(["-s", "KILL", "120", "unshare", "--map-root-user", "--pid", "--kill-child"]);
        assert_eq!(unshare.arg(&binary).args(side).run().exits(0).stdout, "1 7\n");
    }
}
