//! The licences and notices of what a runtime folder holds.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use crate::support::terminal;

/// What conda records of a package that it has installed.
#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    files: Vec<PathBuf>,
    /// Where it was unpacked. A user's conda keeps that, and set-up does not.
    extracted_package_dir: Option<PathBuf>,
}

impl Package {
    /// Each text, with its path in the package's folder of licences.
    fn texts(&self, prefix: &Path) -> Vec<(PathBuf, PathBuf)> {
        let kept = prefix.join("conda-meta/licenses").join(&self.name);
        let unpacked = self.extracted_package_dir.iter().map(|folder| folder.join("info/licenses"));
        let folder = std::iter::once(kept).chain(unpacked).find(|folder| folder.is_dir());
        let of_package = folder.iter().flat_map(|folder| {
            let files = walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
            files
                .filter(|file| file.is_file())
                .flat_map(move |file| Some((file.strip_prefix(folder).ok()?.into(), file)))
        });
        let installed = self.files.iter().filter(|file| file.starts_with("share/licenses"));
        let installed = installed.flat_map(|file| Some((file.file_name()?.into(), prefix.join(file))));
        of_package.chain(installed).collect()
    }
}

fn packages(prefix: &Path) -> Vec<Package> {
    let records = fs::read_dir(prefix.join("conda-meta")).into_iter().flatten().flatten();
    records.flat_map(|record| serde_json::from_slice(&fs::read(record.path()).ok()?).ok()).collect()
}

/// Writes `licenses` in `folder`, for procstate and for these files of `prefix`, and warns of those that have none.
pub fn write(folder: &Path, prefix: &Path, shipped: &[PathBuf]) -> Result<()> {
    let folder = folder.join("licenses");
    let add = |path: PathBuf, text: &[u8]| {
        fs::create_dir_all(folder.join(&path).with_file_name(""))?;
        fs::write(folder.join(path), text)
    };
    add("procstate/LICENSE".into(), include_bytes!("../../../LICENSE"))?;
    let mut index = vec![format!("procstate {}: {}", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_LICENSE"))];
    let mut unknown = shipped.to_vec();
    for package in
        packages(prefix).iter().filter(|package| shipped.iter().any(|file| package.files.contains(file)))
    {
        let (texts, license) = (package.texts(prefix), package.license.as_deref().unwrap_or("unknown"));
        for (path, file) in &texts {
            add(Path::new(&package.name).join(path), &fs::read(file)?)?;
        }
        // SQLite's "blessing" is the public domain, which asks for no notice.
        if !texts.is_empty() || license == "blessing" {
            unknown.retain(|file| !package.files.contains(file));
        }
        index.push(format!("{} {}: {license}", package.name, package.version));
    }
    index.sort();
    add("INDEX".into(), (index.join("\n") + "\n").as_bytes())?;
    if !unknown.is_empty() {
        let names: Vec<_> = unknown.iter().map(|file| file.to_string_lossy()).collect();
        terminal::warning(format_args!(
            "the Node prefix {} has no licence for {}\nAdd those to the folder `licenses` before you ship it.",
            prefix.display(),
            names.join(", ")
        ));
    }
    Ok(())
}
