//! The object that scriptc writes, and what it needs, going by the runtime functions that it calls.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The runtime functions behind each kind of API. A name that ends in `*` is a prefix.
pub const CHILDREN: &[&str] = &["scr_spawn*", "scr_exec_*", "scr_fork", "scr_process_ipc_*"];
const CALLS_BY_NAME: &str = "procstate_island_*";
const ISLAND: &[&str] = &[CALLS_BY_NAME, "scr_jsval_*", "scr_island_*"];
pub const STDIN: &[&str] = &["scr_stdin_*", "scr_rl_*"];

/// A compiled program, and the prebuilt parts of the runtime that it is linked with.
pub struct Compiled {
    pub object: PathBuf,
    pub runtime_objects: Vec<PathBuf>,
    pub archives: Vec<PathBuf>,
    /// The symbols that the program's own code needs.
    pub imports: BTreeSet<String>,
    /// Whether it is linked with the adapter and the core. If not, it is what scriptc alone makes.
    pub has_core: bool,
    /// Whether Node would run its main module as CommonJS.
    pub is_commonjs: bool,
}

impl Compiled {
    pub fn uses(&self, names: &[&str]) -> bool {
        names.iter().any(|name| match name.strip_suffix('*') {
            Some(prefix) => self.imports.iter().any(|import| import.starts_with(prefix)),
            None => self.imports.contains(*name),
        })
    }

    /// Whether it calls through `#island`.
    pub fn calls_by_name(&self) -> bool {
        self.uses(&[CALLS_BY_NAME])
    }

    /// Whether it may load Node.
    pub fn uses_island(&self) -> bool {
        self.uses(ISLAND)
    }
}

pub fn imports(object: &Path) -> Result<BTreeSet<String>> {
    let bytes = fs::read(object)?;
    let file = elf::ElfBytes::<elf::endian::AnyEndian>::minimal_parse(&bytes)?;
    let (symbols, names) = file.symbol_table()?.context("scriptc's object has no symbols")?;
    let undefined = symbols.iter().filter(|symbol| symbol.is_undefined());
    undefined.map(|symbol| Ok(names.get(symbol.st_name as usize)?.to_owned())).collect()
}
