//! A runtime folder: Node and the bridge, ready to load on a machine with no cache and no tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::{SetupError, check_library};

const FORMAT_VERSION: u32 = 1;

static NAMED_BY_HOST: Mutex<Option<RuntimeFolder>> = Mutex::new(None);

/// A folder that `procstate runtime` writes. A bundle holds one too.
#[derive(Clone, Serialize, Deserialize)]
pub struct RuntimeFolder {
    #[serde(skip)]
    path: PathBuf,
    version: u32,
    /// `NODE_MODULE_VERSION`, which is in libnode's name.
    pub module_version: u32,
}

impl RuntimeFolder {
    /// What to do about a folder that is not whole.
    pub const CURE: &str = "Copy the whole folder, or write it again with `procstate runtime`.";

    /// The places in a folder that is yet to be filled.
    pub fn new(path: &Path, module_version: u32) -> Self {
        Self { path: path.to_owned(), version: FORMAT_VERSION, module_version }
    }

    /// The file that holds this as JSON, and marks `folder` as one.
    pub fn manifest(folder: &Path) -> PathBuf {
        folder.join("procstate-runtime.json")
    }

    /// What `process.execPath` names.
    pub fn node(&self) -> PathBuf {
        self.path.join("bin/node")
    }

    /// The libraries that it needs lie beside it.
    pub fn libnode(&self) -> PathBuf {
        self.path.join(format!("lib/libnode.so.{}", self.module_version))
    }

    /// It finds its libraries in `lib` beside itself.
    pub fn bridge(&self) -> PathBuf {
        self.path.join(super::library::BRIDGE)
    }

    /// The folder that the host has named, or else `PROCSTATE_RUNTIME`.
    pub fn chosen() -> Result<Option<Self>, SetupError> {
        if let Some(named) = NAMED_BY_HOST.lock().unwrap_or_else(PoisonError::into_inner).clone() {
            return Ok(Some(named));
        }
        let variable = std::env::var_os("PROCSTATE_RUNTIME").filter(|value| !value.is_empty());
        variable.map(|path| Self::open(Path::new(&path))).transpose()
    }

    fn open(path: &Path) -> Result<Self, SetupError> {
        let read = || -> Result<Self, Box<dyn std::error::Error>> {
            let path = path.canonicalize()?;
            let manifest = Self::manifest(&path);
            let text = fs::read(&manifest).map_err(|error| format!("{}: {error}", manifest.display()))?;
            let folder = Self { path, ..serde_json::from_slice(&text)? };
            if folder.version != FORMAT_VERSION {
                return Err(format!("it has version {}, and not {FORMAT_VERSION}", folder.version).into());
            }
            check_library(&folder.bridge())?;
            Ok(folder)
        };
        read().map_err(|cause| {
            SetupError::new(format!("cannot use the runtime folder {}: {cause}", path.display()), Self::CURE)
        })
    }
}

/// Has Node loaded from a folder that `procstate runtime` wrote, so that nothing is installed or compiled.
///
/// A relative path starts at the folder of this program's executable. Any thread may call this, and it
/// counts until Node has loaded.
///
/// # Errors
/// [`Error::Node`](crate::Error::Node) if the folder is missing or damaged. Nothing changes then.
pub fn use_runtime(folder: impl AsRef<Path>) -> crate::Result<()> {
    let executable = std::env::current_exe().unwrap_or_default();
    let opened = RuntimeFolder::open(&executable.with_file_name("").join(folder))?;
    *NAMED_BY_HOST.lock().unwrap_or_else(PoisonError::into_inner) = Some(opened);
    Ok(())
}
