//! Builds the bridge library for one Node, and beside it the start-up snapshot and the libraries to load.

use std::fs;
use std::path::{Path, PathBuf};

use super::library::BRIDGE as FILE_NAME;
use super::{CacheEntry, Installation, SetupError, Tool, announce, cache_key, check_library, snapshot};
use crate::node::bridge_sources::BRIDGE_SOURCES;

/// Rises when the copies in `lib` are made in another way.
const LAYOUT: u32 = 2;

/// Includes every source file. Parsing Node's headers is most of the build, and this does it once.
const UNIT: &str = "whole_bridge.cc";

/// The bridge holds no path, and works in any folder that has Node's libraries in `lib`.
const FLAGS: &[&str] = &[
    "-std=c++20",
    "-O2",
    "-shared",
    "-fPIC",
    "-fvisibility=hidden",
    "-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib",
];

const CURE: &str = "Install a C++20 compiler (g++ on Debian, gcc-c++ on Fedora), or name one in CXX.";

/// The compiler that builds the bridge.
pub fn cxx_compiler() -> Tool {
    Tool::new("a C++ compiler to build its bridge to Node", "c++", CURE).or_from_env("CXX")
}

impl Installation {
    /// The bridge library for this Node, built if it is missing or damaged.
    pub fn bridge(&self) -> Result<PathBuf, SetupError> {
        let doing = format!("building the bridge for Node {}", self.version);
        self.bridge_entry()?.open_or_build(&doing, open, |staging| {
            self.compile_bridge(staging)?;
            let bridge = staging.join(FILE_NAME);
            self.copy_libraries(&bridge).map_err(|error| {
                SetupError::in_cache("copy Node's libraries to", staging)(std::io::Error::other(
                    error.to_string(),
                ))
            })?;
            if let Err(error) = snapshot::write(self, staging) {
                announce(format_args!("Node will start without a snapshot, which is slower: {error}"));
            }
            Ok(())
        })
    }

    /// As [`Self::bridge`], but `None` where that would build.
    pub fn built_bridge(&self) -> Result<Option<PathBuf>, SetupError> {
        let entry = self.bridge_entry()?;
        Ok(entry.exists()?.then(|| open(&entry.path()).ok()).flatten())
    }

    fn bridge_entry(&self) -> Result<CacheEntry, SetupError> {
        // The sizes tell apart two builds that took turns in the same prefix, of Node or of a library beside it.
        let key = cache_key((BRIDGE_SOURCES, FLAGS, LAYOUT, &self.prefix, &self.libraries));
        CacheEntry::new(format!("bridge-{}-{key}", self.version))
    }

    fn compile_bridge(&self, folder: &Path) -> Result<(), SetupError> {
        let parts = BRIDGE_SOURCES.iter().filter(|(name, _)| name.ends_with(".cc"));
        let unit: String = parts.map(|(name, _)| format!("#include \"{name}\"\n")).collect();
        for (name, text) in BRIDGE_SOURCES.iter().chain([&(UNIT, unit.as_str())]) {
            let path = folder.join(name);
            fs::write(&path, text).map_err(SetupError::in_cache("write", &path))?;
        }
        // A libnode that is built with its own copy of libuv has none beside it.
        let libuv = Some(self.prefix.join("lib/libuv.so.1")).filter(|path| path.exists());
        cxx_compiler().run("building the bridge", CURE, |compiler| {
            for include in ["include/node", "include"] {
                compiler.arg("-isystem").arg(self.prefix.join(include));
            }
            compiler
                .args(FLAGS)
                .arg(format!("-Wl,-soname,{FILE_NAME}"))
                .arg("-o")
                .arg(folder.join(FILE_NAME));
            compiler.arg(folder.join(UNIT)).arg(&self.libnode).args(libuv)
        })?;
        Ok(())
    }
}

fn open(folder: &Path) -> Result<PathBuf, SetupError> {
    let path = folder.join(FILE_NAME);
    check_library(&path).map_err(|cause| SetupError::new(cause, CURE))?;
    Ok(path)
}
