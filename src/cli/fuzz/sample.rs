//! A generated case, as the files that `check` takes.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::support::files::replace;

#[derive(Clone)]
pub struct Sample {
    /// Each file's ending and text. The first is the one to give `check`.
    pub files: Vec<(&'static str, String)>,
    /// Files that many samples share, each with its path from their folder.
    pub beside: &'static [(&'static str, &'static str)],
    /// The kind of each of its steps.
    pub kinds: Vec<&'static str>,
}

impl Sample {
    /// Saves under the first free name, as the user may have edited an earlier finding. Returns the first file.
    pub fn save(&self, folder: &Path, stem: &str) -> Result<PathBuf> {
        for (path, text) in self.beside.iter().filter(|(path, _)| !folder.join(path).exists()) {
            replace(&folder.join(path), text.as_bytes())?;
        }
        let mut name = stem.to_owned();
        for copy in 2.. {
            if self.save_as(folder, &name)? {
                break;
            }
            name = format!("{stem}.{copy}");
        }
        Ok(folder.join(name + self.files[0].0))
    }

    /// Saves nothing, and says so, if one of the files exists.
    fn save_as(&self, folder: &Path, name: &str) -> Result<bool> {
        let paths: Vec<_> =
            self.files.iter().map(|(ending, _)| folder.join(format!("{name}{ending}"))).collect();
        for (index, (path, (_, text))) in paths.iter().zip(&self.files).enumerate() {
            match File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    paths[..index].iter().try_for_each(fs::remove_file)?;
                    return Ok(false);
                }
                result => result.with_context(|| format!("cannot save {}", path.display()))?,
            }
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saving_overwrites_nothing_and_keeps_the_files_together() {
        let folder = tempfile::tempdir().unwrap();
        let read = |name: &str| fs::read_to_string(folder.path().join(name)).ok();
        fs::write(folder.path().join("found.ts"), "edited").unwrap();
        let files = vec![(".case.toml", "steps".to_owned()), (".ts", "code".to_owned())];
        let saved = Sample { files, beside: &[], kinds: Vec::new() }.save(folder.path(), "found").unwrap();
        assert_eq!(saved, folder.path().join("found.2.case.toml"));
        let texts = ["found.case.toml", "found.ts", "found.2.ts"].map(read);
        assert_eq!(texts, [None, Some("edited".to_owned()), Some("code".to_owned())]);
    }
}
