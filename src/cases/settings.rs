//! What the `package.json` files above a program say under `"procstate"`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

use crate::support::package_json::Package;

pub struct Setting<T> {
    pub value: T,
    /// The folder of the `package.json` that states it.
    pub folder: PathBuf,
}

/// The setting of the nearest `package.json` that states it. `program` is absolute.
pub fn nearest<T: DeserializeOwned>(program: &Path, name: &str) -> Result<Option<Setting<T>>> {
    for (folder, package) in packages_above(program) {
        if let Some(value) = package.fields.get("procstate").and_then(|settings| settings.get(name)) {
            let value = T::deserialize(value).with_context(|| {
                format!("the setting `{name}` in {} is wrong", folder.join("package.json").display())
            })?;
            return Ok(Some(Setting { value, folder: folder.to_owned() }));
        }
    }
    Ok(None)
}

/// Nearest first. Whether a broken `package.json` matters is for the program's run to show.
pub fn packages_above(program: &Path) -> impl Iterator<Item = (&Path, Package)> {
    program.ancestors().skip(1).filter_map(|folder| Some((folder, Package::read(folder).ok()?)))
}
