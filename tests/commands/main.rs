//! `run`, `check`, `doctor` and the help, as a user sees them.

#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod case_clients;
mod case_limits;
mod case_refusals;
mod case_results;
mod case_steps;
mod check_cleanup;
mod check_inputs;
mod check_places;
mod check_reports;
mod check_runtimes;
mod check_verdicts;
mod doctor;
mod drill;
mod fuzz;
mod help;
mod run;
mod scenario;

use std::process::Command;

use support::{Scratch, installation, procstate, repo};

/// JavaScript that is true on procstate and false on stock Node, for cases that must diverge.
const HOSTED: &str = "require('fs').readlinkSync('/proc/self/exe').endsWith('/procstate')";

/// Starts a command in a user namespace of its own, in which no PID namespace may be made.
const NO_NAMESPACES: [&str; 6] = [
    "unshare",
    "--map-root-user",
    "sh",
    "-c",
    "echo 0 >/proc/sys/user/max_pid_namespaces && exec \"$@\"",
    "sh",
];

/// `procstate check`, started in `folder`.
fn check(folder: &Scratch, args: &[&str]) -> Command {
    let mut command = procstate();
    command.current_dir(folder.path()).arg("check").args(args);
    command
}

/// `PATH`, with our Node as the first `node`.
fn path_with_node() -> std::ffi::OsString {
    let path = std::env::var_os("PATH").unwrap();
    std::env::join_paths([installation().prefix.join("bin")].into_iter().chain(std::env::split_paths(&path)))
        .unwrap()
}

/// A folder with a copy of the services among the fixtures.
fn services() -> Scratch {
    let folder = Scratch::new();
    for entry in std::fs::read_dir(repo("tests/fixtures/services")).unwrap().map(Result::unwrap) {
        folder.write(entry.file_name(), std::fs::read(entry.path()).unwrap());
    }
    folder
}

/// A folder with these files.
fn folder_of(files: &[(&str, &str)]) -> Scratch {
    let folder = Scratch::new();
    for (name, text) in files {
        folder.write(name, text.replace("HOSTED", HOSTED));
    }
    folder
}

/// A folder in which `a.case.toml` runs a shell script, and goes on with `rest`.
fn shell_case(script: &str, rest: &str) -> Scratch {
    let case = format!("version = 2\ncommand = ['sh', 'run.sh']\n{rest}");
    folder_of(&[("run.sh", script), ("a.case.toml", &case)])
}
