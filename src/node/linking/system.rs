//! The calls into the dynamic loader.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use elf::abi;
use rustix::fs::{MemfdFlags, memfd_create};

use super::stub::Stub;

/// What `dlopen` returns, which in glibc is the library's `link_map`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Handle(pub *mut c_void);

// SAFETY: the loader's functions take a handle on any thread.
unsafe impl Send for Handle {}

/// The part of `link_map` that `<link.h>` makes public.
#[repr(C)]
struct LinkMap {
    base: usize,
    name: *mut c_char,
    dynamic: *const (i64, usize),
}

type Open = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;

/// The C library's own. A sanitizer's refuses `RTLD_DEEPBIND`, for fear of being passed over, and our
/// stubs keep it in front of the C library.
static DLOPEN: LazyLock<Open> = LazyLock::new(|| {
    // SAFETY: libdl has no initialiser, and its `dlopen` has this signature.
    unsafe {
        let libdl = libc::dlopen(c"libdl.so.2".as_ptr(), libc::RTLD_LAZY);
        std::mem::transmute::<*mut c_void, Option<Open>>(libc::dlsym(libdl, c"dlopen".as_ptr()))
            .unwrap_or(libc::dlopen)
    }
});

/// The loader's last failure on this thread, which it then forgets.
pub(super) fn take_error() -> Option<String> {
    // SAFETY: the text lasts until this thread's next call, and is copied before that.
    unsafe { libc::dlerror().as_ref().map(|text| CStr::from_ptr(text).to_string_lossy().into_owned()) }
}

/// A file that the loader can read by its path.
pub(super) enum Transient {
    InMemory(File, PathBuf),
    OnDisk(tempfile::NamedTempFile),
}

impl Transient {
    pub fn new(name: &OsStr) -> io::Result<Self> {
        // Not `self`, which a debugger would take for itself.
        let Ok(pid) = fs::read_link("/proc/self") else {
            return tempfile::NamedTempFile::new().map(Self::OnDisk);
        };
        let file = File::from(memfd_create(name, MemfdFlags::CLOEXEC)?);
        // The loader takes a path that it has seen for the same library, so each is spelled differently.
        static COUNT: AtomicU64 = AtomicU64::new(1);
        let spelling =
            format!("{:b}", COUNT.fetch_add(1, Ordering::Relaxed)).replace('0', "/").replace('1', "/.");
        let path = format!("/proc/{}/fd{spelling}/{}", pid.display(), file.as_raw_fd());
        Ok(Self::InMemory(file, path.into()))
    }

    pub fn file(&self) -> &File {
        match self {
            Self::InMemory(file, _) => file,
            Self::OnDisk(named) => named.as_file(),
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::InMemory(_, path) => path,
            Self::OnDisk(named) => named.path(),
        }
    }
}

impl Handle {
    /// `None` leaves the reason for `take_error`.
    ///
    /// # Safety
    /// It runs the initialisers of what it loads.
    pub unsafe fn open(path: &Path, flags: c_int) -> Option<Self> {
        let path = CString::new(path.as_os_str().as_bytes()).ok()?;
        // SAFETY: as the caller promises.
        Some(Self(unsafe { DLOPEN(path.as_ptr(), flags) })).filter(|handle| !handle.0.is_null())
    }

    /// As `open`. The error is a failure to write the stub.
    ///
    /// # Safety
    /// As for `open`, and the stub's functions must be what their names say.
    pub unsafe fn open_stub(stub: &Stub<'_>, flags: c_int) -> io::Result<Option<Self>> {
        let written = Transient::new("procstate".as_ref())?;
        written.file().write_all(&stub.to_elf())?;
        // SAFETY: as the caller promises. The name is the loader's own copy. Its path is about to mean
        // something else, and tools that list libraries pass over an empty one.
        Ok(unsafe {
            Self::open(written.path(), flags).inspect(|stub| (*stub.0.cast::<LinkMap>()).name.write(0))
        })
    }

    /// Looks in the library and in all that it needs.
    pub fn symbol(self, name: &CStr) -> Option<*mut c_void> {
        // SAFETY: the handle is open.
        Some(unsafe { libc::dlsym(self.0, name.as_ptr()) }).filter(|address| !address.is_null())
    }

    /// The names and addresses of the library's own functions that start with one of `prefixes`.
    ///
    /// # Safety
    /// It has `count` dynamic symbols, and is never closed.
    pub unsafe fn functions(self, count: usize, prefixes: &[&str]) -> Vec<(&'static [u8], usize)> {
        // SAFETY: the loader has mapped the dynamic section, which ends with DT_NULL, and has made its
        // addresses absolute. Each name lies in the table of strings.
        unsafe {
            let LinkMap { base, dynamic, .. } = *self.0.cast::<LinkMap>();
            let entries = (0..).map(|index| *dynamic.add(index)).take_while(|(tag, _)| *tag != abi::DT_NULL);
            let table = |wanted| entries.clone().find(|(tag, _)| *tag == wanted).map(|(_, address)| address);
            let (Some(symbols), Some(strings)) = (table(abi::DT_SYMTAB), table(abi::DT_STRTAB)) else {
                return Vec::new();
            };
            let name = |symbol: &libc::Elf64_Sym| (strings + symbol.st_name as usize) as *const c_char;
            std::slice::from_raw_parts(symbols as *const libc::Elf64_Sym, count)
                .iter()
                .filter(|symbol| symbol.st_shndx != abi::SHN_UNDEF && *name(symbol) != b'_' as c_char)
                .map(|symbol| (CStr::from_ptr(name(symbol)).to_bytes(), base + symbol.st_value as usize))
                .filter(|(name, _)| prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes())))
                .collect()
        }
    }
}

/// The paths of all that is loaded, in order. The first, the program's own, is empty.
pub(super) fn loaded() -> Vec<PathBuf> {
    unsafe extern "C" fn note(object: *mut libc::dl_phdr_info, _: usize, paths: *mut c_void) -> c_int {
        // SAFETY: the loader passes a whole record, and the vector below.
        unsafe {
            let path = CStr::from_ptr((*object).dlpi_name).to_bytes().to_vec();
            (*paths.cast::<Vec<PathBuf>>()).push(std::ffi::OsString::from_vec(path).into());
        }
        0
    }
    let mut paths = Vec::<PathBuf>::new();
    // SAFETY: the function goes with the data.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut paths).cast()) };
    paths
}
