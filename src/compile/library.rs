//! Builds the core as a static library, from the embedded sources, once for each version of them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use procstate::internal::{CacheEntry, Tool, cache_dir, cache_key};
use walkdir::WalkDir;

use super::embedded;
use crate::support::files::replace;

pub const FILE_NAME: &str = "libprocstate.a";

/// What Rust's standard library needs from the system, whose libgcc_s may be too old for libnode.
pub const SYSTEM_LIBRARIES: [&str; 4] = ["-static-libgcc", "-lpthread", "-ldl", "-lm"];

const CARGO_ARGUMENTS: [&str; 9] = [
    "rustc",
    "--lib",
    "--release",
    "--locked",
    "--no-default-features",
    "--features=capi",
    "--crate-type=staticlib",
    "--config=profile.release.lto=true",
    "--target-dir=target",
];

/// psm's assembly has no note on the stack, which would make it executable in whatever links it.
const ASSEMBLER_FLAGS: &str = "-Wa,--noexecstack";

const CURE: &str = "Install Rust 1.95 or later from rustup.rs, or name its cargo in CARGO.";

pub fn cargo() -> Tool {
    Tool::new("Cargo to build its C library", "cargo", CURE).or_from_env("CARGO")
}

/// The library that the npm package brings, which was built from this command's own sources.
pub fn prebuilt() -> Option<PathBuf> {
    let package = std::env::current_exe().ok()?.parent()?.parent()?.to_owned();
    Some(package.join("prebuilt").join(FILE_NAME)).filter(|library| library.is_file())
}

pub fn static_library() -> Result<PathBuf> {
    if let Some(library) = prebuilt() {
        return Ok(library);
    }
    let sources = embedded::library();
    let entry =
        CacheEntry::new(format!("library-{}", cache_key((&sources, CARGO_ARGUMENTS, ASSEMBLER_FLAGS))))?;
    let folder = entry.get_or_build("building the core as a C library", |staging| {
        compile(&sources, &staging.join(FILE_NAME))
    })?;
    Ok(folder.join(FILE_NAME))
}

fn compile(sources: &[embedded::File], output: &Path) -> Result<()> {
    // All versions share this folder, so that the dependencies are compiled only once.
    let workshop = cache_dir()?.join("library-build");
    fs::create_dir_all(&workshop)?;
    let lock = File::create(workshop.join("lock"))?;
    lock.lock()?;
    // The build script lists folders, so a file of another version must not stay.
    for item in ["src", "bootstrap-js"].into_iter().flat_map(|folder| WalkDir::new(workshop.join(folder))) {
        let Ok(item) = item else { continue };
        if item.file_type().is_file() && !sources.iter().any(|(path, _)| workshop.join(path) == item.path()) {
            fs::remove_file(item.path())?;
        }
    }
    for (path, contents) in sources {
        if *path == "Cargo.toml" {
            replace(&workshop.join(path), library_only(str::from_utf8(contents)?).as_bytes())?;
        } else {
            replace(&workshop.join(path), contents)?;
        }
    }
    cargo().run("building the C library", CURE, |cargo| {
        cargo.args(CARGO_ARGUMENTS).env("CFLAGS", ASSEMBLER_FLAGS);
        cargo.current_dir(&workshop).env_remove("CARGO_BUILD_TARGET")
    })?;
    fs::copy(workshop.join("target/release").join(FILE_NAME), output).context("cannot keep the library")?;
    Ok(())
}

/// The manifest without its programs, tests and examples, whose sources are not here.
fn library_only(manifest: &str) -> String {
    let mut keep = true;
    let lines = manifest.split_inclusive('\n').filter(|line| {
        if line.starts_with('[') {
            keep = !line.starts_with("[[");
        }
        keep
    });
    lines.chain(["\n[workspace]\n"]).collect()
}
