//! Puts all that a binary needs of Node and of its packages into one folder beside it.

mod modules;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use procstate::internal::RuntimeFolder;

use super::adapter::Locations;
use super::sources::{Reach, normalized};
use crate::support::runtime_folder::{self, megabytes, size};
use crate::support::terminal;
use modules::Modules;

/// How many packages the report names.
const LARGEST: usize = 5;

/// The folder `BINARY.island`.
pub struct Bundle {
    /// As the binary sees them.
    pub locations: Locations,
    binary: PathBuf,
    node_version: String,
    modules: Modules,
}

impl Bundle {
    pub fn write(binary: &Path, entry: &Path, extra: &[PathBuf]) -> Result<Self> {
        let mut reach = Reach::for_bundling(entry, &binary.with_file_name(""));
        for path in extra {
            path.metadata().with_context(|| format!("cannot include {}", path.display()))?;
            reach.include(&normalized(&std::path::absolute(path)?));
        }
        for file in &reach.hidden {
            terminal::warning(format_args!(
                "{} is hidden, so only --include puts it in the bundle",
                file.display()
            ));
        }

        let folder = binary.with_added_extension("island");
        let (node, modules) = runtime_folder::replace_folder(&folder, |new| {
            let node = runtime_folder::write(new)?;
            let modules = Modules::copy(&reach, entry, &new.join("modules"), &node)?;
            Ok((node, modules))
        })?;
        let name = Path::new(folder.file_name().unwrap_or_default());
        let places = RuntimeFolder::new(name, node.module_version);
        let base = name.join("modules").join(&modules.base);
        let locations =
            Locations { base, bridge: places.bridge(), libnode: places.libnode(), node: places.node() };
        Ok(Self { locations, binary: binary.to_owned(), node_version: node.version, modules })
    }

    /// Prints what the size is made of, once the binary is there too.
    pub fn report(&self) {
        let (binary, folder) = (size(&self.binary), size(&self.binary.with_added_extension("island")));
        let Modules { own_bytes, package_bytes, .. } = &self.modules;
        let packages: u64 = package_bytes.iter().map(|(bytes, _)| bytes).sum();
        let row = |bytes, what: &str| anstream::println!("{:>10}  {what}", megabytes(bytes));

        row(binary, "the binary");
        row(folder - packages - own_bytes, &format!("Node {}", self.node_version));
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
