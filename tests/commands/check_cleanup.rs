//! Nothing that a case starts outlives it.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Run, Scratch, wait_for, wrapped};
use crate::{check, folder_of};

/// Starts a child in its own group and one in another session, and records all three pids.
const FAMILY: &str = "const fs = require('fs');
    const pids = [false, true].map((detached) => {
        const child = require('child_process').spawn('sleep', ['600'], { detached, stdio: 'ignore' });
        child.unref();
        return child.pid;
    });
    fs.appendFileSync('pids', [process.pid, ...pids].join(' ') + '\\n');";

fn hanging_family() -> Scratch {
    folder_of(&[(
        "case.cjs",
        &format!("{FAMILY} process.on('SIGINT', () => {{}}); setInterval(() => {{}}, 1000)"),
    )])
}

fn pids(folder: &Scratch) -> Option<String> {
    fs::read_to_string(folder.join("pids")).ok().filter(|text| text.ends_with('\n'))
}

fn all_gone(pids: &str) -> bool {
    pids.split_whitespace().all(|pid| !Path::new("/proc").join(pid).exists())
}

#[test]
fn after_a_normal_end() {
    let folder = folder_of(&[("case.cjs", FAMILY)]);
    check(&folder, &["."]).run().exits(0);
    let pids = pids(&folder).unwrap();
    assert!(pids.lines().count() == 2 && all_gone(&pids), "{pids}");
}

#[test]
fn after_ctrl_c_or_sigterm() {
    for signal in [Signal::INT, Signal::TERM] {
        let folder = hanging_family();
        let mut command = wrapped(&["env", "--default-signal"], &check(&folder, &[".", "--timeout=600"]));
        let mut child = command.spawn().unwrap();
        let pids = wait_for("the case to start", || pids(&folder));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert!(all_gone(&pids), "{pids}");
    }
}

#[test]
fn after_check_itself_is_killed() {
    let folder = hanging_family();
    let mut child = check(&folder, &[".", "--timeout=600"]).spawn().unwrap();
    let pids = wait_for("the case to start", || pids(&folder));
    child.kill().unwrap();
    child.wait().unwrap();
    wait_for("the case to be killed", || all_gone(&pids).then_some(()));
}

#[test]
fn a_case_leads_its_own_group() {
    let source =
        "const group = require('fs').readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ')[2];
        console.log(HOSTED, group == process.pid)";
    check(&folder_of(&[("case.cjs", source)]), &["."])
        .run()
        .stdout_has("- false true")
        .stdout_has("+ true true");
}

#[test]
fn statuses_survive_an_ignored_sigchld() {
    let folder = folder_of(&[("case.cjs", "process.exitCode = HOSTED ? 4 : 5")]);
    let ran = wrapped(&["env", "--ignore-signal=CHLD"], &check(&folder, &["."])).run();
    ran.exits(1).stdout_has("Node exited with 5, but procstate exited with 4");
}
