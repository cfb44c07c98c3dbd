//! First use, and each way in which a cache or a Node prefix can be at fault.

#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod bridge;
mod cache;
mod install;
mod prefix;
mod snapshot;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use support::{Ran, Scratch, installation, procstate};

/// A user with an empty cache.
struct User {
    home: Scratch,
}

impl User {
    fn new() -> Self {
        Self { home: Scratch::new() }
    }

    fn cache(&self) -> PathBuf {
        self.home.join("procstate")
    }

    /// The names in the cache, without locks.
    fn entries(&self) -> Vec<String> {
        let names =
            fs::read_dir(self.cache()).unwrap().map(|item| item.unwrap().file_name().into_string().unwrap());
        names.filter(|name| !name.ends_with(".lock")).collect()
    }

    /// Uses the suite's Node, and a "compiler" that copies the suite's bridge, which saves seconds.
    fn procstate(&self, args: &[&str]) -> Command {
        let node = installation();
        let mut command = procstate();
        command.args(args).env("XDG_CACHE_HOME", self.home.path()).env("PROCSTATE_NODE", &node.prefix);
        command
            .env("CXX", "sh copy-bridge.sh")
            .env("BRIDGE", node.bridge().unwrap())
            .current_dir(self.home.path());
        if !self.home.join("copy-bridge.sh").exists() {
            self.home.write("copy-bridge.sh", COPY_BRIDGE);
        }
        command
    }

    /// Prints 42 if Node loads.
    fn answer(&self) -> Command {
        self.procstate(&["run", "-p", "6 * 7"])
    }
}

const COPY_BRIDGE: &str = r#"
echo "noise from the compiler"
[ "$1" = --version ] && exit
echo started >> compilations
while [ "$1" != -o ]; do shift; done
cp "$BRIDGE" "$2"
while [ -e pause ]; do sleep 0.01; done
"#;

#[track_caller]
fn answered(ran: Ran) -> Ran {
    assert_eq!(ran.stdout, "42\n", "{ran}");
    ran.exits(0)
}

/// One error, with its cause and its cure.
#[track_caller]
fn refused(ran: Ran, cause: &str, cure: &str) {
    assert_eq!((ran.stdout.as_str(), ran.stderr.matches("procstate: error:").count()), ("", 1), "{ran}");
    ran.exits(2).stderr_has(cause).stderr_has(cure);
}

fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// Replaces `path`, which may be a link, with the first half of its bytes.
fn cut_in_half(path: &Path) {
    let bytes = fs::read(path).unwrap();
    fs::remove_file(path).unwrap();
    fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
}
