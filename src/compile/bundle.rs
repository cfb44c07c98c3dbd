//! Puts all that a binary needs of Node and of its packages into one folder beside it.

mod modules;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use procstate::internal::RuntimeFolder;
use walkdir::WalkDir;

use super::graph::{Bundled, Graph};
use super::link::{Locations, Places};
use crate::support::files::replace;
use crate::support::runtime_folder::{self, megabytes, size};
use crate::support::terminal;
use modules::Modules;

/// How many packages the report names.
const LARGEST: usize = 5;

/// What the binary itself brings into a bundle.
pub(super) struct Needs {
    pub node: bool,
    /// The package of scriptc's runtime, if that is linked in.
    pub scriptc_runtime: Option<PathBuf>,
}

/// The folder `BINARY.island`.
pub struct Bundle {
    binary: PathBuf,
    node_version: Option<String>,
    modules: Modules,
}

impl Bundle {
    /// Fills the folder, and has `link` write the binary. The old folder stays until both are whole.
    pub(super) fn write(
        binary: &Path,
        graph: &Graph,
        needs: &Needs,
        link: impl FnOnce(&Places) -> Result<()>,
    ) -> Result<Self> {
        let reach: &Bundled = graph.bundled.as_ref().context("the graph was read for no bundle")?;
        for file in &reach.hidden {
            terminal::warning(format_args!(
                "{} is hidden, so only --include puts it in the bundle",
                file.display()
            ));
        }
        let folder = binary.with_added_extension("island");
        let name = Path::new(folder.file_name().unwrap_or_default());
        runtime_folder::replace_folder(&folder, |new| {
            let node = needs.node.then(|| runtime_folder::write(new)).transpose()?;
            write_licences(&new.join("licenses"), needs)?;
            let modules = Modules::copy(graph, reach, &binary.with_file_name(""), &new.join("modules"))?;
            let base = name.join("modules").join(&modules.base);
            let main_file = base.join(graph.entry.file_name().unwrap_or_default());
            let places = node.as_ref().map(|node| RuntimeFolder::new(name, node.module_version));
            let locations = places.map(|places| Locations {
                base,
                bridge: places.bridge(),
                libnode: places.libnode(),
                node: places.node(),
            });
            link(&Places { main_file, node: locations })?;
            Ok(Self { binary: binary.to_owned(), node_version: node.map(|node| node.version), modules })
        })
    }

    /// Prints what the size is made of, once the binary is there too.
    pub fn report(&self) {
        let (binary, folder) = (size(&self.binary), size(&self.binary.with_added_extension("island")));
        let Modules { own_bytes, package_bytes, .. } = &self.modules;
        let packages: u64 = package_bytes.iter().map(|(bytes, _)| bytes).sum();
        let row = |bytes, what: &str| anstream::println!("{:>10}  {what}", megabytes(bytes));

        row(binary, "the binary");
        if let Some(version) = &self.node_version {
            row(folder - packages - own_bytes, &format!("Node {version}"));
        }
        row(*own_bytes, "the project's files");
        let (largest, rest) = package_bytes.split_at(LARGEST.min(package_bytes.len()));
        for (bytes, name) in largest {
            row(*bytes, &terminal::safe_path(name).to_string());
        }
        if !rest.is_empty() {
            row(rest.iter().map(|(bytes, _)| bytes).sum(), &format!("{} more of its packages", rest.len()));
        }
        row(binary + folder, &format!("in all, in {}", terminal::safe_path(&self.binary.with_file_name(""))));
    }
}

/// Adds the licences of what is linked into the binary.
fn write_licences(folder: &Path, needs: &Needs) -> Result<()> {
    replace(&folder.join("procstate/LICENSE"), include_bytes!("../../LICENSE"))?;
    let Some(package) = &needs.scriptc_runtime else { return Ok(()) };
    for item in WalkDir::new(package).into_iter().flatten().filter(|item| item.file_type().is_file()) {
        let name = item.file_name().to_string_lossy().to_uppercase();
        if ["LICENSE", "LICENCE", "COPYING", "NOTICE"].iter().any(|word| name.contains(word)) {
            replace(
                &folder.join("scriptc").join(item.path().strip_prefix(package)?),
                &fs::read(item.path())?,
            )?;
        }
    }
    Ok(())
}
