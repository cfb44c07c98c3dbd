//! The user's cache: private, with entries that appear whole or not at all.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::Mode;

use super::{SetupError, announce};

const PRIVATE: u32 = 0o700;

fn named_cache() -> Option<PathBuf> {
    let base = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|base| base.is_absolute());
    Some(base.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("procstate"))
}

/// `$XDG_CACHE_HOME/procstate` or `~/.cache/procstate`, created if need be.
///
/// It holds code that we load, so one that another user could change is refused.
pub fn cache_dir() -> Result<PathBuf, SetupError> {
    let named = named_cache()
        .ok_or_else(|| SetupError::new("there is no home folder for the cache", "Set XDG_CACHE_HOME."))?;
    let dir = named
        .canonicalize()
        .or_else(|_| {
            DirBuilder::new().recursive(true).mode(PRIVATE).create(&named)?;
            named.canonicalize()
        })
        .map_err(SetupError::in_cache("create", &named))?;
    refuse_shared(&dir)?;
    // Whoever can rename a folder above the cache can swap it after these checks.
    for above in dir.ancestors().skip(1) {
        let mode = Mode::from(fs::metadata(above).map_err(SetupError::in_cache("read", above))?.mode());
        if mode.contains(Mode::WOTH) && !mode.contains(Mode::SVTX) {
            return Err(SetupError::new(
                format!("other users can write to {}, which holds procstate's cache", above.display()),
                "Run `chmod o-w` on it, or set XDG_CACHE_HOME to a private folder.",
            ));
        }
    }
    Ok(dir)
}

/// Where Node may keep the compiled code of modules. A shipped program starts no cache for that.
pub(crate) fn compile_cache() -> Option<PathBuf> {
    named_cache().filter(|cache| cache.exists())?;
    let entry = CacheEntry::new("compiled-modules").ok()?;
    if !entry.exists().ok()? {
        DirBuilder::new().mode(PRIVATE).create(entry.path()).ok()?;
    }
    Some(entry.path())
}

fn refuse_shared(dir: &Path) -> Result<(), SetupError> {
    let metadata = fs::metadata(dir).map_err(SetupError::in_cache("read", dir))?;
    let problem = if metadata.uid() != rustix::process::geteuid().as_raw() {
        "another user owns"
    } else if Mode::from(metadata.mode()).intersects(Mode::WGRP | Mode::WOTH) {
        "other users can write to"
    } else {
        return Ok(());
    };
    Err(SetupError::new(
        format!("{problem} {}, and procstate loads code from its cache", dir.display()),
        "Delete that folder so that it is made again, or set XDG_CACHE_HOME to a private folder.",
    ))
}

/// A short digest of all that an entry is made from, for its name.
pub fn cache_key(inputs: impl Hash) -> String {
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(inputs))
}

/// One folder in the cache.
#[derive(Clone, Debug)]
pub struct CacheEntry {
    cache: PathBuf,
    name: String,
}

impl CacheEntry {
    /// Names an entry. The name must change whenever the contents would: see [`cache_key`].
    pub fn new(name: impl Into<String>) -> Result<Self, SetupError> {
        Ok(Self { cache: cache_dir()?, name: name.into() })
    }

    /// Where the entry is, or will be.
    pub fn path(&self) -> PathBuf {
        self.cache.join(&self.name)
    }

    /// Returns the entry's path, having built it if it is not there.
    ///
    /// `build` fills an empty folder that is then renamed into place, and runs under a lock that
    /// other threads and processes wait for. `doing` is progress text, such as "building the bridge".
    pub fn get_or_build<E: From<SetupError>>(
        &self,
        doing: &str,
        build: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<PathBuf, E> {
        self.open_or_build(doing, |path| Ok(path.to_owned()), build)
    }

    /// As [`Self::get_or_build`], but returns what `open` makes of the entry, and builds it again
    /// if `open` finds it damaged.
    pub fn open_or_build<T, E: From<SetupError>>(
        &self,
        doing: &str,
        open: impl Fn(&Path) -> Result<T, SetupError>,
        build: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<T, E> {
        let path = self.path();
        if self.exists()?
            && let Ok(opened) = open(&path)
        {
            return Ok(opened);
        }
        let _lock = self.lock(doing)?;
        if self.exists()? {
            match open(&path) {
                Ok(opened) => return Ok(opened),
                Err(damage) => announce(format_args!("{}", damage.cause())),
            }
        }
        announce(format_args!("{doing} (once, into {})", path.display()));
        self.sweep();
        let mut staging = self.staging()?;
        build(staging.path())?;
        // A damaged entry stays until its replacement is whole, and then leaves in one step.
        let discarded = self.staging()?;
        if path.exists() {
            fs::rename(&path, discarded.path().join("old"))
                .map_err(SetupError::in_cache("replace", &path))?;
        }
        fs::rename(staging.path(), &path).map_err(SetupError::in_cache("create", &path))?;
        staging.disable_cleanup(true);
        Ok(open(&path)?)
    }

    /// Whether the entry has been built. One that another user could change is an error.
    pub fn exists(&self) -> Result<bool, SetupError> {
        let path = self.path();
        if !path.exists() {
            return Ok(false);
        }
        refuse_shared(&path).map(|()| true)
    }

    /// The kernel drops the lock when its holder dies, so a killed install blocks nobody.
    fn lock(&self, doing: &str) -> Result<Lock, SetupError> {
        let path = self.cache.join(format!(".{}.lock", self.name));
        let file = File::create(&path).map_err(SetupError::in_cache("create", &path))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            announce(format_args!("waiting for another process that is {doing}"));
        }
        loop {
            match file.lock() {
                Ok(()) => return Ok(Lock(file)),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(SetupError::in_cache("lock", &path)(error)),
            }
        }
    }

    fn staging_prefix(&self) -> String {
        format!(".{}.partial-", self.name)
    }

    /// Each attempt gets a new folder, as the tools of a killed one may still be writing to theirs.
    fn staging(&self) -> Result<tempfile::TempDir, SetupError> {
        tempfile::Builder::new()
            .prefix(&self.staging_prefix())
            .permissions(Permissions::from_mode(PRIVATE))
            .tempdir_in(&self.cache)
            .map_err(SetupError::in_cache("write to", &self.cache))
    }

    /// Removes what killed attempts left. A leftover only costs space, so failure is not an error.
    fn sweep(&self) {
        let prefix = self.staging_prefix();
        for item in fs::read_dir(&self.cache).into_iter().flatten().flatten() {
            if item.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
                let _ = fs::remove_dir_all(item.path());
            }
        }
    }
}

struct Lock(File);

impl Drop for Lock {
    // Closing is not enough if the embedder has forked meanwhile: the child shares the lock.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
