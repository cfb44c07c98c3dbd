//! Writes Node and the bridge into a folder that works on another machine.

mod icu;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use procstate::internal::{Installation, RuntimeFolder, SNAPSHOT_FILE, Tool};
use rustix::fs::Mode;

use crate::support::terminal;

const STRIP_CURE: &str = "Install binutils, or name a strip in STRIP.";

/// Where OpenSSL's folder `ssl` is on the machine that runs the program.
const SYSTEM_PREFIX: &[u8] = b"/etc";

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
    let mut waiting = vec![(bridge, runtime.bridge()), (node.node.clone(), runtime.node())];
    while let Some((from, to)) = waiting.pop() {
        if to.exists() {
            continue;
        }
        let names = copy_program(&from, &to, &node.prefix)
            .with_context(|| format!("cannot copy {}", from.display()))?;
        let libraries = names
            .iter()
            .map(|name| (node.prefix.join("lib").join(name), runtime.libnode().with_file_name(name)));
        // The rest are the system's.
        waiting.extend(libraries.filter(|(library, _)| library.exists()));
    }
    match snapshot {
        Ok(path) => fs::write(folder.join(SNAPSHOT_FILE), fs::read(path)?)?,
        Err(error) => terminal::warning(error),
    }
    fs::write(RuntimeFolder::manifest(folder), serde_json::to_string(&runtime)? + "\n")?;
    Ok(node)
}

/// Copies a program or library without its debugging symbols, and returns the libraries that it needs.
fn copy_program(from: &Path, to: &Path, prefix: &Path) -> Result<Vec<String>> {
    fs::create_dir_all(to.with_file_name(""))?;
    let strip = Tool::new("strip to make Node smaller", "strip", STRIP_CURE).or_from_env("STRIP");
    strip.run("stripping", STRIP_CURE, |strip| strip.arg("--strip-unneeded").arg("-o").arg(to).arg(from))?;
    let mut bytes = fs::read(to)?;
    let name = to.file_name().unwrap_or_default().as_encoded_bytes();
    if name.starts_with(b"libcrypto.") {
        // OpenSSL has its prefix compiled in, and would read its settings from the builder's cache.
        move_prefix(&mut bytes, prefix.as_os_str().as_encoded_bytes());
        fs::write(to, &bytes)?;
    } else if name.starts_with(b"libicudata.") {
        icu::trim(to)?;
    }
    fs::set_permissions(to, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    needed(&bytes)
}

/// Makes each C string that starts with the folder `prefix` start with the system's.
fn move_prefix(bytes: &mut [u8], prefix: &[u8]) {
    let Some(saved) = prefix.len().checked_sub(SYSTEM_PREFIX.len()) else { return };
    for string in bytes.split_mut(|byte| *byte == 0) {
        if let Some(rest @ [b'/', ..]) = string.strip_prefix(prefix) {
            let moved = [SYSTEM_PREFIX, rest, &vec![0; saved]].concat();
            string.copy_from_slice(&moved);
        }
    }
}

fn needed(program: &[u8]) -> Result<Vec<String>> {
    let file = elf::ElfBytes::<elf::endian::AnyEndian>::minimal_parse(program)?;
    let (Some(dynamic), Some((_, names))) = (file.dynamic()?, file.dynamic_symbol_table()?) else {
        return Ok(Vec::new());
    };
    let entries = dynamic.iter().filter(|entry| entry.d_tag == elf::abi::DT_NEEDED);
    entries.map(|entry| Ok(names.get(entry.d_val() as usize)?.to_owned())).collect()
}

/// The bytes in a file, or in all the files under a folder.
pub fn size(path: &Path) -> u64 {
    let files = walkdir::WalkDir::new(path).into_iter().flatten().filter(|item| item.file_type().is_file());
    files.filter_map(|item| item.metadata().ok()).map(|metadata| metadata.len()).sum()
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
