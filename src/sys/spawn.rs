//! Starting a child with `posix_spawn`, which neither copies the address space nor runs fork hooks.

use std::ffi::{CStr, CString, c_char, c_int};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};

use rustix::process::Pid;

pub(crate) struct Launch<'a> {
    /// Looked up in this process's PATH if it has no slash.
    pub program: &'a CStr,
    pub arguments: &'a [CString],
    /// `None` passes on this process's environment.
    pub environment: Option<&'a [CString]>,
    pub directory: Option<&'a CStr>,
    /// What becomes the child's 0, 1 and 2.
    pub stdio: [BorrowedFd<'a>; 3],
    pub new_session: bool,
}

unsafe extern "C" {
    static environ: *const *mut c_char;
}

fn check(code: c_int) -> io::Result<()> {
    match code {
        0 => Ok(()),
        _ => Err(io::Error::from_raw_os_error(code)),
    }
}

fn pointers(strings: &[CString]) -> Vec<*mut c_char> {
    let each = strings.iter().map(|string| string.as_ptr().cast_mut());
    each.chain([std::ptr::null_mut()]).collect()
}

/// The C library's own two signals, which its functions refuse.
const SIGCANCEL: c_int = 32;
const SIGSETXID: c_int = 33;

fn is_ignored(number: c_int) -> bool {
    // The kernel's sigaction: handler, flags, restorer and mask.
    let mut action = [0_usize; 4];
    // SAFETY: no action is set, and `action` has room for the one that is read.
    unsafe { libc::syscall(libc::SYS_rt_sigaction, number, 0_usize, action.as_mut_ptr(), size_of::<u64>()) };
    action[0] == libc::SIG_IGN
}

/// The signals that a child of Node starts with at their defaults, with signal n as bit n - 1.
///
/// `posix_spawn` ignores the C library's two unless they are named. Node's children inherit the
/// first, as they do real-time signals, and lose the handler that threads put on the second.
pub(crate) fn signals_to_reset() -> u64 {
    ((1 << SIGSETXID) - 1) & !(u64::from(is_ignored(SIGCANCEL)) << (SIGCANCEL - 1))
}

fn signal_set(bits: u64) -> libc::sigset_t {
    let mut words = [0_u64; size_of::<libc::sigset_t>() / 8];
    words[0] = bits;
    // SAFETY: a sigset_t is an array of bits, in which signal n is bit n - 1.
    unsafe { std::mem::transmute(words) }
}

/// The child starts with default dispositions and an empty mask.
pub(crate) fn spawn(launch: &Launch<'_>) -> io::Result<Pid> {
    let arguments = pointers(launch.arguments);
    let environment = launch.environment.map(pointers);
    let mut flags = libc::POSIX_SPAWN_SETSIGDEF | libc::POSIX_SPAWN_SETSIGMASK;
    if launch.new_session {
        flags |= c_int::from(libc::POSIX_SPAWN_SETSID);
    }
    let (reset, mask) = (signal_set(signals_to_reset()), nix::sys::signal::SigSet::empty());
    let mut attributes = MaybeUninit::<libc::posix_spawnattr_t>::uninit();
    let mut actions = MaybeUninit::<libc::posix_spawn_file_actions_t>::uninit();
    let (attributes, actions) = (attributes.as_mut_ptr(), actions.as_mut_ptr());
    let mut pid = 0;

    // SAFETY: both objects are initialised first, which cannot fail in glibc, and destroyed last.
    // Every string and array outlives the call, and the arrays end in a null pointer.
    unsafe {
        libc::posix_spawnattr_init(attributes);
        libc::posix_spawn_file_actions_init(actions);
        let started = (|| {
            check(libc::posix_spawnattr_setflags(attributes, flags as _))?;
            check(libc::posix_spawnattr_setsigdefault(attributes, &raw const reset))?;
            check(libc::posix_spawnattr_setsigmask(attributes, mask.as_ref()))?;
            for (target, source) in (0..).zip(launch.stdio) {
                // Onto itself, this clears the close-on-exec flag that Node sets on stdio.
                if rustix::io::fcntl_getfd(source).is_ok() {
                    let source = source.as_raw_fd();
                    check(libc::posix_spawn_file_actions_adddup2(actions, source, target))?;
                }
            }
            if let Some(directory) = launch.directory {
                check(libc::posix_spawn_file_actions_addchdir_np(actions, directory.as_ptr()))?;
            }
            check(libc::posix_spawnp(
                &raw mut pid,
                launch.program.as_ptr(),
                actions,
                attributes,
                arguments.as_ptr(),
                environment.as_ref().map_or(environ, Vec::as_ptr),
            ))
        })();
        libc::posix_spawn_file_actions_destroy(actions);
        libc::posix_spawnattr_destroy(attributes);
        started?;
    }
    Pid::from_raw(pid).ok_or_else(|| io::ErrorKind::InvalidData.into())
}
