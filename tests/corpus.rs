//! The whole corpus, against real Node.

#![cfg(feature = "cli")]

mod support;

use std::process::Command;

use procstate::internal::Installation;
use support::{Run, corpus, procstate};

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

fn agrees_on_another_release(version: &str) {
    let node = Installation::from_conda(version).unwrap_or_else(|error| panic!("{error}"));
    all_agree(check(&["js", "scenarios"]).env("PROCSTATE_NODE", node.prefix), version);
}

#[test]
fn every_case_agrees_with_node() {
    all_agree(&mut check(&[""]), &support::installation().version);
}

#[test]
#[ignore = "installs other Nodes; .ci/run runs it with --ignored"]
fn javascript_and_scenarios_agree_with_the_oldest_release_of_each_line() {
    ["22.13.0", "24.3.0", "26.1.0"].into_iter().for_each(agrees_on_another_release);
}

#[test]
#[ignore = "installs another Node; .ci/run runs it with --ignored"]
fn javascript_and_scenarios_agree_with_the_newest_release() {
    agrees_on_another_release("26.10.0");
}
