//! `procstate init`: sets up `#island` in a folder.

use std::path::Path;

use anyhow::Result;

use crate::build::embedded;
use crate::files::replace;
use crate::package_json::{FOLDER, Package, SPECIFIER};
use crate::{Status, terminal};

/// Each file of `#island`, and the embedded source that it is a copy of.
const FILES: [(&str, &str); 3] = [
    ("island.ts", "src/scriptc/island/island.ts"),
    ("island.mjs", "src/scriptc/island/island.mjs"),
    ("island_calls.cjs", "bootstrap-js/island_calls.cjs"),
];

/// How `island.mjs` finds the folder that specifiers resolve from.
const PROGRAM_FOLDER: &str = "dirname(realpathSync(process.argv[1]))";

/// Set up `#island` in the current folder, so that one .ts file runs in Node and compiles with scriptc
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  procstate init
  node app.ts
  procstate build app.ts -o app")]
pub struct Args {}

pub fn main(_: Args) -> Result<Status> {
    let folder = Path::new(".");
    let mut package = Package::read(folder)?;
    package.add_island()?;
    // The field decides how Node reads .js files too, so it is not ours to set beside any.
    if !package.fields.contains_key("type") && !has_scripts(folder) {
        package.make_module();
    }
    let changed = write_island(folder, None)? | package.write(folder)?;
    if !package.is_module() {
        terminal::warning(
            "package.json does not say \"type\": \"module\", so Node may run a .ts file as CommonJS.\n\
             Set that field, or name your programs .mts.",
        );
    }
    let done = if changed { "is set up" } else { "was already set up" };
    anstream::println!("{SPECIFIER} {done} in package.json and {FOLDER}/");
    Ok(Status::Success)
}

fn has_scripts(folder: &Path) -> bool {
    let own = |name: &[u8]| name != b"node_modules" && !name.starts_with(b".");
    walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_entry(|item| item.depth() == 0 || own(item.file_name().as_encoded_bytes()))
        .flatten()
        .any(|item| item.path().extension().is_some_and(|extension| extension == "js"))
}

/// Writes the files of `#island`, and says whether any changed. With `base`, Node resolves
/// specifiers from there instead of from the running program's folder.
pub fn write_island(folder: &Path, base: Option<&Path>) -> Result<bool> {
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
