//! Building the bridge, and finding it damaged.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::support::{Run, wait_for, wrapped};
use crate::{User, answered, cut_in_half, refused};

impl User {
    pub fn bridge(&self) -> PathBuf {
        let [entry] = &self.entries()[..] else { panic!("{:?}", self.entries()) };
        self.cache().join(entry).join("libscr_node_bridge.so")
    }

    fn compilations(&self) -> usize {
        fs::read_to_string(self.home.join("compilations")).unwrap_or_default().lines().count()
    }

    /// Starts a first use whose compiler waits until the file `pause` goes.
    fn start_paused(&self) -> Child {
        self.home.write("pause", "");
        let child =
            self.answer().process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        wait_for("the compiler", || (self.compilations() == 1).then_some(()));
        child
    }

    fn resume(&self) {
        fs::remove_file(self.home.join("pause")).unwrap();
    }
}

#[test]
fn it_is_built_once_with_progress_on_stderr_only() {
    let user = User::new();
    answered(user.answer().run()).stderr_has("building the bridge");
    assert_eq!(answered(user.answer().env("CXX", "/no/compiler").run()).stderr, "");
}

#[test]
fn no_compiler() {
    let user = User::new();
    let mut command = user.answer();
    refused(
        command.env_remove("CXX").env("PATH", "/nowhere").run(),
        "needs a C++ compiler",
        "Install a C++20",
    );
    user.procstate(&["doctor"]).env("CXX", "/no/g++").run().exits(2).stdout_has("cannot run `/no/g++`");
    assert_eq!(user.entries(), [""; 0]);
}

#[test]
fn a_failing_compiler_is_quoted_even_with_sigchld_ignored() {
    let user = User::new();
    let ignoring = |user: &User| wrapped(&["env", "--ignore-signal=CHLD"], &user.answer());
    user.home.write("broken.sh", "echo out of memory >&2; exit 3");
    refused(ignoring(&user).env("CXX", "sh broken.sh").run(), "status 3\n  out of memory", "CXX");
    answered(ignoring(&user).run());
}

#[test]
fn a_missing_or_truncated_one_is_built_again() {
    let user = User::new();
    answered(user.answer().run());
    cut_in_half(&user.bridge());
    answered(user.answer().run()).stderr_has("is truncated or damaged");
    fs::remove_file(user.bridge()).unwrap();
    answered(user.answer().run()).stderr_has("cannot open");
    assert_eq!((user.compilations(), user.entries().len()), (3, 1));
}

#[test]
fn a_whole_library_that_is_no_bridge_is_refused() {
    let user = User::new();
    answered(user.answer().run());
    let mut compiler = std::process::Command::new("cc");
    compiler.args(["-shared", "-Wl,-soname,libscr_node_bridge.so", "-o"]).arg(user.bridge());
    compiler.arg(user.home.write("other.c", "int other;")).run().exits(0);
    refused(user.answer().run(), "libscr_node_bridge.so", "elete");
    user.procstate(&["doctor"]).run().exits(2).stdout_has("libscr_node_bridge.so");
}

#[test]
fn a_second_first_use_waits_for_the_first() {
    let user = User::new();
    let first = user.start_paused();
    let log = user.home.join("log");
    let second = user.answer().stdout(Stdio::piped()).stderr(File::create(&log).unwrap()).spawn().unwrap();
    wait_for("the second to wait", || {
        fs::read_to_string(&log).unwrap().contains("waiting for").then_some(())
    });
    user.resume();
    for child in [first, second] {
        answered(child.wait_with_output().unwrap().into());
    }
    assert_eq!(user.compilations(), 1);
}

#[test]
fn a_killed_build_is_never_used_and_is_swept_away() {
    let user = User::new();
    let mut first = user.start_paused();
    kill_process_group(Pid::from_child(&first), Signal::KILL).unwrap();
    first.wait().unwrap();
    user.resume();
    answered(user.answer().run());
    assert_eq!((user.compilations(), user.entries().len()), (2, 1));
}
