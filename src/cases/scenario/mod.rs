//! Scenarios: two-sided programs as data, which procstate and stock Node can both run.

pub mod format;
mod handle_steps;
mod handles;
mod native;
mod read;
#[cfg(test)]
mod tests;
mod tree;
mod write;

use std::convert::Infallible;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use procstate::Process;
use procstate::internal::{CacheEntry, cache_key};

pub use format::Scenario;
use format::Step;
use native::Native;

pub const EXTENSION: &str = ".scenario.json";

pub fn is_scenario(path: &Path) -> bool {
    path.as_os_str().to_ascii_lowercase().as_encoded_bytes().ends_with(EXTENSION.as_bytes())
}

/// The program that stock Node runs a scenario with: `node INTERPRETER FILE`.
pub fn interpreter() -> Result<PathBuf> {
    const NAME: &str = "interpreter.cjs";
    const SOURCE: &str = include_str!("interpreter.cjs");
    let entry = CacheEntry::new(format!("scenario-{}", cache_key(SOURCE)))?;
    let folder = entry.get_or_build("writing the scenario interpreter", |folder| {
        anyhow::Ok(fs::write(folder.join(NAME), SOURCE)?)
    })?;
    Ok(folder.join(NAME))
}

/// Runs a scenario in this process, which ends as the scenario does.
pub fn run(path: &Path) -> Result<Infallible> {
    let mut scenario = Scenario::open(path)?;
    let file = path.file_name().unwrap_or_default().display();
    scenario.visit(|step, place| {
        if let Step::On(listen) | Step::Once(listen) = step {
            listen.site.get_or_insert_with(|| format!("{file}:{}", place.path));
        }
    });
    let module = interpreter()?.into_os_string().into_string();
    let module =
        module.map_err(|path| anyhow!("Node cannot load {}: the path is not UTF-8", path.display()))?;
    let process = Process::current()?;
    process.adopt_node_startup()?;
    let native = Native::new(process, scenario.functions, module);
    process.run_main(move || native.run(&scenario.steps))
}
