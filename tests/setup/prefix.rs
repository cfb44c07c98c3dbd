//! Faults in the prefix that PROCSTATE_NODE names.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use crate::support::{Run, installation};
use crate::{User, answered, cut_in_half, refused};

const HEADER: &str = "include/node/node_version.h";

/// A whole prefix made of links, for a test to damage.
struct Prefix {
    user: User,
    root: PathBuf,
    libnode: PathBuf,
}

impl Prefix {
    fn new() -> Self {
        let (user, real) = (User::new(), installation());
        // A colon or a comma would split a library search path or a linker flag.
        let root = user.home.join("node: a, b");
        for folder in ["bin", "lib", "include/node"] {
            fs::create_dir_all(root.join(folder)).unwrap();
            for item in fs::read_dir(real.prefix.join(folder)).unwrap().map(Result::unwrap) {
                symlink(item.path(), root.join(folder).join(item.file_name())).unwrap();
            }
        }
        let libnode = root.join("lib").join(real.libnode.file_name().unwrap());
        Self { user, root, libnode }
    }

    #[track_caller]
    fn is_refused(&self, cause: &str) {
        refused(self.user.answer().env("PROCSTATE_NODE", &self.root).run(), cause, "Set PROCSTATE_NODE");
        self.user.procstate(&["doctor"]).env("PROCSTATE_NODE", &self.root).run().exits(2).stdout_has(cause);
    }
}

#[test]
fn a_relative_prefix_with_an_odd_name_works() {
    let prefix = Prefix::new();
    answered(prefix.user.answer().env("PROCSTATE_NODE", prefix.root.file_name().unwrap()).run());
}

#[test]
fn a_missing_prefix() {
    let prefix = Prefix::new();
    fs::remove_dir_all(&prefix.root).unwrap();
    prefix.is_refused("No such file or directory");
    fs::write(&prefix.root, "").unwrap();
    prefix.is_refused("is not a folder");
}

#[test]
fn a_missing_part() {
    for (part, cause) in [("bin/node", "has no bin/node"), (HEADER, "node_version.h")] {
        let prefix = Prefix::new();
        fs::remove_file(prefix.root.join(part)).unwrap();
        prefix.is_refused(cause);
    }
}

#[test]
fn a_missing_libnode() {
    let prefix = Prefix::new();
    fs::remove_file(&prefix.libnode).unwrap();
    prefix.is_refused("has no lib/libnode.so");
}

#[test]
fn a_truncated_libnode() {
    let prefix = Prefix::new();
    cut_in_half(&prefix.libnode);
    prefix.is_refused("is truncated or damaged");
}

#[test]
fn a_truncated_library_that_libnode_needs() {
    let prefix = Prefix::new();
    cut_in_half(&prefix.root.join("lib/libuv.so.1"));
    prefix.is_refused("libuv.so.1 is truncated or damaged");
}

#[test]
fn another_library_in_libnodes_place() {
    let prefix = Prefix::new();
    fs::remove_file(&prefix.libnode).unwrap();
    symlink("libuv.so.1", &prefix.libnode).unwrap();
    prefix.is_refused("is the wrong library (libuv.so.1)");
}

#[test]
fn a_libnode_that_the_headers_are_not_for() {
    let prefix = Prefix::new();
    fs::rename(&prefix.libnode, prefix.root.join("lib/libnode.so.115")).unwrap();
    prefix.is_refused("has libnode.so.115, but its headers are for");
}

#[test]
fn an_unsupported_node_line() {
    let prefix = Prefix::new();
    let header = prefix.root.join(HEADER);
    let text = fs::read_to_string(&header).unwrap();
    fs::remove_file(&header).unwrap();
    for major in [20, 23, 28] {
        fs::write(&header, format!("#define NODE_MAJOR_VERSION {major}\n{text}")).unwrap();
        prefix.is_refused(&format!("holds Node {major}."));
    }
    prefix.is_refused("supports only Node 22, 24 and 26");
}

#[test]
fn a_release_older_than_the_oldest_that_is_tested() {
    let prefix = Prefix::new();
    let header = prefix.root.join(HEADER);
    let text = fs::read_to_string(&header).unwrap();
    fs::remove_file(&header).unwrap();
    fs::write(&header, format!("#define NODE_MAJOR_VERSION 22\n#define NODE_MINOR_VERSION 6\n{text}"))
        .unwrap();
    prefix.is_refused("holds Node 22.6.0, but Node 22 must be 22.13 or later");
}
