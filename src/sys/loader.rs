//! Which loaded file an address lies in.

use std::ffi::{CStr, c_void};

fn look_up(address: usize) -> Option<libc::Dl_info> {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: dladdr does not read the address, and fills `info` when it returns non-zero.
    unsafe { (libc::dladdr(address as *const c_void, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
}

/// Where that file is loaded.
pub(super) fn base_of(address: usize) -> Option<usize> {
    look_up(address).map(|info| info.dli_fbase as usize)
}

/// `FILE+0xOFFSET`, as `addr2line` takes them.
pub(crate) fn describe(address: usize) -> String {
    let Some(info) = look_up(address) else { return format!("{address:#x}") };
    // SAFETY: the loader keeps the name for as long as the file is loaded.
    let file = unsafe { CStr::from_ptr(info.dli_fname) }.to_string_lossy();
    format!("{file}+{:#x}", address - info.dli_fbase as usize)
}
