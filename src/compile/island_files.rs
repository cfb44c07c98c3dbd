//! The files behind `#island`, which `init` writes into a project and `build` into its stage.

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

/// How `island.mjs` finds the folder that specifiers resolve from.
const PROGRAM_FOLDER: &str = "dirname(realpathSync(process.argv[1]))";

/// Writes the files of `#island`, and says whether any changed. With `base`, Node resolves
/// specifiers from there instead of from the running program's folder.
pub fn write(folder: &Path, base: Option<&Path>) -> Result<bool> {
    let mut changed = false;
    for (name, source) in FILES {
        let mut text = String::from_utf8_lossy(embedded::file(source)).into_owned();
        if let Some(base) = base {
            text = text.replace(PROGRAM_FOLDER, &serde_json::to_string(base)?);
        }
        changed |= replace(&folder.join(FOLDER).join(name), text.as_bytes())?;
    }
    Ok(changed)
}
