//! Copies all that a binary's island needs into one folder beside it.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use procstate::internal::Installation;
use walkdir::WalkDir;

use super::adapter::Locations;
use super::sources::{Reach, normalized};

/// Fills `BINARY.island`, and returns its locations as the binary sees them.
pub fn write(binary: &Path, entry: &Path, extra: &[PathBuf]) -> Result<Locations> {
    let node = Installation::find()?;
    let bridge = node.bridge()?;
    let bundle = binary.with_file_name("");
    let mut reach = Reach::for_bundling(entry, &bundle);
    for path in extra {
        reach.include(&path.canonicalize().with_context(|| format!("cannot include {}", path.display()))?);
    }
    reach.files.remove(entry);

    let staging = tempfile::tempdir_in(&bundle)?;
    let new = staging.path().join("new");
    let name = |path: &Path| PathBuf::from(path.file_name().unwrap_or_default());
    copy(&bridge, &new.join(name(&bridge)))?;
    copy(&node.node, &new.join("bin/node"))?;
    copy_libraries(&[&bridge, &node.node], &node.prefix.join("lib"), &new.join("lib"))?;
    let base = copy_modules(&reach, entry, &new.join("modules"))?;

    let folder = binary.with_added_extension("island");
    if folder.exists() {
        fs::rename(&folder, staging.path().join("old"))?;
    }
    fs::rename(&new, &folder)?;
    let folder = name(&folder);
    Ok(Locations {
        base: folder.join("modules").join(base),
        bridge: folder.join(name(&bridge)),
        libnode: folder.join("lib").join(name(&node.libnode)),
        node: folder.join("bin/node"),
    })
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.with_file_name(""))?;
    fs::copy(from, to).with_context(|| format!("cannot copy {} into the bundle", from.display()))?;
    Ok(())
}

/// Copies the libraries in `from` that `users` need, directly or not. The rest are the system's.
fn copy_libraries(users: &[&Path], from: &Path, to: &Path) -> Result<()> {
    let mut waiting: Vec<_> = users.iter().map(|user| user.to_path_buf()).collect();
    while let Some(user) = waiting.pop() {
        for name in needed(&user).with_context(|| format!("cannot read {}", user.display()))? {
            let (library, target) = (from.join(&name), to.join(&name));
            if library.exists() && !target.exists() {
                copy(&library, &target)?;
                waiting.push(library);
            }
        }
    }
    Ok(())
}

fn needed(path: &Path) -> Result<Vec<String>> {
    let bytes = fs::read(path)?;
    let file = elf::ElfBytes::<elf::endian::AnyEndian>::minimal_parse(&bytes)?;
    let (Some(dynamic), Some((_, names))) = (file.dynamic()?, file.dynamic_symbol_table()?) else {
        return Ok(Vec::new());
    };
    let entries = dynamic.iter().filter(|entry| entry.d_tag == elf::abi::DT_NEEDED);
    entries.map(|entry| Ok(names.get(entry.d_val() as usize)?.to_owned())).collect()
}

/// Copies the modules so that they keep their places among each other, and returns the place of
/// the program's folder.
fn copy_modules(reach: &Reach, entry: &Path, to: &Path) -> Result<PathBuf> {
    // A package that is a link, as pnpm and workspaces make them, finds its own packages from where
    // it really is. So it is copied there and linked again.
    let packages = reach.packages.iter().map(|package| Ok((package, package.canonicalize()?)));
    let packages: Vec<_> = packages.collect::<Result<_>>()?;
    let real_packages: BTreeSet<_> = packages.iter().map(|(_, real)| real).collect();

    let all = || reach.files.iter().chain(&reach.packages).chain(real_packages.iter().copied());
    let mut folders = entry.ancestors().skip(1);
    let root = folders.find(|folder| all().all(|path| path.starts_with(folder))).unwrap_or(Path::new("/"));
    let placed = |path: &Path| to.join(path.strip_prefix(root).unwrap_or(path));

    for file in &reach.files {
        copy(file, &placed(file))?;
    }
    for package in real_packages.iter() {
        let walk = WalkDir::new(package).follow_links(true).into_iter();
        let own = |item: &walkdir::DirEntry| {
            item.depth() != 1 || !["node_modules", ".git"].iter().any(|name| item.file_name() == *name)
        };
        for item in walk.filter_entry(own).flatten().filter(|item| item.file_type().is_file()) {
            if !placed(item.path()).exists() {
                copy(item.path(), &placed(item.path()))?;
            }
        }
    }
    for (link, real) in packages.iter().filter(|(link, _)| !placed(link).exists()) {
        let folder = normalized(&link.join(".."));
        let up: PathBuf = folder.strip_prefix(root)?.iter().map(|_| "..").collect();
        fs::create_dir_all(placed(&folder))?;
        symlink(up.join(real.strip_prefix(root)?), placed(link))?;
    }
    let base = entry.with_file_name("");
    fs::create_dir_all(placed(&base))?;
    Ok(base.strip_prefix(root)?.to_owned())
}
