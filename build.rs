//! Lists the sources that travel inside the `procstate` command, which builds the C library and the
//! scriptc adapter from them on the user's machine.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn collect(path: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    fs::read_dir(path)?.try_for_each(|item| collect(&item?.path(), files))
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_CLI").is_none() {
        return Ok(());
    }
    let mut roots = Vec::from(["Cargo.toml", "Cargo.lock", "bootstrap-js"].map(PathBuf::from));
    for item in fs::read_dir("src")? {
        roots.push(item?.path());
    }
    let mut files = Vec::new();
    for root in roots.iter().filter(|root| !root.ends_with("src/cli")) {
        println!("cargo::rerun-if-changed={}", root.display());
        collect(root, &mut files)?;
    }
    files.sort();
    let rows: String = files
        .iter()
        .map(|file| {
            format!("({file:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?}))),\n")
        })
        .collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(out.join("sources.rs"), format!("&[\n{rows}]\n"))
}
