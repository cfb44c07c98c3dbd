//! Finds the cases that files and folders name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::definition::Definition;
use super::file;
use super::program::{Kind, Program};
use super::settings::{self, Setting};

#[derive(Clone, Debug)]
pub struct Case {
    /// The path as the user gave it, for reports.
    pub name: PathBuf,
    /// The absolute path, for commands.
    pub path: PathBuf,
}

impl Case {
    /// The case in this file. For a program that the case file of its name drives, that case file.
    pub fn at(name: &Path) -> Result<Self> {
        let metadata = name.metadata().with_context(|| format!("cannot read {}", name.display()))?;
        ensure!(metadata.is_file(), "{} is not a file", name.display());
        ensure!(
            is_named_as_case(name),
            "{} is not a case: a case's name ends in one of {}, {}",
            name.display(),
            Kind::listed(),
            file::EXTENSION
        );
        let name = file::driver_of(name).unwrap_or_else(|| name.to_owned());
        Ok(Self { path: std::path::absolute(&name)?, name })
    }

    pub fn is_case_file(&self) -> bool {
        file::is_case_file(&self.path)
    }

    pub fn read(&self) -> Result<Definition> {
        match Program::at(&self.path) {
            Some(program) => Ok(Definition::bare(program)),
            None => file::read(&self.name),
        }
    }
}

/// The cases in `paths`, each once, with a folder's in the order of their names.
pub fn discover(paths: &[PathBuf]) -> Result<Vec<Case>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            let walk = WalkDir::new(path).sort_by_file_name().into_iter();
            for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry)) {
                let file = entry.with_context(|| format!("cannot search {}", path.display()))?.into_path();
                files.extend(Some(file).filter(|file| is_named_as_case(file) && !file.is_dir()));
            }
        } else {
            path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
            files.push(path.clone());
        }
    }
    // A shell pattern such as `cases/*` names support files too.
    let case_files = files.iter().filter(|file| file::is_case_file(file));
    let driven: HashSet<_> = case_files.flat_map(|file| file::files_named_by(file)).collect();
    let is_driven = |file: &Path| file.canonicalize().is_ok_and(|file| driven.contains(&file));
    files.retain(|file| file::is_case_file(file) || !(is_companion(file) || is_driven(file)));

    let mut cases = Vec::new();
    for file in files {
        if file::is_case_file(&file) || !is_part_of_a_program(&std::path::absolute(&file)?)? {
            cases.push(Case::at(&file)?);
        }
    }
    let mut seen = HashSet::new();
    cases.retain(|case| seen.insert(case.path.clone()));
    Ok(cases)
}

fn is_named_as_case(path: &Path) -> bool {
    file::is_case_file(path) || Program::at(path).is_some()
}

fn is_passed_over(entry: &DirEntry) -> bool {
    entry.file_name() == "node_modules" || entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// An island module or a declaration file, which serves a case but is none.
fn is_companion(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.contains(".island.") || [".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| name.ends_with(ending))
}

/// With the setting `entry`, a folder that has a file of that name is one program, which starts there.
fn is_part_of_a_program(path: &Path) -> Result<bool> {
    let Some(Setting::<String> { value: entry, folder: top }) = settings::nearest(path, "entry")? else {
        return Ok(false);
    };
    let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(&top));
    let outermost = folders.map(|folder| folder.join(&entry)).filter(|entry| entry.is_file()).last();
    Ok(outermost.is_some_and(|entry| entry != path))
}
