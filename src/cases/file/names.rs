//! Which case files and programs go together.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::cases::program::Kind;

pub const EXTENSION: &str = ".case.toml";

pub fn is_case_file(path: &Path) -> bool {
    path.as_os_str().as_bytes().ends_with(EXTENSION.as_bytes())
}

fn with_ending(path: &Path, old: &str, new: &str) -> Option<PathBuf> {
    let stem = path.as_os_str().as_bytes().strip_suffix(old.as_bytes())?;
    Some(OsStr::from_bytes(&[stem, new.as_bytes()].concat()).into())
}

/// The programs beside a case file that have its name.
pub fn namesakes(case_file: &Path) -> Vec<PathBuf> {
    let names = Kind::ENDINGS.iter().filter_map(|(ending, _)| with_ending(case_file, EXTENSION, ending));
    names.filter(|path| path.is_file()).collect()
}

/// The case file that has this program's name and drives it.
pub fn driver_of(program: &Path) -> Option<PathBuf> {
    let file = Kind::ENDINGS.iter().find_map(|(ending, _)| with_ending(program, ending, EXTENSION))?;
    (file.is_file() && files_named_by(&file).contains(&program.canonicalize().ok()?)).then_some(file)
}

/// The canonical paths of the files that a case file runs or passes on. A file with a mistake in it
/// still names them, or its server would be run as a case and hang.
pub fn files_named_by(case_file: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(case_file).unwrap_or_default();
    let document: Value = toml_edit::de::from_str(&text).unwrap_or_default();
    let run = [words(&document["program"]), words(&document["command"])].concat();
    let mut files = if run.is_empty() { namesakes(case_file) } else { Vec::new() };
    let clients = document["steps"].as_array().into_iter().flatten().flat_map(|step| words(&step["run"]));
    let folder = case_file.with_file_name("").join(document["folder"].as_str().unwrap_or_default());
    files
        .extend(run.into_iter().chain(words(&document["args"])).chain(clients).map(|word| folder.join(word)));
    files.iter().filter_map(|file| file.canonicalize().ok()).collect()
}

fn words(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(words) => words.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().into_iter().collect(),
    }
}
