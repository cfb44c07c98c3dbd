//! Copies a program's files and packages so that they keep their places among each other.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use procstate::internal::Installation;
use walkdir::WalkDir;

use crate::compile::graph::{Bundled, Graph};
use crate::compile::npm::is_installed;
use crate::support::files::normalized;
use crate::support::package_json::Package;

/// How the names of addons' builds start, in the folder `prebuilds`, when they are not for this machine.
const OTHER_PLATFORMS: [&str; 7] =
    ["android-", "darwin-", "freebsd-", "win32-", "linuxmusl-", "linux-arm", "linux-ia32"];

/// How the names of type declarations and source maps end.
const FOR_EDITORS: [&str; 9] =
    [".d.ts", ".d.mts", ".d.cts", ".js.map", ".mjs.map", ".cjs.map", ".ts.map", ".mts.map", ".cts.map"];

/// What was copied.
pub struct Modules {
    /// The place of the main module's folder.
    pub base: PathBuf,
    pub own_bytes: u64,
    /// With each package's name, the largest first.
    pub package_bytes: Vec<(u64, PathBuf)>,
}

impl Modules {
    /// Nothing is taken from the folder `bundle`.
    pub fn copy(graph: &Graph, reach: &Bundled, bundle: &Path, to: &Path) -> Result<Self> {
        let entry = &graph.entry;
        // A package that is a link, as pnpm and workspaces make them, finds its own packages from where
        // it really is. So it is copied there and linked again.
        let packages = reach.packages.iter().map(|package| Ok((package, package.canonicalize()?)));
        let packages: Vec<_> = packages.collect::<Result<_>>()?;
        let real_packages: BTreeSet<_> = packages.iter().map(|(_, real)| real).collect();

        let all = || {
            graph.own.iter().chain(&reach.files).chain(&reach.packages).chain(real_packages.iter().copied())
        };
        let mut folders = entry.ancestors().skip(1);
        let root =
            folders.find(|folder| all().all(|path| path.starts_with(folder))).unwrap_or(Path::new("/"));
        let placed = |path: &Path| to.join(path.strip_prefix(root).unwrap_or(path));

        let mut package_bytes = Vec::new();
        for package in real_packages {
            let mut files =
                if is_installed(package) { needed_files(package) } else { published_files(package)? };
            files.retain(|file| {
                !is_hidden(file, entry) && (entry.starts_with(bundle) || !file.starts_with(bundle))
            });
            let bytes = files.iter().map(|file| copy(file, &placed(file))).sum::<Result<u64>>()?;
            let name =
                Package::read(package).ok().and_then(|read| Some(read.fields.get("name")?.as_str()?.into()));
            package_bytes.push((bytes, name.unwrap_or_else(|| package.clone())));
        }
        package_bytes.sort_by(|one, other| other.cmp(one));
        for (link, real) in packages.iter().filter(|(link, _)| !placed(link).exists()) {
            let folder = normalized(&link.join(".."));
            let up: PathBuf = folder.strip_prefix(root)?.iter().map(|_| "..").collect();
            fs::create_dir_all(placed(&folder))?;
            symlink(up.join(real.strip_prefix(root)?), placed(link))?;
        }
        let own_bytes = reach.files.iter().map(|file| copy(file, &placed(file))).sum::<Result<u64>>()?;
        // The binary has these. An empty file keeps each one's place, for `realpath` and `readdir`.
        for place in graph.own.iter().map(|file| placed(file)).filter(|place| !place.exists()) {
            fs::create_dir_all(place.with_file_name(""))?;
            fs::write(place, "")?;
        }
        let base = entry.with_file_name("");
        Ok(Self { base: base.strip_prefix(root)?.to_owned(), own_bytes, package_bytes })
    }
}

/// Whether `file` or a folder above it is hidden, other than those that hold the program too.
fn is_hidden(file: &Path, entry: &Path) -> bool {
    let mut own = file.ancestors().take_while(|above| !entry.starts_with(above));
    !is_installed(file)
        && own.any(|path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")))
}

/// Makes a copy that any user can read, unless it is there. Returns the bytes that this adds.
fn copy(from: &Path, to: &Path) -> Result<u64> {
    if to.exists() {
        return Ok(0);
    }
    fs::create_dir_all(to.with_file_name(""))?;
    let bytes =
        fs::copy(from, to).with_context(|| format!("cannot copy {} into the bundle", from.display()))?;
    let is_program = to.metadata()?.permissions().mode() & 0o111 != 0;
    fs::set_permissions(to, Permissions::from_mode(if is_program { 0o755 } else { 0o644 }))?;
    Ok(bytes)
}

/// The files of an installed package that can matter when it runs here.
fn needed_files(package: &Path) -> Vec<PathBuf> {
    let is_needed = |item: &walkdir::DirEntry| {
        let (name, folder) = (item.file_name().to_string_lossy(), item.path().with_file_name(""));
        // A `lib.*.d.ts` is data to the compiler that carries it.
        let is_for_editors = FOR_EDITORS.iter().any(|end| name.ends_with(end)) && !name.starts_with("lib.");
        let is_foreign =
            folder.ends_with("prebuilds") && OTHER_PLATFORMS.iter().any(|start| name.starts_with(start));
        let is_intermediate =
            folder.ends_with("build/Release") && ["obj", "obj.target", ".deps"].contains(&&*name);
        let is_other_package = item.depth() == 1 && ["node_modules", ".git"].contains(&&*name);
        item.depth() == 0 || !(is_for_editors || is_foreign || is_intermediate || is_other_package)
    };
    let walk = WalkDir::new(package).follow_links(true).into_iter().filter_entry(is_needed);
    walk.flatten().filter(|item| item.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

/// The files that `npm publish` would take from a workspace's package.
fn published_files(package: &Path) -> Result<Vec<PathBuf>> {
    let node = Installation::find()?;
    let mut command = Command::new(&node.node);
    command.arg("--eval").arg(include_str!("published.cjs")).arg(node.prefix.join("bin/npm")).arg(package);
    let output = command.env_remove("NODE_OPTIONS").output().context("cannot start Node")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "cannot list what {} publishes:\n{}",
        package.display(),
        complaint.trim_end()
    );
    let names: Vec<PathBuf> = serde_json::from_slice(&output.stdout)?;
    Ok(names.iter().map(|name| package.join(name)).collect())
}
