//! Writes Node and the bridge into a folder that works on another machine.

mod icu;
mod licences;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use procstate::internal::private_copy::{CXX_RUNTIME, move_to_system, public_name};
use procstate::internal::{Installation, RuntimeFolder, SNAPSHOT_FILE, Tool};
use rustix::fs::Mode;

use crate::support::terminal;

const STRIP_CURE: &str = "Install binutils, or name a strip in STRIP.";

/// What is shipped is often run by another user than the one who made it.
pub fn create_files_for_all_users() {
    rustix::process::umask(Mode::WGRP | Mode::WOTH);
}

/// Has `fill` make a new folder, which then takes the place of `folder`. If it fails, the old one stays.
pub fn replace_folder<T>(folder: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let failed = || format!("cannot write {}", folder.display());
    let parent = folder.parent().with_context(failed)?;
    let staging =
        fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent)).with_context(failed)?;
    let new = staging.path().join("new");
    let filled = fill(&new)?;
    if folder.exists() {
        fs::rename(folder, staging.path().join("old")).with_context(failed)?;
    }
    fs::rename(new, folder).with_context(failed)?;
    Ok(filled)
}

/// Fills `folder` with the Node in use, and returns that Node.
pub fn write(folder: &Path) -> Result<Installation> {
    let node = Installation::find()?;
    let runtime = RuntimeFolder::new(folder, node.module_version);
    let bridge = node.bridge()?;
    let snapshot = node.snapshot_of(&bridge);
    let mut files = vec![(bridge.clone(), runtime.bridge()), (node.node.clone(), runtime.node())];
    let mut shipped = vec![PathBuf::from("bin/node")];
    let mut aliases = Vec::new();
    for library in fs::read_dir(bridge.with_file_name("lib"))? {
        let (from, name) = library.map(|library| (library.path(), library.file_name()))?;
        let public = public_name(&name.to_string_lossy());
        shipped.push(Path::new("lib").join(&public));
        files.push((from, runtime.libnode().with_file_name(&name)));
        if CXX_RUNTIME.iter().any(|start| public.starts_with(start)) {
            aliases.push((name, runtime.libnode().with_file_name(public)));
        }
    }
    for (from, to) in files {
        copy_program(&from, &to, &node.prefix).with_context(|| format!("cannot copy {}", from.display()))?;
    }
    // For the addons that `bin/node` loads, on a machine that has no C++ runtime.
    aliases.into_iter().try_for_each(|(library, alias)| std::os::unix::fs::symlink(library, alias))?;
    licences::write(folder, &node.prefix, &shipped)?;
    match snapshot {
        Ok(path) => fs::write(folder.join(SNAPSHOT_FILE), fs::read(path)?)?,
        Err(error) => terminal::warning(error),
    }
    fs::write(RuntimeFolder::manifest(folder), serde_json::to_string(&runtime)? + "\n")?;
    Ok(node)
}

/// Copies a program or library without its debugging symbols.
fn copy_program(from: &Path, to: &Path, prefix: &Path) -> Result<()> {
    fs::create_dir_all(to.with_file_name(""))?;
    let strip = Tool::new("strip to make Node smaller", "strip", STRIP_CURE).or_from_env("STRIP");
    strip.run("stripping", STRIP_CURE, |strip| strip.arg("--strip-unneeded").arg("-o").arg(to).arg(from))?;
    let name = to.file_name().unwrap_or_default().as_encoded_bytes();
    if name.starts_with(b"libcrypto.") {
        // OpenSSL has its prefix compiled in, and would read its settings from the builder's cache.
        let mut bytes = fs::read(to)?;
        move_to_system(&mut bytes, prefix, "/");
        fs::write(to, &bytes)?;
    } else if name.starts_with(b"libicudata.") {
        icu::trim(to)?;
    }
    Ok(fs::set_permissions(to, std::os::unix::fs::PermissionsExt::from_mode(0o755))?)
}

/// The bytes in a file, or in all the files under a folder.
pub fn size(path: &Path) -> u64 {
    let files = walkdir::WalkDir::new(path).into_iter().flatten().filter(|item| item.file_type().is_file());
    files.filter_map(|item| item.metadata().ok()).map(|metadata| metadata.len()).sum()
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
