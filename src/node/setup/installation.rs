//! A Node prefix that procstate can load.

use std::fs;
use std::path::{Path, PathBuf};

use super::{PINNED_NODE, SetupError, conda, library};

/// Each line, and the oldest of its releases that CI runs the corpus on.
const OLDEST_RELEASES: [(u32, u32); 3] = [(22, 13), (24, 3), (26, 1)];

const CURE: &str = "Set PROCSTATE_NODE to a whole Node 22, 24 or 26 prefix with bin/node, lib/libnode.so.N and \
                    include/node, such as conda-forge's nodejs. Or unset it, and procstate installs its own.";

/// A checked Node prefix. Its library and its program come from one build.
#[derive(Clone, Debug)]
pub struct Installation {
    /// The folder that holds `bin`, `lib` and `include`.
    pub prefix: PathBuf,
    /// Stock Node.
    pub node: PathBuf,
    /// The library to embed.
    pub libnode: PathBuf,
    /// Such as "24.16.0".
    pub version: String,
    /// `NODE_MODULE_VERSION`, the number of the embedder ABI.
    pub module_version: u32,
    /// The names and sizes of libnode and of what it needs from the prefix.
    pub(super) libraries: Vec<(String, u64)>,
}

impl Installation {
    /// The Node that `PROCSTATE_NODE` names, or else the pinned one, installed if need be.
    pub fn find() -> Result<Self, SetupError> {
        Self::chosen_prefix().map_or_else(|| Self::from_conda(PINNED_NODE), |prefix| Self::at(&prefix))
    }

    /// As [`Self::find`], but `None` where that would install or repair the pinned Node.
    pub fn find_installed() -> Result<Option<Self>, SetupError> {
        if let Some(prefix) = Self::chosen_prefix() {
            return Self::at(&prefix).map(Some);
        }
        let entry = conda::entry(PINNED_NODE)?;
        Ok(entry.exists()?.then(|| Self::at(&entry.path()).ok()).flatten())
    }

    /// The prefix that `PROCSTATE_NODE` names.
    pub fn chosen_prefix() -> Option<PathBuf> {
        std::env::var_os("PROCSTATE_NODE").filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    /// conda-forge's build of this exact version, from the cache, installed if need be.
    pub fn from_conda(version: &str) -> Result<Self, SetupError> {
        let entry = conda::entry(version)?;
        entry.open_or_build(&format!("installing Node {version} from conda-forge"), Self::at, |staging| {
            conda::install(version, staging, &entry.path())
        })
    }

    /// Checks the Node in `prefix`.
    pub fn at(prefix: &Path) -> Result<Self, SetupError> {
        let refuse =
            |problem: &str| SetupError::new(format!("the Node prefix {} {problem}", prefix.display()), CURE);
        let prefix = prefix.canonicalize().map_err(|error| refuse(&format!("cannot be read: {error}")))?;
        if !prefix.is_dir() {
            return Err(refuse("is not a folder"));
        }
        let no_libnode = || refuse("has no lib/libnode.so.N (the official Node binaries come without one)");
        let Some([major, minor, patch, module_version]) = header_versions(&prefix) else {
            let no_header = || refuse("has no usable include/node/node_version.h");
            return Err(any_libnode(&prefix).map_or_else(no_libnode, |_| no_header()));
        };
        let version = format!("{major}.{minor}.{patch}");
        let Some((_, oldest)) = OLDEST_RELEASES.into_iter().find(|&(line, _)| line == major) else {
            return Err(refuse(&format!(
                "holds Node {version}, but procstate supports only Node 22, 24 and 26"
            )));
        };
        if minor < oldest {
            return Err(refuse(&format!(
                "holds Node {version}, but Node {major} must be {major}.{oldest} or later"
            )));
        }
        let libnode = prefix.join(format!("lib/libnode.so.{module_version}"));
        if !libnode.exists() {
            return Err(any_libnode(&prefix).map_or_else(no_libnode, |other| {
                refuse(&format!("has {other}, but its headers are for libnode.so.{module_version}"))
            }));
        }
        let libraries = library::with_all_it_needs(&libnode).map_err(|cause| SetupError::new(cause, CURE))?;
        let node = prefix.join("bin/node");
        if !node.is_file() {
            return Err(refuse("has no bin/node"));
        }
        Ok(Self { prefix, node, libnode, version, module_version, libraries })
    }
}

fn header_versions(prefix: &Path) -> Option<[u32; 4]> {
    let header = fs::read_to_string(prefix.join("include/node/node_version.h")).ok()?;
    let number = |part: &str| {
        let definition = format!("#define NODE_{part}_VERSION ");
        header.lines().find_map(|line| line.strip_prefix(&definition)?.trim().parse().ok())
    };
    Some([number("MAJOR")?, number("MINOR")?, number("PATCH")?, number("MODULE")?])
}

fn any_libnode(prefix: &Path) -> Option<String> {
    fs::read_dir(prefix.join("lib"))
        .ok()?
        .filter_map(|item| item.ok()?.file_name().into_string().ok())
        .find(|name| name.starts_with("libnode.so."))
}

/// The files of one Node, ready to load.
pub(crate) struct Location {
    /// Becomes `process.execPath`.
    pub node: PathBuf,
    pub libnode: PathBuf,
    pub module_version: u32,
    pub bridge: PathBuf,
    /// What to do if they turn out to be wrong.
    pub cure: String,
}
