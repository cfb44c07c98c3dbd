//! A Rust program that replaces `malloc`, and links libraries that Node has too.

#![cfg(feature = "node")]
#![allow(unsafe_code)]

#[path = "support/addon.rs"]
mod addon;
mod support;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::process::Command;
use std::ptr::null_mut;

use procstate::Remote;
use support::{Run, Scratch, installation, repo};

#[link(name = "jemalloc_pic", kind = "static", modifiers = "-bundle")]
#[link(name = "curl")]
#[link(name = "sqlite3")]
#[link(name = "crypto")]
#[link(name = "z")]
#[link(name = "stdc++")]
unsafe extern "C" {
    fn mallctl(
        name: *const c_char,
        old: *mut u64,
        size: &mut usize,
        new: *mut c_void,
        length: usize,
    ) -> c_int;
    safe fn curl_version() -> *const c_char;
    safe fn sqlite3_libversion() -> *const c_char;
    safe fn OpenSSL_version(kind: c_int) -> *const c_char;
    safe fn zlibVersion() -> *const c_char;
    static environ: *const *const c_char;
}

fn text(string: *const c_char) -> String {
    // SAFETY: each caller has a C string that lasts.
    unsafe { CStr::from_ptr(string) }.to_str().unwrap().to_owned()
}

fn own_versions() -> [String; 4] {
    [curl_version(), sqlite3_libversion(), OpenSSL_version(0), zlibVersion()].map(text)
}

/// How many bytes jemalloc has given this thread.
fn allocated() -> u64 {
    let mut bytes = 0;
    // SAFETY: this statistic is one `u64`.
    assert_eq!(unsafe { mallctl(c"thread.allocated".as_ptr(), &raw mut bytes, &mut 8, null_mut(), 0) }, 0);
    bytes
}

#[test]
fn node_keeps_its_libraries_and_shares_the_allocator_and_the_environment() -> procstate::Result<()> {
    let (scratch, before, node) = (Scratch::new(), own_versions(), Remote::start()?);
    let (module, addon) = (repo("tests/fixtures/island/libraries.cjs"), addon::build(&scratch));
    let module = module.to_str().unwrap();
    let mut stock = Command::new(installation().node);
    stock.args(["-p", "require(process.argv[1]).versions(process.argv[2])", module]).arg(&addon);
    assert_eq!(node.call::<String>(module, "versions", (addon,)).wait()?, stock.run().exits(0).stdout.trim());
    assert_eq!(own_versions(), before);

    let grown = node.run(|process| {
        let (buffer, before) = (process.island().global()?.get("Buffer")?, allocated());
        buffer.call_method("alloc", &[50_000_000.into()])?;
        Ok(allocated() - before)
    });
    assert!(grown.wait()? >= 50_000_000);

    node.call::<Option<String>>(module, "setVariable", ("FROM_NODE", "too")).wait()?;
    // SAFETY: the list ends with a null, and no thread is changing it.
    let variables = (0..).map(|index| unsafe { *environ.add(index) }).take_while(|entry| !entry.is_null());
    assert!(variables.map(text).any(|entry| entry == "FROM_NODE=too"));
    Ok(())
}
