//! Builds `tests/fixtures/addon.cc`.

use std::path::PathBuf;
use std::process::Command;

use crate::support::{Run, Scratch, installation, repo};

pub fn build(scratch: &Scratch) -> PathBuf {
    let (addon, include) = (scratch.join("addon.node"), installation().prefix.join("include"));
    let mut compiler = Command::new("c++");
    compiler.args(["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]).arg(repo("tests/fixtures/addon.cc"));
    compiler.arg("-isystem").arg(include.join("node")).arg("-isystem").arg(include);
    compiler.arg("-o").arg(&addon).run().exits(0);
    addon
}
