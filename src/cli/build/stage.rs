//! Gives a program the `package.json` that it needs without touching its folder, by using a copy.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::sources::{Reach, is_source, package_root};
use crate::package_json::Package;
use crate::{files, init};

/// A program, ready for scriptc or Node to read.
pub struct Source {
    /// The file to compile or run: the user's own, or a copy.
    pub entry: PathBuf,
    /// The user's own file.
    pub original: PathBuf,
    pub mentions_island: bool,
    stage: PathBuf,
}

/// Who will read the program. Node needs to be told that it is an ES module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Scriptc,
    Node,
}

impl Source {
    /// Any copy goes into the folder `work`, where each file keeps its whole path.
    pub fn prepare(file: &Path, reader: Reader, work: &Path) -> Result<Self> {
        let original = file.canonicalize().with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(original.is_file(), "{} is not a file", file.display());
        let reach = Reach::for_compiling(&original);
        let stage =
            work.canonicalize()?.join(if reader == Reader::Node { "for-node" } else { "for-scriptc" });
        let mut source =
            Self { entry: original.clone(), original, mentions_island: reach.mentions_island, stage };

        let root = package_root(&source.original);
        let mut package = root.map(Package::read).transpose()?.unwrap_or_default();
        let lacks_island = reach.mentions_island && !package.has_island();
        if lacks_island || (reader == Reader::Node && !package.is_module()) {
            source.copy(&reach).context("cannot make a working copy of the program")?;
            let root = source.staged(root.unwrap_or(Path::new("/")));
            if reach.mentions_island {
                package.add_island()?;
                init::write_island(&root, source.original.parent())?;
            }
            package.make_module();
            package.write(&root)?;
            source.entry = source.staged(&source.original);
        }
        Ok(source)
    }

    /// `text` as it would read had there been no copy.
    pub fn with_original_paths(&self, text: &str) -> String {
        text.replace(&*self.stage.to_string_lossy(), "")
    }

    fn staged(&self, path: &Path) -> PathBuf {
        self.stage.join(path.strip_prefix("/").unwrap_or(path))
    }

    fn copy(&self, reach: &Reach) -> Result<()> {
        let installed = |file: &Path| file.iter().any(|part| part == "node_modules");
        let own = |file: &&PathBuf| is_source(file) && installed(file) == installed(&self.original);
        let above = || self.original.ancestors().skip(1);
        let settings = above().map(|folder| folder.join("tsconfig.json")).filter(|file| file.is_file());
        for file in reach.files.iter().filter(own).cloned().chain(settings) {
            files::replace(&self.staged(&file), &fs::read(&file)?)?;
        }
        for packages in above().map(|folder| folder.join("node_modules")).filter(|folder| folder.is_dir()) {
            if !self.staged(&packages).exists() {
                symlink(&packages, self.staged(&packages))?;
            }
        }
        Ok(())
    }
}
