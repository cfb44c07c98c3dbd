//! `procstate init`: sets up `#island` in a folder.

use std::path::Path;

use anyhow::Result;

use crate::compile::island_files;
use crate::support::package_json::{FOLDER, Package, SPECIFIER};
use crate::support::status::Status;
use crate::support::terminal;

/// Set up `#island` in the current folder, so that Node and editors find it too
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
    let changed = island_files::write(folder)? | package.write(folder)?;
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
