//! The real first use: Node from conda-forge, and the real compiler.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use procstate::internal::PINNED_NODE;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::support::{Ran, Run, wait_for};
use crate::{User, answered, refused};

fn first_use(user: &User) -> Command {
    let mut command = user.answer();
    command.env_remove("PROCSTATE_NODE").env_remove("CXX").stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[test]
fn two_at_once_succeed_after_an_install_that_was_cut_off() {
    let user = User::new();
    let mut cut_off = first_use(&user).process_group(0).spawn().unwrap();
    wait_for("the install to write a file", || {
        let mut items = fs::read_dir(user.cache()).ok()?.flatten();
        items.find(|item| item.path().join(".installer/bin").exists())
    });
    kill_process_group(Pid::from_child(&cut_off), Signal::KILL).unwrap();
    cut_off.wait().unwrap();

    // Container images often have such settings, which are meant for the user's own packages.
    let settings = [("PIP_USER", "1"), ("PIP_TARGET", "elsewhere"), ("PIP_REQUIRE_HASHES", "1")];
    let both = [(); 2].map(|()| first_use(&user).envs(settings).spawn().unwrap());
    let both = both.map(|child| answered(Ran::from(child.wait_with_output().unwrap())));
    assert_eq!(both.iter().filter(|ran| ran.stderr.contains("downloading Node")).count(), 1, "{both:?}");
    let entries = user.entries();
    assert_eq!(entries.len(), 2, "{entries:?}");

    // OpenSSL finds its settings by a path that is patched into the library.
    let prefix = user.cache().join(entries.iter().find(|name| name.starts_with("node-")).unwrap());
    let library = fs::read(prefix.join("lib/libcrypto.so.3")).unwrap();
    let ssl = prefix.canonicalize().unwrap().join("ssl");
    assert!(String::from_utf8_lossy(&library).contains(ssl.to_str().unwrap()));
    Command::new(prefix.join("bin/node")).arg("--version").run().stdout_has(PINNED_NODE);
}

#[test]
fn no_python() {
    let user = User::new();
    refused(first_use(&user).env("PATH", "/nowhere").run(), "needs Python 3", "set PROCSTATE_NODE");
    assert_eq!(user.entries(), [""; 0]);
}

#[test]
fn no_package_index() {
    let user = User::new();
    let ran = first_use(&user).env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", ".").run();
    refused(ran, "fetching the conda client failed", "access to PyPI and conda-forge");
    assert_eq!(user.entries(), [""; 0]);
}

#[test]
fn doctor_installs_nothing() {
    let user = User::new();
    let ran = user.procstate(&["doctor"]).env_remove("PROCSTATE_NODE").run();
    ran.exits(0).stdout_has(&format!("the next use installs {PINNED_NODE}"));
    assert_eq!(user.entries(), [""; 0]);
}
