//! The whole corpus, against real Node.

#![cfg(feature = "cli")]

mod support;

use std::process::Command;

use procstate::internal::Installation;
use serde_json::{Value, json};
use support::{Run, Scratch, corpus, procstate};

fn check(folders: &[&str]) -> Command {
    let mut command = procstate();
    command.arg("check").args(folders.iter().map(|folder| corpus(folder)));
    command
}

/// A case on which Node varies tests nothing, so the corpus has none.
#[track_caller]
fn all_agree(check: &mut Command, node: &str) {
    let ran = check.run().exits(0).stdout_has(&format!("against Node {node}"));
    assert!(!ran.stdout.contains("node-varies"), "{ran}");
}

/// CI has time for only a `share` of the cases. `scripts/soak releases` runs them all.
fn agrees_on_another_release(version: &str, share: &str) {
    let node = Installation::from_conda(version).unwrap_or_else(|error| panic!("{error}"));
    let share = if std::env::var_os("PROCSTATE_TEST_ALL_CASES").is_some() { "1/1" } else { share };
    all_agree(
        check(&["js", "scenarios"]).args(["--shard", share]).env("PROCSTATE_NODE", node.prefix),
        version,
    );
}

#[test]
fn every_case_agrees_with_node() {
    let report = check(&[""]).arg("--json").run().json();
    let cases = report["cases"].as_array().unwrap();
    let is_wrong = |case: &&Value| {
        let must_compile = ["/exact/", "/stays-compiled/"]
            .iter()
            .any(|folder| case["path"].as_str().unwrap().contains(folder));
        !["match", "known-divergence"].contains(&case["verdict"].as_str().unwrap())
            || (must_compile && case["place"]["kind"] != "compiled")
    };
    let wrong: Value = cases.iter().filter(is_wrong).cloned().collect();
    assert!(cases.len() > 400 && wrong == json!([]), "{wrong:#}");
}

#[test]
fn compiled_programs_that_use_no_package_never_map_libnode() {
    let scratch = Scratch::new();
    for name in ["server-drains", "supervisor-restarts-then-stops", "word-counts", "worker-finishes-its-job"]
    {
        let (source, binary) =
            (corpus(&format!("with-packages/stays-compiled/{name}.ts")), scratch.join(name));
        procstate().arg("build").arg(source).arg("-o").arg(&binary).run().exits(0);
        let loaded = Command::new(binary).env("LD_DEBUG", "files").run().stderr;
        assert!(loaded.contains("libc.so") && !loaded.contains("libnode"), "{name}: {loaded}");
    }
}

#[test]
#[ignore = "installs other Nodes; .ci/run runs it with --ignored"]
fn javascript_and_scenarios_agree_with_the_oldest_release_of_each_line() {
    for (version, share) in [("22.13.0", "1/1"), ("24.3.0", "1/4"), ("26.1.0", "1/2")] {
        agrees_on_another_release(version, share);
    }
}

#[test]
#[ignore = "installs another Node; .ci/run runs it with --ignored"]
fn javascript_and_scenarios_agree_with_the_newest_release() {
    agrees_on_another_release("26.10.0", "2/2");
}
