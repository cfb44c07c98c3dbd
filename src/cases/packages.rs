//! Installs the npm packages of a folder of cases that asks for it.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use procstate::internal::Tool;

use super::settings::{self, Setting};
use crate::cases::runner::Runner;
use crate::support::files;
use crate::support::terminal::safe_path;

const PACKAGE_LISTS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];
const CURE: &str = "Check that `npm ci` works in that folder, then try again.";

/// Runs `npm ci` where a `package.json` above `program` has `"procstate": { "install": true }`, unless
/// that was already done with the present lock file, or a nearer one has packages of its own.
pub fn install_for(program: &Path, runner: &Runner) -> Result<()> {
    let Some(Setting { value: true, folder }) = &settings::nearest(program, "install")? else {
        return Ok(());
    };
    let mut nearer = settings::packages_above(program).take_while(|(nearer, _)| nearer != folder);
    if nearer.any(|(_, package)| PACKAGE_LISTS.iter().any(|list| package.names_in(list).next().is_some())) {
        return Ok(());
    }
    install(folder, runner).with_context(|| format!("cannot install the packages of {}", folder.display()))
}

fn install(folder: &Path, runner: &Runner) -> Result<()> {
    let wanted = fs::read(folder.join("package-lock.json")).context("cannot read package-lock.json")?;
    // Shards of one run may share the folder.
    let turn = File::open(folder)?;
    turn.lock()?;
    let record = folder.join("node_modules/.procstate-lock.json");
    if fs::read(&record).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    let node = runner.node()?;
    let tools = node.prefix.join("bin");
    // The packages' own scripts must find the same Node.
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths(std::iter::once(tools.clone()).chain(std::env::split_paths(&path)))?;
    anstream::eprintln!("procstate: running `npm ci` in {}, as its package.json asks", safe_path(folder));
    Tool::new("npm", &node.node, CURE).run("npm ci", CURE, |npm| {
        npm.arg(tools.join("npm")).args([
            "ci",
            "--no-audit",
            "--no-fund",
            "--include=dev",
            "--include=optional",
        ]);
        npm.env("PATH", path).current_dir(folder)
    })?;
    files::replace(&record, &wanted).map(drop)
}
