//! Writes each signal's sender to the trace from the handler itself, as the process may die by the
//! signal or never get back to its loop. All of it is async-signal-safe.

use std::ffi::{CStr, c_int};
use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;
use std::time::Instant;

use rustix::fs::{Mode, OFlags};

use super::lifetime;

static TRACE: OnceLock<(File, Instant)> = OnceLock::new();

/// `trace` must be open for appending.
pub(crate) fn start(trace: File, began: Instant) {
    _ = TRACE.set((trace, began));
}

#[inline]
pub(super) fn note(number: c_int, info: *mut libc::siginfo_t) {
    // SAFETY: the kernel passes a valid siginfo; a handler that chains to ours may pass null.
    if let (Some((trace, began)), Some(info)) = (TRACE.get(), unsafe { info.as_ref() })
        && std::process::id() == lifetime::own_pid()
        && !lifetime::is_forked()
    {
        _ = write_record(trace, *began, number, info);
    }
}

#[cold]
fn write_record(
    mut trace: &File,
    began: Instant,
    number: c_int,
    info: &libc::siginfo_t,
) -> std::io::Result<()> {
    let mut line = std::io::Cursor::new([0; 160]);
    write!(line, r#"{{"t":{},"type":"arrival","number":{number}"#, began.elapsed().as_micros())?;
    if matches!(info.si_code, libc::SI_USER | libc::SI_QUEUE | libc::SI_TKILL) {
        // SAFETY: with these codes the kernel has filled in the sender.
        let pid = unsafe { info.si_pid() };
        write!(line, r#","pid":{pid},"program":""#)?;
        let name = name_of(pid).unwrap_or_default();
        let is_plain = |byte: &&u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        name.iter().filter(is_plain).try_for_each(|&byte| line.write_all(&[byte]))?;
        line.write_all(b"\"")?;
    }
    line.write_all(b"}\n")?;
    trace.write_all(&line.get_ref()[..line.position() as usize])
}

/// It is read at once, as a sender such as `kill` is soon gone.
fn name_of(pid: i32) -> Option<[u8; 16]> {
    let (mut path, mut name) = ([0; 32], [0; 16]);
    write!(&mut path[..], "/proc/{pid}/comm").ok()?;
    let path = CStr::from_bytes_until_nul(&path).ok()?;
    let file = rustix::fs::open(path, OFlags::CLOEXEC, Mode::empty()).ok()?;
    rustix::io::read(file, &mut name).ok().map(|_| name)
}
