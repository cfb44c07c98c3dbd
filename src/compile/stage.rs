//! Gives a program what it lacks without touching its folder.
//!
//! The files that differ go into a stage, a folder in which each keeps its whole path. scriptc sees the
//! stage laid over the real files, and Node runs a copy of the program that is made there.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::island_files;
use super::sources::{Reach, is_installed, is_source, package_root};
use crate::support::files;
use crate::support::package_json::{FOLDER, Package};

/// The modules that run in scriptc's process. The first imports the rest.
const PRELOAD: [(&str, &str); 8] = [
    ("preload.mjs", include_str!("rewrite/preload.mjs")),
    ("edits.mjs", include_str!("rewrite/edits.mjs")),
    ("emitter_uses.mjs", include_str!("rewrite/emitter_uses.mjs")),
    ("own_paths.mjs", include_str!("rewrite/own_paths.mjs")),
    ("process_names.mjs", include_str!("rewrite/process_names.mjs")),
    ("repairs.mjs", include_str!("rewrite/repairs.mjs")),
    ("rewrite.mjs", include_str!("rewrite/rewrite.mjs")),
    ("typescript.mjs", include_str!("rewrite/typescript.mjs")),
];

/// The modules that rewritten sources import.
const HELPERS: [(&str, &str); 3] = [
    ("core.mts", include_str!("rewrite/core.mts")),
    ("emitter.mts", include_str!("rewrite/emitter.mts")),
    ("paths.mts", include_str!("rewrite/paths.mts")),
];

/// A program, ready for scriptc or Node to read.
pub struct Source {
    /// The file to compile or run: the user's own, or a copy.
    pub entry: PathBuf,
    /// The user's own file.
    pub original: PathBuf,
    pub mentions_island: bool,
    pub reader: Reader,
    pub repairs: BTreeSet<Repair>,
    stage: PathBuf,
    preload: PathBuf,
}

/// A change that `rewrite/repairs.mjs` is to make, at a place in the user's own text.
#[derive(PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Repair {
    pub kind: &'static str,
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
}

/// Who will read the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Scriptc,
    /// scriptc for a binary with no adapter, which rewritten sources would need.
    StockScriptc,
    /// Node needs to be told that the program is an ES module.
    Node,
}

impl Source {
    /// The stage goes into the folder `work`.
    pub fn prepare(file: &Path, reader: Reader, work: &Path) -> Result<Self> {
        let original = file.canonicalize().with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(original.is_file(), "{} is not a file", file.display());
        let reach = Reach::for_compiling(&original);
        let work = work.canonicalize()?;
        let mut source = Self {
            entry: original.clone(),
            original,
            mentions_island: reach.mentions_island,
            reader,
            repairs: BTreeSet::new(),
            stage: work.join(if reader == Reader::Node { "for-node" } else { "for-scriptc" }),
            preload: work.join("rewrite"),
        };

        let root = package_root(&source.original);
        let mut package = root.map(Package::read).transpose()?.unwrap_or_default();
        let lacks_island = reach.mentions_island && !package.has_island();
        if lacks_island || (reader == Reader::Node && !package.is_module()) {
            let root = source.staged(root.unwrap_or(Path::new("/")));
            if reader == Reader::Node {
                source.copy(&reach).context("cannot make a working copy of the program")?;
                source.entry = source.staged(&source.original);
            }
            if reach.mentions_island {
                package.add_island()?;
                island_files::write(&root, source.original.parent())?;
            }
            package.make_module();
            package.write(&root)?;
        }
        if reader != Reader::Node {
            for (name, text) in HELPERS {
                files::replace(&source.staged(&source.helpers().join(name)), text.as_bytes())?;
            }
            for (name, text) in PRELOAD {
                files::replace(&source.preload.join(name), text.as_bytes())?;
            }
        }
        Ok(source)
    }

    /// Has the Node that will run scriptc show it the stage, and the sources as they are rewritten.
    pub fn present_to(&self, node: &mut Command) {
        node.arg("--require").arg(self.preload.join(PRELOAD[0].0)).env("PROCSTATE_OVERLAY", &self.stage);
        let settings = (self.reader == Reader::Scriptc).then(|| {
            json!({
                "entry": self.original.to_string_lossy(),
                "helpers": self.helpers().to_string_lossy(),
                "mentionsIsland": self.mentions_island,
                "repairs": self.repairs,
            })
        });
        node.env("PROCSTATE_REWRITE", json!(settings).to_string());
    }

    /// Has the program read as ES modules, whatever its `package.json` says. Says whether that is new.
    pub fn make_module(&self) -> Result<bool> {
        let root = package_root(&self.original).unwrap_or(Path::new("/"));
        let mut package = Package::read(root)?;
        package.make_module();
        Ok(!self.staged(&root.join("package.json")).exists() && package.write(&self.staged(root))?)
    }

    /// Where the stage holds its stand-in for `path`.
    pub fn staged(&self, path: &Path) -> PathBuf {
        self.stage.join(path.strip_prefix("/").unwrap_or(path))
    }

    fn helpers(&self) -> PathBuf {
        self.original.with_file_name(FOLDER)
    }

    fn copy(&self, reach: &Reach) -> Result<()> {
        let own = |file: &&PathBuf| is_source(file) && is_installed(file) == is_installed(&self.original);
        for file in reach.files.iter().filter(own) {
            files::replace(&self.staged(file), &fs::read(file)?)?;
        }
        let above = reach.files.iter().filter(own).flat_map(|file| file.ancestors().skip(1));
        for packages in above.map(|folder| folder.join("node_modules")).filter(|folder| folder.is_dir()) {
            if !self.staged(&packages).exists() {
                symlink(&packages, self.staged(&packages))?;
            }
        }
        Ok(())
    }
}
