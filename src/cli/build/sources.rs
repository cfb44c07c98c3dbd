//! Finds the files and packages that a program may load, from the strings in its text.
//!
//! An island's specifiers are ordinary strings, so no parser could tell them from the rest. Any string
//! that names a neighbouring file or an installed package counts. A wrong guess only adds a file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::package_json::{Package, SPECIFIER};

const SOURCE_EXTENSIONS: [&str; 7] = ["ts", "mts", "cts", "js", "mjs", "cjs", "json"];

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|found| SOURCE_EXTENSIONS.iter().any(|known| found == *known))
}

/// The folder, perhaps a link, in which Node finds the package `name` from `folder`.
pub fn find_package(folder: &Path, name: &str) -> Option<PathBuf> {
    folder.ancestors().map(|above| above.join("node_modules").join(name)).find(|path| path.exists())
}

/// The folder of the `package.json` that governs `file`.
pub fn package_root(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|above| above.join("package.json").is_file())
}

/// All that can be reached from one program. Paths are absolute.
#[derive(Default)]
pub struct Reach {
    base: PathBuf,
    /// The program's own files.
    pub files: BTreeSet<PathBuf>,
    /// Its packages and theirs, each where Node looks for it. Only a bundle needs them.
    pub packages: BTreeSet<PathBuf>,
    pub mentions_island: bool,
    whole_folders: bool,
    left_out: Option<PathBuf>,
}

impl Reach {
    /// What the compiler may read.
    pub fn for_compiling(entry: &Path) -> Self {
        let mut reach = Self { base: entry.with_file_name(""), ..Self::default() };
        reach.add_file(entry);
        reach
    }

    /// What the island may read, but nothing in the folder `bundle`.
    pub fn for_bundling(entry: &Path, bundle: &Path) -> Self {
        let left_out = Some(bundle.to_owned()).filter(|bundle| !entry.starts_with(bundle));
        let mut reach =
            Self { base: entry.with_file_name(""), whole_folders: true, left_out, ..Self::default() };
        reach.add_file(entry);
        if let Some(root) = package_root(entry) {
            reach.add_dependencies(root);
        }
        reach
    }

    /// Adds a file, or all the files in a folder.
    pub fn add(&mut self, path: &Path) {
        let walk = WalkDir::new(path).follow_links(true).into_iter();
        let own = |item: &walkdir::DirEntry| {
            item.depth() == 0 || !["node_modules", ".git"].iter().any(|name| item.file_name() == *name)
        };
        for item in walk.filter_entry(own).flatten().filter(|item| item.file_type().is_file()) {
            self.add_file(item.path());
        }
    }

    fn add_file(&mut self, file: &Path) {
        let left_out = self.left_out.as_ref().is_some_and(|folder| file.starts_with(folder));
        if left_out || !self.files.insert(file.to_owned()) || !is_source(file) {
            return;
        }
        if let Some(root) = package_root(file) {
            self.add_file(&root.join("package.json"));
        }
        let folder = file.with_file_name("");
        if file.ends_with("package.json") {
            let imports =
                Package::read(&folder).ok().and_then(|package| package.fields.get("imports").cloned());
            if let Some(serde_json::Value::Object(imports)) = imports {
                for (_, targets) in imports.iter().filter(|(name, _)| *name != SPECIFIER) {
                    self.scan(&targets.to_string(), &folder);
                }
            }
        } else if file.extension().is_some_and(|extension| extension != "json") {
            self.scan(&String::from_utf8_lossy(&fs::read(file).unwrap_or_default()), &folder);
        }
    }

    fn scan(&mut self, text: &str, folder: &Path) {
        // Every stretch between two like quotes counts, so a stray one in a comment hides nothing.
        let stretches = ['"', '\'', '`'].into_iter().flat_map(|quote| text.split(quote));
        for string in stretches.filter(|string| !string.contains('\n')).collect::<BTreeSet<_>>() {
            if string == SPECIFIER {
                self.mentions_island = true;
            } else if string.starts_with("./") || string.starts_with("../") {
                self.add_relative(folder, string);
                self.add_relative(&self.base.clone(), string);
            } else if self.whole_folders {
                self.add_package(folder, string);
            }
        }
    }

    fn add_relative(&mut self, folder: &Path, string: &str) {
        // A pattern or a template stands for the folder that it starts in.
        let variable = string.find(['*', '$']).filter(|_| !folder.join(string).exists());
        let fixed = variable.map_or(string, |at| &string[..string[..at].rfind('/').unwrap_or(0)]);
        let path = normalized(&folder.join(fixed));
        if path.is_dir() && !folder.starts_with(&path) {
            if self.whole_folders || variable.is_some() {
                self.add(&path);
            } else {
                self.add_spellings(&path.join("index"));
            }
        }
        self.add_spellings(&path);
    }

    /// An import may leave out the extension, or say `.js` for a `.ts` file.
    fn add_spellings(&mut self, path: &Path) {
        let completed = SOURCE_EXTENSIONS.iter().chain(&["node"]).map(|end| path.with_added_extension(end));
        let typed =
            path.extension().and_then(|end| Some(path.with_extension(end.to_str()?.replace("js", "ts"))));
        for file in completed.chain(typed).chain([path.to_owned()]).filter(|file| file.is_file()) {
            self.add_file(&file);
        }
    }

    fn add_package(&mut self, folder: &Path, specifier: &str) {
        if !specifier.starts_with(|first: char| first == '@' || first.is_ascii_alphanumeric()) {
            return;
        }
        let parts = if specifier.starts_with('@') { 2 } else { 1 };
        let name = specifier.split('/').take(parts).collect::<Vec<_>>().join("/");
        let Some(package) = find_package(folder, &name).filter(|path| path.join("package.json").exists())
        else {
            return;
        };
        if self.packages.insert(package.clone())
            && let Ok(real) = package.canonicalize()
        {
            self.add_dependencies(&real);
        }
    }

    fn add_dependencies(&mut self, folder: &Path) {
        let fields = Package::read(folder).unwrap_or_default().fields;
        for kind in ["dependencies", "optionalDependencies", "peerDependencies"] {
            let names =
                fields.get(kind).and_then(|list| list.as_object()).into_iter().flat_map(|list| list.keys());
            // The compiler is of no use to the program that it has compiled.
            for name in names.filter(|name| *name != "scriptc") {
                self.add_package(folder, name);
            }
        }
    }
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
