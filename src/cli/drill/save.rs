//! Writes the drills as case files.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use strum::VariantArray;

use super::report::Report;
use crate::cases::drill::{Drill, file_name};

pub struct Destination<'a>(&'a Path);

#[derive(Serialize)]
pub struct Saved {
    pub files: Vec<String>,
    /// Runs them.
    pub command: String,
}

impl<'a> Destination<'a> {
    /// Refuses before the drills run what would be refused after them.
    pub fn check(folder: &'a Path) -> Result<Self> {
        ensure!(
            folder.is_dir() || !folder.exists(),
            "--save names a folder, but {} is a file",
            folder.display()
        );
        for file in Drill::VARIANTS.iter().flat_map(|drill| drill.file_names()).map(|name| folder.join(name))
        {
            ensure!(
                file.symlink_metadata().is_err(),
                "{} exists, and --save writes over no file",
                file.display()
            );
        }
        Ok(Self(folder))
    }

    pub fn save(&self, reports: &[Report]) -> Result<Saved> {
        fs::create_dir_all(self.0).with_context(|| format!("cannot make the folder {}", self.0.display()))?;
        let way_back = relative(&self.0.canonicalize()?, &std::env::current_dir()?);
        let mut files = Vec::new();
        for report in reports {
            for (name, text) in report.drill.file_names().iter().zip(report.finding.case_files(&way_back)?) {
                let path = self.0.join(name);
                let written = File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()));
                written.with_context(|| format!("cannot write {}", path.display()))?;
                files.push(path.to_string_lossy().into_owned());
            }
        }
        let folder = self.0.components().collect::<PathBuf>();
        let folder = shlex::try_quote(&folder.to_string_lossy())?.into_owned();
        // One at a time, as the service may have a fixed port.
        Ok(Saved { files, command: format!("procstate check --jobs 1 {folder}/{}", file_name("*")) })
    }
}

/// The path that leads from one canonical folder to another.
fn relative(from: &Path, to: &Path) -> PathBuf {
    let shared = from.iter().zip(to).take_while(|(one, other)| one == other).count();
    from.iter().skip(shared).map(|_| "..".as_ref()).chain(to.iter().skip(shared)).collect()
}
