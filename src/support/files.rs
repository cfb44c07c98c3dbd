//! Writing a user's files so that none is ever left half written.

use std::fs;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

/// Gives `path` these contents in one step, unless it has them. Says whether it changed.
pub fn replace(path: &Path, contents: &[u8]) -> Result<bool> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(false);
    }
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let Ok(target) = path.canonicalize() else {
            return fs::write(path, contents);
        };
        let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(path))?;
        file.write_all(contents)?;
        file.as_file().set_permissions(target.metadata()?.permissions())?;
        file.persist(target)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))?;
    Ok(true)
}

/// `path` with each `..` worked out by name, as Node does it.
pub fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            result.pop();
        } else {
            result.push(part);
        }
    }
    result
}
