//! Finds the cases that files and folders name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use walkdir::{DirEntry, WalkDir};

use super::{Case, Kind};

/// The cases in `paths`, each once, with a folder's in the order of their names.
pub fn discover(paths: &[PathBuf]) -> anyhow::Result<Vec<Case>> {
    let mut cases = Vec::new();
    for path in paths {
        if path.is_dir() {
            let walk = WalkDir::new(path).sort_by_file_name().into_iter();
            for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry)) {
                let entry = entry.with_context(|| format!("cannot search {}", path.display()))?;
                let file = entry.path();
                if Kind::of(file).is_some() && !is_companion(file) && !file.is_dir() {
                    cases.push(Case::at(file)?);
                }
            }
        } else {
            // A shell pattern such as `cases/*` names companions too.
            cases.extend(Some(Case::at(path)?).filter(|_| !is_companion(path)));
        }
    }
    let mut seen = HashSet::new();
    cases.retain(|case| seen.insert(case.path.clone()));
    Ok(cases)
}

fn is_passed_over(entry: &DirEntry) -> bool {
    entry.file_name() == "node_modules" || entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// An island module or a declaration file, which serves a case but is none.
fn is_companion(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.contains(".island.") || name.ends_with(".d.ts") || name.ends_with(".d.mts")
}
