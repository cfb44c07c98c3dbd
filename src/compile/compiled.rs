//! The object that scriptc writes, and what it needs, going by the runtime functions that it calls.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::embedded;

/// The runtime functions behind each kind of API. A name that ends in `*` is a prefix.
const SIGNALS_AND_EXIT: &[&str] = &[
    "scr_signal_on",
    "scr_signal_off",
    "scr_process_kill*",
    "scr_process_on_exit",
    "scr_process_off_exit",
    "scr_process_exit",
    "scr_process_set_exit_code",
];
pub const CHILDREN: &[&str] = &["scr_spawn*", "scr_exec_*", "scr_fork", "scr_process_ipc_*"];
const CALLS_BY_NAME: &str = "procstate_island_*";
const ISLAND: &[&str] = &[CALLS_BY_NAME, "scr_jsval_*", "scr_island_*"];
const PACKAGES: &[&str] = &["scr_jsval_import*"];
/// A program that calls any of these gets the adapter.
const NEEDS_ADAPTER: &[&[&str]] = &[SIGNALS_AND_EXIT, CHILDREN, ISLAND, &["adapter_*"]];
pub const STDIN: &[&str] = &["scr_stdin_*", "scr_rl_*"];

/// A compiled program, and the prebuilt parts of the runtime that it is linked with.
pub struct Compiled {
    pub object: PathBuf,
    pub runtime_objects: Vec<PathBuf>,
    pub archives: Vec<PathBuf>,
    /// The symbols that the program's own code needs.
    pub imports: BTreeSet<String>,
}

impl Compiled {
    pub fn uses(&self, names: &[&str]) -> bool {
        names.iter().any(|name| match name.strip_suffix('*') {
            Some(prefix) => self.imports.iter().any(|import| import.starts_with(prefix)),
            None => self.imports.contains(*name),
        })
    }

    pub fn imports_packages(&self) -> bool {
        self.uses(PACKAGES)
    }

    /// Whether it calls through `#island`.
    pub fn calls_by_name(&self) -> bool {
        self.uses(&[CALLS_BY_NAME])
    }

    /// Whether it may load Node.
    pub fn uses_island(&self) -> bool {
        self.uses(ISLAND)
    }

    /// Makes it need the adapter, whatever it calls.
    pub fn require_adapter(&mut self) {
        self.imports.insert("adapter_program".to_owned());
    }

    pub fn needs_adapter(&self) -> bool {
        NEEDS_ADAPTER.iter().any(|names| self.uses(names))
    }
}

/// Has scriptc add stack checks and source lines to a program that will get the adapter.
/// `node` must have no arguments yet.
pub fn add_adapter_hooks(node: &mut Command, work: &Path, with_core: bool) -> Result<()> {
    for name in ["source_lines.cjs", "stack_checks.cjs"] {
        fs::write(work.join(name), embedded::file(&format!("src/scriptc/{name}")))?;
        node.arg("--require").arg(work.join(name));
    }
    let functions = if with_core { vec!["*"] } else { NEEDS_ADAPTER.concat() };
    let pattern = functions.join("|").replace('*', r"\w*");
    node.env("PROCSTATE_ADAPTER_FUNCTIONS", pattern);
    Ok(())
}

pub fn imports(object: &Path) -> Result<BTreeSet<String>> {
    let bytes = fs::read(object)?;
    let file = elf::ElfBytes::<elf::endian::AnyEndian>::minimal_parse(&bytes)?;
    let (symbols, names) = file.symbol_table()?.context("scriptc's object has no symbols")?;
    let undefined = symbols.iter().filter(|symbol| symbol.is_undefined());
    undefined.map(|symbol| Ok(names.get(symbol.st_name as usize)?.to_owned())).collect()
}
