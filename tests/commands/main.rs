//! `run`, `check`, `doctor` and the help, as a user sees them.

#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod case_refusals;
mod case_results;
mod case_steps;
mod check_cleanup;
mod check_inputs;
mod check_reports;
mod check_runtimes;
mod check_verdicts;
mod doctor;
mod fuzz;
mod help;
mod run;
mod scenario;

use std::process::Command;

use support::{Scratch, procstate};

/// JavaScript that is true on procstate and false on stock Node, for cases that must diverge.
const HOSTED: &str = "require('fs').readlinkSync('/proc/self/exe').endsWith('/procstate')";

/// `procstate check`, started in `folder`.
fn check(folder: &Scratch, args: &[&str]) -> Command {
    let mut command = procstate();
    command.current_dir(folder.path()).arg("check").args(args);
    command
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
    let case = format!("version = 1\ncommand = ['sh', 'run.sh']\n{rest}");
    folder_of(&[("run.sh", script), ("a.case.toml", &case)])
}
