//! Finds the files and packages that a program may load, from the strings in its text.
//!
//! An island's specifiers are ordinary strings, so no parser could tell them from the rest. Any string
//! that names a neighbouring file or an installed package counts. A wrong guess only adds a file.

#![allow(dead_code)]

mod strings;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::support::package_json::{Package, SPECIFIER};
use strings::{Role, paths_from_own_folder, strings};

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

/// Whether `path` is in a package that a package manager has put there.
pub fn is_installed(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules")
}

/// How a file is reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    /// By imports alone, from the main module. So it is in the binary.
    Compiled,
    AtRunTime,
}

/// All that can be reached from one program. Paths are absolute.
#[derive(Default)]
pub struct Reach {
    base: PathBuf,
    /// The program's own files. For a bundle, those that are compiled are not among them.
    pub files: BTreeSet<PathBuf>,
    /// Its packages and theirs, each where Node looks for it. Only a bundle needs them.
    pub packages: BTreeSet<PathBuf>,
    /// The hidden files that a bundle's program names, and that are not among `files`.
    pub hidden: BTreeSet<PathBuf>,
    pub mentions_island: bool,
    visited: BTreeSet<(PathBuf, Use)>,
    is_for_bundle: bool,
    left_out: Option<PathBuf>,
}

impl Reach {
    /// What the compiler may read.
    pub fn for_compiling(entry: &Path) -> Self {
        let mut reach = Self { base: entry.with_file_name(""), ..Self::default() };
        reach.visit(entry, Use::Compiled);
        reach
    }

    /// What the running program may read, but nothing in the folder `bundle`.
    pub fn for_bundling(entry: &Path, bundle: &Path) -> Self {
        let left_out = Some(bundle.to_owned()).filter(|bundle| !entry.starts_with(bundle));
        let mut reach =
            Self { base: entry.with_file_name(""), is_for_bundle: true, left_out, ..Self::default() };
        reach.visit(entry, Use::Compiled);
        // Unlike an import, a call of the island may compute a package's name.
        if let Some(root) = package_root(entry).filter(|_| reach.mentions_island) {
            reach.add_dependencies(root);
        }
        reach
    }

    /// Adds a file or all the files in a folder, hidden or not. A package brings its dependencies.
    pub fn include(&mut self, path: &Path) {
        if is_installed(path) && path.join("package.json").is_file() {
            self.add_package_at(path);
        }
        for file in files_under(&path.canonicalize().unwrap_or(path.to_owned())) {
            self.visit(&file, Use::AtRunTime);
        }
        self.hidden.retain(|file| !self.files.contains(file));
    }

    /// Whether `file` or a folder above it is hidden, other than those that hold the program too.
    pub fn is_hidden(&self, file: &Path) -> bool {
        let mut own = file.ancestors().take_while(|above| !self.base.starts_with(above));
        !is_installed(file)
            && own.any(|path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")))
    }

    pub fn is_left_out(&self, file: &Path) -> bool {
        self.left_out.as_ref().is_some_and(|folder| file.starts_with(folder))
    }

    fn add_file(&mut self, file: &Path, used: Use) {
        if !self.is_for_bundle || used == Use::Compiled || !self.is_hidden(file) {
            self.visit(file, used);
        } else if !self.files.contains(file) {
            self.hidden.insert(file.to_owned());
        }
    }

    fn visit(&mut self, file: &Path, used: Use) {
        let used = if is_installed(file) == is_installed(&self.base) { used } else { Use::AtRunTime };
        if self.is_left_out(file) || !self.visited.insert((file.to_owned(), used)) {
            return;
        }
        if used == Use::AtRunTime || !self.is_for_bundle {
            self.files.insert(file.to_owned());
        }
        if !is_source(file) {
            return;
        }
        if let Some(root) = package_root(file) {
            self.add_file(&root.join("package.json"), Use::AtRunTime);
        }
        let folder = file.with_file_name("");
        if file.ends_with("package.json") {
            let imports =
                Package::read(&folder).ok().and_then(|package| package.fields.get("imports").cloned());
            if let Some(serde_json::Value::Object(imports)) = imports {
                for (_, targets) in imports.iter().filter(|(name, _)| *name != SPECIFIER) {
                    self.scan(&targets.to_string(), &folder, Use::AtRunTime);
                }
            }
        } else if file.extension().is_some_and(|extension| extension != "json") {
            self.scan(&String::from_utf8_lossy(&fs::read(file).unwrap_or_default()), &folder, used);
        }
    }

    fn scan(&mut self, text: &str, folder: &Path, used: Use) {
        for (string, role) in strings(text) {
            let used = if role == Role::Other { Use::AtRunTime } else { used };
            if string == SPECIFIER {
                self.mentions_island = true;
            } else if role == Role::TypeImport && self.is_for_bundle {
                continue;
            } else if string.starts_with("./") || string.starts_with("../") {
                self.add_relative(folder, string, used);
                if role == Role::Other {
                    self.add_relative(&self.base.clone(), string, used);
                }
            } else if self.is_for_bundle {
                self.add_package(folder, string);
            }
        }
        for path in paths_from_own_folder(text) {
            self.add_relative(folder, &path, Use::AtRunTime);
        }
    }

    fn add_relative(&mut self, folder: &Path, string: &str, used: Use) {
        // A pattern or a template stands for the folder that it starts in.
        let variable = string.find(['*', '$']).filter(|_| !folder.join(string).exists());
        let fixed = variable.map_or(string, |at| &string[..string[..at].rfind('/').unwrap_or(0)]);
        let path = normalized(&folder.join(fixed));
        if path.is_dir() && !folder.starts_with(&path) {
            if variable.is_some() || (self.is_for_bundle && used == Use::AtRunTime) {
                files_under(&path).for_each(|file| self.add_file(&file, Use::AtRunTime));
            } else {
                self.add_spellings(&path.join("index"), used);
            }
        }
        self.add_spellings(&path, used);
    }

    /// An import may leave out the extension, or say `.js` for a `.ts` file.
    fn add_spellings(&mut self, path: &Path, used: Use) {
        let completed = SOURCE_EXTENSIONS.iter().chain(&["node"]).map(|end| path.with_added_extension(end));
        let typed =
            path.extension().and_then(|end| Some(path.with_extension(end.to_str()?.replace("js", "ts"))));
        for file in completed.chain(typed).chain([path.to_owned()]).filter(|file| file.is_file()) {
            self.add_file(&file, used);
        }
    }

    fn add_package(&mut self, folder: &Path, specifier: &str) {
        if !specifier.starts_with(|first: char| first == '@' || first.is_ascii_alphanumeric()) {
            return;
        }
        let parts = if specifier.starts_with('@') { 2 } else { 1 };
        let name = specifier.split('/').take(parts).collect::<Vec<_>>().join("/");
        // Types and the compiler are of no use to a program that is compiled.
        if name != "scriptc"
            && !name.starts_with("@types/")
            && let Some(package) =
                find_package(folder, &name).filter(|path| path.join("package.json").exists())
        {
            self.add_package_at(&package);
        }
    }

    fn add_package_at(&mut self, package: &Path) {
        let Ok(real) = package.canonicalize() else { return };
        let fields = Package::read(&real).unwrap_or_default().fields;
        let is_for_other_libc = fields.get("libc").is_some_and(|names| !names.to_string().contains("glibc"));
        if is_for_other_libc || !self.packages.insert(package.to_owned()) {
            return;
        }
        self.add_dependencies(&real);
        // A workspace's package may work by files that it does not publish, and packages that it does not list.
        if !is_installed(&real) {
            let main = fields.get("main").and_then(|main| main.as_str()).unwrap_or("index");
            self.add_relative(&real, main, Use::AtRunTime);
            self.scan(
                &fields.get("exports").map(ToString::to_string).unwrap_or_default(),
                &real,
                Use::AtRunTime,
            );
        }
    }

    fn add_dependencies(&mut self, folder: &Path) {
        let package = Package::read(folder).unwrap_or_default();
        let project = package_root(&self.base.join("package.json"))
            .and_then(|root| Package::read(root).ok())
            .unwrap_or_default();
        // A tool such as `typescript` is an optional peer of many packages.
        let is_only_a_tool = |name: &&String| {
            package.names_in("peerDependenciesMeta").any(|optional| optional == *name)
                && project.names_in("devDependencies").any(|tool| tool == *name)
        };
        let peers = package.names_in("peerDependencies").filter(|name| !is_only_a_tool(name));
        for name in
            package.names_in("dependencies").chain(package.names_in("optionalDependencies")).chain(peers)
        {
            self.add_package(folder, name);
        }
    }
}

/// `path` if it is a file, or else the files under it, but not those of installed packages or of Git.
fn files_under(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_own = |item: &walkdir::DirEntry| {
        item.depth() == 0 || !["node_modules", ".git"].iter().any(|name| item.file_name() == *name)
    };
    let walk = WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_own);
    walk.flatten().filter(|item| item.file_type().is_file()).map(walkdir::DirEntry::into_path)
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
