//! Stands in front of a command until the tracer has taken hold, and then becomes that command.
//!
//! So whoever starts a command can have it watched, on any streams and in any namespace.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::observer::{self, Observer};

/// The hidden flag of `why` that leads to [`pass`].
pub const FLAG: &str = "internal-gate";
/// Tells the core where to write its trace.
pub(super) const FOLDER_VARIABLE: &str = "PROCSTATE_WHY";

/// It is abstract, as a path may be too long for a socket.
pub(super) fn address(folder: &Path) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(folder.file_name().unwrap_or_default().as_encoded_bytes())
}

/// Returns only on an error. If the command cannot start, the watch is told why.
pub fn pass(folder: &Path, words: &[OsString]) -> Result<std::convert::Infallible> {
    let (program, args) = words.split_first().context("no command was named")?;
    let mut watch = UnixStream::connect_addr(&address(folder)?).context("cannot reach the watch")?;
    let mut is_traced = [0];
    watch.read_exact(&mut is_traced).context("the watch has ended")?;

    let mut command = Command::new(program);
    command.args(args).env(FOLDER_VARIABLE, folder).env_remove("PROCSTATE_TRACE");
    // A tracer gives the observer to each Node as it starts.
    let own = std::env::var_os(observer::VARIABLE);
    let options = args.iter().chain(&own).filter_map(|words| words.to_str()).flat_map(str::split_whitespace);
    if is_traced == [0] && !observer::is_refused_by(options) {
        command.env(observer::VARIABLE, Observer::at(folder).options(own.as_deref()));
    }
    let error = command.exec();
    let is_script = error.kind() == io::ErrorKind::NotFound && Path::new(program).is_file();
    let reason =
        if is_script { "the interpreter in its #! line is not found".to_owned() } else { error.to_string() };
    _ = write!(watch, "cannot start {}: {reason}", program.display());
    std::process::exit(127)
}
