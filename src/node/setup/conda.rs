//! Installs Node from conda-forge, with nothing but Python 3.

use std::fs;
use std::path::Path;

use super::{CacheEntry, SetupError, Tool, announce};

/// The Node that is installed when `PROCSTATE_NODE` names none.
pub const PINNED_NODE: &str = "24.16.0";

/// Rises when `install_node.py` leaves something else.
const LAYOUT: u32 = 2;

/// The conda client, from PyPI.
const INSTALLER: &str = "py-rattler==0.30.0";

const PYTHON_CURE: &str = "Install Python 3.10 or later with its venv module (python3-venv on Debian), \
                           or set PROCSTATE_NODE to a Node prefix that has libnode.";
const NETWORK_CURE: &str = "The install needs Python 3.10 or later, and access to PyPI and conda-forge. \
                            Try again, or set PROCSTATE_NODE to a Node prefix that has libnode.";

/// The Python that installs Node.
pub fn python() -> Tool {
    python_at(Path::new("python3"))
}

fn python_at(program: &Path) -> Tool {
    Tool::new("Python 3 to install Node", program, PYTHON_CURE)
}

pub fn entry(version: &str) -> Result<CacheEntry, SetupError> {
    CacheEntry::new(format!("node-{version}-{}-{LAYOUT}", std::env::consts::ARCH))
}

/// Fills `staging` with a prefix that works once it is renamed to `destination`.
pub fn install(version: &str, staging: &Path, destination: &Path) -> Result<(), SetupError> {
    let work = staging.join(".installer");
    announce(format_args!("  [1/3] making a Python environment"));
    python().run("making a Python environment", PYTHON_CURE, |python| {
        python.args(["-I", "-m", "venv"]).arg(&work)
    })?;

    let python = python_at(&work.join("bin/python"));
    announce(format_args!("  [2/3] fetching the conda client"));
    python.run("fetching the conda client", NETWORK_CURE, |python| {
        python.args(["-I", "-c", include_str!("fetch_client.py"), INSTALLER])
    })?;

    announce(format_args!("  [3/3] downloading Node and its libraries"));
    python.run("downloading Node", NETWORK_CURE, |python| {
        python.args(["-I", "-c", include_str!("install_node.py"), version]).args([
            staging,
            destination,
            &work,
        ])
    })?;
    fs::remove_dir_all(&work).map_err(SetupError::in_cache("remove", &work))
}
