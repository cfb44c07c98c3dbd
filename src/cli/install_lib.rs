//! `procstate install-lib`: writes the C library, its header and its pkg-config file.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::compile::{C_CURE, c_compiler, embedded, library};
use crate::support::files::replace;
use crate::support::status::Status;
use crate::support::terminal;

/// The number is `PROCSTATE_ABI_VERSION`.
const SONAME: &str = "libprocstate.so.1";

/// The archive also holds the scriptc adapter's private entries, which stay hidden.
const EXPORTS: &str = "{ global: procstate_*; local: *; };\n";

/// Write the static and shared C library, the header and the pkg-config file under a prefix
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  procstate install-lib ~/.local
  cc app.c $(PKG_CONFIG_PATH=~/.local/lib/pkgconfig pkg-config --cflags --libs procstate)")]
pub struct Args {
    /// The folder that gets include/ and lib/
    prefix: PathBuf,
}

pub fn main(args: Args) -> Result<Status> {
    let archive = library::static_library()?;
    replace(&args.prefix.join("include/procstate.h"), embedded::file(embedded::C_HEADER))?;
    let prefix = args.prefix.canonicalize()?;
    let lib = prefix.join("lib");
    replace(&lib.join(library::FILE_NAME), &fs::read(&archive)?)?;
    replace(&lib.join("pkgconfig/procstate.pc"), package_config().as_bytes())?;
    link_shared(&archive, &lib).with_context(|| format!("cannot write {}", lib.join(SONAME).display()))?;
    anstream::println!("the C library is in {}", terminal::safe_path(&prefix));
    Ok(Status::Success)
}

fn link_shared(archive: &Path, lib: &Path) -> Result<()> {
    let staging = tempfile::tempdir_in(lib)?;
    fs::write(staging.path().join("exports"), EXPORTS)?;
    c_compiler().run("linking the shared library", C_CURE, |cc| {
        // Signal handlers and exit hooks point into the library, so it must never be unloaded.
        cc.args(["-shared", "-Wl,--gc-sections,--version-script=exports,-z,nodelete,--strip-debug"])
            .arg(format!("-Wl,-soname,{SONAME}"))
            .arg("-Wl,--whole-archive")
            .arg(archive)
            .arg("-Wl,--no-whole-archive")
            .args(library::SYSTEM_LIBRARIES)
            .args(["-o", SONAME])
            .current_dir(staging.path())
    })?;
    symlink(SONAME, staging.path().join("libprocstate.so"))?;
    for name in [SONAME, "libprocstate.so"] {
        fs::rename(staging.path().join(name), lib.join(name))?;
    }
    Ok(())
}

/// Its paths start at the file's own folder, so the prefix can be moved.
fn package_config() -> String {
    format!(
        "prefix=${{pcfiledir}}/../..\n\n\
         Name: procstate\n\
         Description: {}\n\
         Version: {}\n\
         Cflags: -I${{prefix}}/include\n\
         Libs: -L${{prefix}}/lib -lprocstate\n\
         Libs.private: {}\n",
        env!("CARGO_PKG_DESCRIPTION"),
        env!("CARGO_PKG_VERSION"),
        library::SYSTEM_LIBRARIES.join(" "),
    )
}
