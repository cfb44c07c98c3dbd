//! A built binary's calls. It loads a Node that is already there, and never installs one.

mod carried;

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::path::PathBuf;

use crate::capi::island::{Call, procstate_settled};
use crate::capi::status::{entry, procstate_status};
use crate::capi::text::bytes;
use crate::node::setup::{Installation, check_library};
use crate::node::start::Location;
use crate::{Error, Island, Process, Result};

/// Where the build put things. In a bundle, the paths start at the binary's folder.
#[repr(C)]
struct Places {
    base: *const c_char,
    bridge: *const c_char,
    libnode: *const c_char,
    node: *const c_char,
}

thread_local! {
    static BUILT: Cell<Option<&'static Places>> = const { Cell::new(None) };
}

fn built() -> Result<&'static Places> {
    BUILT.get().ok_or_else(|| Error::Node("the program was built with no island".to_owned()))
}

/// A path that the build wrote, as it is.
fn written(path: *const c_char) -> PathBuf {
    // SAFETY: the build writes only C strings.
    PathBuf::from(unsafe { bytes(path, "") }.unwrap_or_default())
}

/// Where a path that the build wrote leads now.
fn placed(path: *const c_char) -> PathBuf {
    std::env::current_exe().unwrap_or_default().with_file_name("").join(written(path))
}

fn locate() -> Result<Location> {
    island(Process::current()?).set_base(placed(built()?.base))?;
    locate_node()
}

fn locate_node() -> Result<Location> {
    let built = built()?;
    let is_bundled = written(built.base).is_relative();
    let [bridge, libnode, node] = [built.bridge, built.libnode, built.node].map(placed);
    if let Some(prefix) = Installation::chosen_prefix().filter(|_| !is_bundled) {
        let chosen = Installation::at(&prefix)?;
        if chosen.libnode != libnode {
            return chosen_location(chosen);
        }
    }
    let cure = if is_bundled {
        "Copy the whole bundle, or make it again with `procstate build --bundle`."
    } else {
        "Run `procstate build` again on this machine, or use its --bundle for a binary that carries Node."
    };
    check_library(&bridge)
        .map_err(|cause| Error::Node(format!("this program needs Node, but {cause}\n{cure}")))?;
    let module_version = libnode.extension().and_then(|number| number.to_str()?.parse().ok()).unwrap_or(0);
    Ok(Location { node, libnode, module_version, bridge, cure: cure.to_owned() })
}

fn chosen_location(chosen: Installation) -> Result<Location> {
    let cure = "Run `procstate run -e 0` with the same PROCSTATE_NODE, or unset that variable.".to_owned();
    let Some(bridge) = chosen.built_bridge()? else {
        let prefix = chosen.prefix.display();
        return Err(Error::Node(format!("the cache has no bridge for the Node in {prefix}\n{cure}")));
    };
    let Installation { node, libnode, module_version, .. } = chosen;
    Ok(Location { node, libnode, module_version, bridge, cure })
}

pub(super) fn island(process: Process) -> Island {
    Island::with_locator(process, locate)
}

/// As `procstate_call_sync`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_call_sync(
    specifier: *const c_char,
    name: *const c_char,
    arguments: *const c_char,
    result: Option<&mut MaybeUninit<*mut c_char>>,
) -> procstate_status {
    // SAFETY: the strings are C strings.
    entry(|process| unsafe { Call([specifier, name, arguments]).now(island(process), result) })
}

/// As `procstate_call`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_call(
    specifier: *const c_char,
    name: *const c_char,
    arguments: *const c_char,
    settled: procstate_settled,
    data: *mut c_void,
) -> procstate_status {
    // SAFETY: the strings are C strings, and the function goes with the data.
    entry(|process| unsafe {
        Call([specifier, name, arguments]).then((process, island(process)), settled, data)
    })
}
