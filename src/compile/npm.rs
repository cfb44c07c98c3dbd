//! Finds npm packages, and installs the build's own tools into the cache.

use std::path::{Path, PathBuf};

use anyhow::Result;
use procstate::internal::{CacheEntry, Installation, SetupError, Tool, cache_key};

const CURE: &str = "Check that `npm install` works on this machine, then try again.";

/// An npm that started us passes its flags on, and `.npmrc` may have the same. None of these may count here.
const OVERRULED: [&str; 8] = [
    "--dry-run=false",
    "--global=false",
    "--location=project",
    "--package-lock-only=false",
    "--workspaces=false",
    "--include=optional",
    "--install-strategy=hoisted",
    "--ignore-scripts",
];

/// The folder, perhaps a link, in which Node finds the package `name` from `folder`.
pub fn find_package(folder: &Path, name: &str) -> Option<PathBuf> {
    folder.ancestors().map(|above| above.join("node_modules").join(name)).find(|path| path.exists())
}

/// Whether `path` is in a package that a package manager has put there.
pub fn is_installed(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules")
}

/// The folder of an npm package in the cache.
pub fn install(name: &str, version: &str) -> Result<PathBuf> {
    Ok(install_together(&format!("{}-{version}", name.replace('/', "-")), &[(name, version)])?
        .join("node_modules")
        .join(name))
}

/// The folder in the cache whose `node_modules` has these packages. `label` starts its name.
pub fn install_all(label: &str, packages: &[(&str, &str)]) -> Result<PathBuf> {
    install_together(&format!("{label}-{}", cache_key(packages)), packages)
}

fn install_together(entry: &str, packages: &[(&str, &str)]) -> Result<PathBuf> {
    let wanted: Vec<_> = packages.iter().map(|(name, version)| format!("{name}@{version}")).collect();
    let doing = format!("installing {} from npm", wanted.join(", "));
    let open = |folder: &Path| {
        packages.iter().try_for_each(|(name, _)| check(&folder.join("node_modules"), name))?;
        Ok(folder.to_owned())
    };
    CacheEntry::new(entry)?.open_or_build(&doing, open, |staging| {
        let node = Installation::find()?;
        Tool::new("npm to install its tools", &node.node, CURE).run(&doing, CURE, |npm| {
            npm.arg(node.prefix.join("bin/npm")).args(["install", "--no-audit", "--no-fund", "--prefix=."]);
            for (name, _) in
                std::env::vars_os().filter(|(name, _)| is_about_the_caller(&name.to_string_lossy()))
            {
                npm.env_remove(name);
            }
            npm.args(OVERRULED).args(&wanted).current_dir(staging)
        })?;
        open(staging).map(drop).map_err(anyhow::Error::from)
    })
}

/// Whether a variable is about the caller's project or its target platform, and not about reaching the registry.
fn is_about_the_caller(variable: &str) -> bool {
    let name = variable.to_lowercase();
    let setting = name.strip_prefix("npm_config_").unwrap_or_default();
    name == "node_options" || ["workspace", "include_workspace_root", "os", "cpu", "libc"].contains(&setting)
}

/// Checks that a package is there, with those that it depends on.
fn check(packages: &Path, name: &str) -> Result<(), SetupError> {
    let folder = packages.join(name);
    let missing = |name: &str| SetupError::new(format!("{} lacks {name}", packages.display()), CURE);
    let package = crate::support::package_json::Package::read(&folder).map_err(|_| missing(name))?;
    if package.fields.is_empty() {
        return Err(missing(name));
    }
    let is_for_here =
        |name: &&String| name.contains("linux-x64") && !name.contains("musl") && cfg!(target_arch = "x86_64");
    let needed =
        package.names_in("dependencies").chain(package.names_in("optionalDependencies").filter(is_for_here));
    let has = |name: &&String| {
        [&folder.join("node_modules"), packages]
            .iter()
            .any(|place| place.join(name).join("package.json").is_file())
    };
    needed.into_iter().find(|name| !has(name)).map_or(Ok(()), |name| Err(missing(name)))
}
