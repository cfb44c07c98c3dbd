//! The files behind `#island`, which `init` writes into a project.

use std::path::Path;

use anyhow::Result;

use super::embedded;
use crate::support::files::replace;
use crate::support::package_json::FOLDER;

/// Each file of `#island`, and the embedded source that it is a copy of.
const FILES: [(&str, &str); 3] = [
    ("island.ts", "src/scriptc/island/island.ts"),
    ("island.mjs", "src/scriptc/island/island.mjs"),
    ("island_calls.cjs", "bootstrap-js/island_calls.cjs"),
];

/// Writes the files of `#island`, and says whether any changed.
pub fn write(folder: &Path) -> Result<bool> {
    let mut changed = false;
    for (name, source) in FILES {
        changed |= replace(&folder.join(FOLDER).join(name), embedded::file(source))?;
    }
    Ok(changed)
}
