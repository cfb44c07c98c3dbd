//! Lists the files that travel inside the library and the command.
//!
//! The library carries the scripts that it runs in Node. The command also carries the sources from
//! which it builds the C library and the scriptc adapter on the user's machine.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The scripts in these folders require each other by name alone, as if they were in one.
const SCRIPT_FOLDERS: [&str; 3] = ["bootstrap-js", "src/compile/in_binary", "src/observe/js"];
const FIRST_SCRIPT: &str = "load_scripts.cjs";
const NOT_CARRIED: [&str; 5] = ["src/cases", "src/cli", "src/main.rs", "src/observe", "src/support"];

fn collect(path: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    fs::read_dir(path)?.try_for_each(|item| collect(&item?.path(), files))
}

fn files_under(roots: impl IntoIterator<Item = PathBuf>) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for root in roots {
        println!("cargo::rerun-if-changed={}", root.display());
        collect(&root, &mut files)?;
    }
    files.sort();
    files.dedup();
    Ok(files)
}

/// Writes a Rust slice that pairs a label with the contents of each file.
fn write_table(name: &str, include: &str, files: &[PathBuf], label: fn(&Path) -> &Path) -> io::Result<()> {
    let row = |file: &PathBuf| {
        format!("({:?}, {include}!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?}))),\n", label(file))
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(out.join(name), format!("&[\n{}]\n", files.iter().map(row).collect::<String>()))
}

fn main() -> io::Result<()> {
    let mut scripts = files_under(SCRIPT_FOLDERS.map(PathBuf::from))?;
    scripts.sort_by_key(|script| !script.ends_with(FIRST_SCRIPT));
    write_table("scripts.rs", "include_str", &scripts, |file| file.file_name().map_or(file, Path::new))?;
    if env::var_os("CARGO_FEATURE_CLI").is_none() {
        return Ok(());
    }
    let layers = fs::read_dir("src")?.map(|item| Ok(item?.path())).collect::<io::Result<Vec<_>>>()?;
    let layers = layers.into_iter().filter(|layer| !NOT_CARRIED.iter().any(|name| layer.ends_with(name)));
    let rest = ["Cargo.toml", "Cargo.lock", "build.rs"].into_iter().chain(SCRIPT_FOLDERS).map(PathBuf::from);
    write_table("sources.rs", "include_bytes", &files_under(layers.chain(rest))?, |file| file)
}
