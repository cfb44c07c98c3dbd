//! Loading Node into a process that has libraries of its own, so that each side uses its own.
//!
//! The loader keeps one library of each name, and binds a symbol to the first library that has it.
//! So Node's libraries have private names (`setup/private_copy.rs`), and are loaded through a
//! `stub` that puts them first for each other and for addons, and out of sight for all else.
//!
//! The stub lists the host's libraries next, ahead of the C library. So both sides still have one
//! `malloc` and one `environ`, even if the host has replaced the one or copied the other.
#![allow(unsafe_code)]

mod stub;
mod system;

use std::error::Error;
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock, PoisonError};

use libc::{RTLD_DEEPBIND, RTLD_GLOBAL, RTLD_LAZY, RTLD_NOLOAD, RTLD_NOW};

use self::stub::Stub;
use self::system::{Handle, Transient};
use super::setup::private_copy::{self, CXX_RUNTIME};
use super::setup::{Location, is_private, symbol_count};
use crate::sys::exit_handlers;

/// Addons that are not written in C look these up by name, among the process's global symbols.
const NODE_API: [&str; 2] = ["napi_", "node_api_"];

struct Scope {
    /// libnode and what it needs, each with the name that it has elsewhere.
    nodes: Vec<(String, PathBuf)>,
    /// The program, and the libraries that it has in front of the C library.
    hosts: Vec<PathBuf>,
    /// The files behind the paths in `nodes`, if those are copies in memory.
    _copies: Vec<Transient>,
}

static SCOPE: OnceLock<Scope> = OnceLock::new();
/// Each open addon, with the stub through which it was loaded.
static ADDONS: Mutex<Vec<(Handle, Handle)>> = Mutex::new(Vec::new());

/// The loaded Node and its bridge. They are never closed.
pub(super) struct Libraries(Handle);

impl Libraries {
    /// With `alone`, the process is Node's, and all its symbols are global as in the `node` command.
    pub fn open(location: &Location, alone: bool) -> Result<Self, Box<dyn Error>> {
        let (scope, bridge) = Scope::of(location)?;
        let replaced: [(&[u8], *const ()); 4] = [
            (b"dlopen", open_addon as _),
            (b"dlclose", close_addon as _),
            (b"exit", exit as _),
            (b"__cxa_atexit", exit_handlers::ignore as _),
        ];
        let nodes = scope.nodes.iter().map(|(_, path)| path);
        let stub = scope.stub(nodes.chain([&bridge]).map(PathBuf::as_path), &replaced);
        let failed = || system::take_error().unwrap_or_default();
        // SAFETY: these are Node's libraries and our own bridge, whose initialisers have no
        // preconditions, and each function has the signature of the one that it replaces.
        let libraries = unsafe {
            let libraries = Handle::open_stub(&stub, RTLD_LAZY | RTLD_DEEPBIND)?.ok_or_else(failed)?;
            let (path, visibility) = (&scope.nodes[0].1, if alone { RTLD_GLOBAL } else { 0 });
            let libnode = Handle::open(path, RTLD_LAZY | RTLD_NOLOAD | visibility).ok_or_else(failed)?;
            if !alone {
                let functions = libnode.functions(symbol_count(path)?, &NODE_API);
                let api = Stub { functions, ..Stub::default() };
                Handle::open_stub(&api, RTLD_LAZY | RTLD_GLOBAL)?.ok_or_else(failed)?;
            }
            libraries
        };
        SCOPE.get_or_init(|| scope);
        Ok(Self(libraries))
    }

    pub fn symbol(&self, name: &CStr) -> Option<*mut c_void> {
        self.0.symbol(name)
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Scope {
    /// Also gives the file to load as the bridge.
    fn of(location: &Location) -> Result<(Self, PathBuf), Box<dyn Error>> {
        let (folder, libnode) = (location.bridge.with_file_name("lib"), name_of(&location.libnode));
        let files = fs::read_dir(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        let files = files.flatten().filter(|file| file.file_type().is_ok_and(|kind| !kind.is_dir()));
        let mut names: Vec<_> =
            files.map(|file| name_of(&file.path())).filter(|name| *name != libnode).collect();
        let are_private = names.iter().any(|name| is_private(name));
        names.retain(|name| if are_private { is_private(name) } else { name.contains(".so") });
        names.sort();
        names.insert(0, libnode);
        let mut nodes: Vec<_> =
            names.iter().map(|name| (private_copy::public_name(name), folder.join(name))).collect();

        // Runtime folders that an earlier release wrote have the public names.
        let (loaded, mut bridge, mut copies) = (system::loaded(), location.bridge.clone(), Vec::new());
        if !are_private && loaded.iter().any(|path| names.contains(&name_of(path))) {
            for path in nodes.iter_mut().map(|(_, path)| path).chain([&mut bridge]) {
                let copy = Transient::new(path.file_name().unwrap_or_default())?;
                private_copy::write(path, copy.file(), &names)
                    .map_err(|error| format!("cannot make a private copy of {}: {error}", path.display()))?;
                *path = copy.path().to_owned();
                copies.push(copy);
            }
        }

        let hosts = loaded.into_iter().take_while(|path| !name_of(path).starts_with("libc.so"));
        // The kernel's own library has a name that is no path.
        let hosts =
            hosts.filter(|path| path.as_os_str().is_empty() || path.as_os_str().as_bytes().contains(&b'/'));
        Ok((Self { nodes, hosts: hosts.collect(), _copies: copies }, bridge))
    }

    fn stub<'a>(
        &'a self,
        first: impl Iterator<Item = &'a Path>,
        functions: &[(&'a [u8], *const ())],
    ) -> Stub<'a> {
        let needed = first.chain(self.hosts.iter().map(PathBuf::as_path)).map(Path::as_os_str).collect();
        let functions = functions.iter().map(|&(name, function)| (name, function as usize)).collect();
        Stub { name: None, needed, functions }
    }

    /// # Safety
    /// As for `dlopen`.
    unsafe fn open_addon(&self, addon: &Path, flags: c_int) -> Option<Handle> {
        let replaced: [(&[u8], *const ()); 2] =
            [(b"__cxa_atexit", exit_handlers::guard as _), (b"__cxa_finalize", exit_handlers::finalize as _)];
        // As in the official Node, an addon gets the C++ runtime that it asks the system for.
        let is_shared = |name: &str| !CXX_RUNTIME.iter().any(|runtime| name.starts_with(runtime));
        let nodes = self.nodes.iter().filter(|(name, _)| is_shared(name)).map(|(_, path)| path.as_path());
        let stub = self.stub(std::iter::once(addon).chain(nodes), &replaced);
        // SAFETY: as the caller promises, and each function has the signature of the one that it replaces.
        unsafe {
            let open =
                || Handle::open_stub(&stub, flags & (RTLD_LAZY | RTLD_NOW) | RTLD_DEEPBIND).ok().flatten();
            let mut lent = Vec::new();
            let stub = loop {
                if let Some(stub) = open() {
                    break stub;
                }
                let error = system::take_error().unwrap_or_default();
                let mut unlent = self.nodes.iter().filter(|library| !lent.contains(library));
                match unlent.find(|(name, _)| error.contains(&format!("{name}: "))) {
                    Some(library) => lent.push(lend(library)),
                    // Once more, as Node is about to ask for the error.
                    None => break open()?,
                }
            };
            let opened = Handle::open(addon, flags)?;
            ADDONS.lock().unwrap_or_else(PoisonError::into_inner).push((opened, stub));
            Some(opened)
        }
    }
}

/// Lets a library of Node's answer to its public name, where the system has none that will do.
fn lend(library: &(String, PathBuf)) -> &(String, PathBuf) {
    let alias =
        Stub { name: Some(library.0.as_ref()), needed: vec![library.1.as_ref()], functions: Vec::new() };
    // SAFETY: the library is loaded already.
    _ = unsafe { Handle::open_stub(&alias, RTLD_LAZY) };
    library
}

/// `dlopen`, for Node's libraries.
unsafe extern "C" fn open_addon(path: *const c_char, flags: c_int) -> *mut c_void {
    // SAFETY: the caller keeps to `dlopen`'s rules.
    unsafe {
        match SCOPE.get().filter(|_| !path.is_null() && flags & RTLD_NOLOAD == 0) {
            Some(scope) => scope
                .open_addon(OsStr::from_bytes(CStr::from_ptr(path).to_bytes()).as_ref(), flags)
                .map_or(null_mut(), |addon| addon.0),
            None => libc::dlopen(path, flags),
        }
    }
}

/// `dlclose`, for Node's libraries. Node counts on an addon being unloaded with its last user.
unsafe extern "C" fn close_addon(addon: *mut c_void) -> c_int {
    let mut addons = ADDONS.lock().unwrap_or_else(PoisonError::into_inner);
    let opened = addons.iter().rposition(|(each, _)| each.0 == addon).map(|index| addons.remove(index));
    drop(addons);
    // SAFETY: the caller keeps to `dlclose`'s rules, and the stub was opened along with this handle.
    unsafe { libc::dlclose(addon) | opened.map_or(0, |(_, stub)| libc::dlclose(stub.0)) }
}

/// `exit`, for Node's libraries.
extern "C" fn exit(status: c_int) -> ! {
    crate::process::exit::leave(status)
}
