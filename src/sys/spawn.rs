//! Starting a child as `posix_spawn` does, which neither copies the address space nor runs fork
//! hooks. `posix_spawn` itself cannot change the user or take the terminal.

use std::ffi::{CStr, CString, c_char, c_int, c_long, c_void};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};

use nix::errno::Errno;
use rustix::process::{Pid, WaitOptions, waitpid};

/// Where the child stands among processes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Group {
    #[default]
    Ours,
    /// 0 for a new one.
    Id(i32),
    /// A new one, which gets the terminal.
    Foreground,
    NewSession,
}

pub(crate) struct Launch<'a> {
    /// The places where the program may be, in order. Each has a slash, and starts at `directory`.
    pub places: &'a [CString],
    pub arguments: &'a [CString],
    /// `None` passes on this process's environment.
    pub environment: Option<&'a [CString]>,
    pub directory: Option<&'a CStr>,
    /// Each number that the child gets, and what it is. No source is the number of another.
    pub descriptors: &'a [(RawFd, BorrowedFd<'a>)],
    pub group: Group,
    pub uid: Option<u32>,
    pub gid: Option<u32>,
}

/// What the child reads and writes, in memory that it shares with its waiting parent.
struct Shared<'a> {
    launch: &'a Launch<'a>,
    arguments: *const *const c_char,
    environment: *const *const c_char,
    errno: c_int,
}

unsafe extern "C" {
    static environ: *const *const c_char;
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}

/// The C library's own two signals, which its functions refuse.
const SIGCANCEL: c_int = 32;
const SIGSETXID: c_int = 33;
/// The kernel's sigaction: handler, flags, restorer and mask.
type Action = [usize; 4];

fn is_ignored(number: c_int) -> bool {
    let mut action: Action = [0; 4];
    // SAFETY: no action is set, and `action` has room for the one that is read.
    unsafe { libc::syscall(libc::SYS_rt_sigaction, number, 0_usize, action.as_mut_ptr(), size_of::<u64>()) };
    action[0] == libc::SIG_IGN
}

/// The signals that a child of Node starts with at their defaults, with signal n as bit n - 1.
///
/// Of the C library's two, Node's children inherit the first, as they do real-time signals, and lose
/// the handler that threads put on the second.
pub(crate) fn signals_to_reset() -> u64 {
    ((1 << SIGSETXID) - 1) & !(u64::from(is_ignored(SIGCANCEL)) << (SIGCANCEL - 1))
}

fn swap_mask(mask: u64) -> u64 {
    let mut before = 0_u64;
    // SAFETY: the kernel's signal set is one word, and both are live.
    unsafe {
        libc::syscall(
            libc::SYS_rt_sigprocmask,
            libc::SIG_SETMASK,
            &raw const mask,
            &raw mut before,
            size_of::<u64>(),
        )
    };
    before
}

/// Returns only if a step fails.
///
/// # Safety
/// It must run in a new child with all signals blocked. That shares its parent's memory, so this
/// makes only system calls, and none through a wrapper that reaches other threads.
unsafe fn prepare_and_exec(Shared { launch, arguments, environment, .. }: &Shared<'_>) -> Option<()> {
    let check = |result: c_long| (result >= 0).then_some(());
    // SAFETY: as the caller promises. Each pointer outlives the child's time in this memory.
    unsafe {
        let reset = signals_to_reset();
        for number in (1..=64).filter(|&number| reset >> (number - 1) & 1 == 1 || !is_ignored(number)) {
            libc::syscall(
                libc::SYS_rt_sigaction,
                number,
                &[0_usize; 4] as &Action,
                0_usize,
                size_of::<u64>(),
            );
        }
        match launch.group {
            Group::Ours => {}
            Group::Id(id) => check(libc::setpgid(0, id).into())?,
            Group::NewSession => check(libc::setsid().into())?,
            Group::Foreground => {
                // A job in the background must not take the terminal from its shell.
                let had_terminal = libc::tcgetpgrp(0) == libc::getpgrp();
                check(libc::setpgid(0, 0).into())?;
                had_terminal.then(|| libc::tcsetpgrp(0, libc::getpgrp()));
            }
        }
        for &(target, source) in launch.descriptors {
            if source.as_raw_fd() == target {
                // Node sets close-on-exec on a terminal that it reopens. A closed one stays closed.
                libc::fcntl(target, libc::F_SETFD, 0);
            } else {
                check(libc::dup2(source.as_raw_fd(), target).into())?;
            }
            // Few programs expect EAGAIN from their stdio. As in Node, the flag goes for the parent too.
            (target <= 2).then(|| libc::ioctl(target, libc::FIONBIO, &0 as &c_int));
        }
        if launch.uid.or(launch.gid).is_some() {
            // Only root may do this, and only root has groups that it must not pass on.
            libc::syscall(libc::SYS_setgroups, 0, 0);
        }
        launch.gid.map_or(Some(()), |gid| check(libc::syscall(libc::SYS_setgid, gid)))?;
        launch.uid.map_or(Some(()), |uid| check(libc::syscall(libc::SYS_setuid, uid)))?;
        launch.directory.map_or(Some(()), |directory| check(libc::chdir(directory.as_ptr()).into()))?;
        swap_mask(0);
        let mut failure = Errno::ENOENT;
        for place in launch.places {
            // Unlike `execve`, this gives a script with no `#!` to the shell.
            libc::execvpe(place.as_ptr(), *arguments, *environment);
            match Errno::last() {
                Errno::EACCES => failure = Errno::EACCES,
                Errno::ENOENT | Errno::ENOTDIR | Errno::ESTALE | Errno::ENODEV | Errno::ETIMEDOUT
                    if launch.places.len() > 1 => {}
                _ => return None,
            }
        }
        failure.set();
        None
    }
}

extern "C" fn in_child(shared: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes its own `Shared`, has blocked all signals, and waits until this is over.
    unsafe {
        let shared = &mut *shared.cast::<Shared<'_>>();
        prepare_and_exec(shared);
        shared.errno = Errno::last_raw();
    }
    127
}

/// The child starts with default dispositions and an empty mask.
pub(crate) fn spawn(launch: &Launch<'_>) -> io::Result<Pid> {
    /// `execvpe` keeps a path there, and a copy of the arguments for a script.
    const STACK_WORDS: usize = 4096;
    let (arguments, environment) = (pointers(launch.arguments), launch.environment.map(pointers));
    let mut stack = Vec::<u128>::with_capacity(STACK_WORDS + arguments.len());
    let mask = swap_mask(!0);
    // SAFETY: the child runs on its own stack, and this thread waits until it has called exec or ended.
    let (pid, errno) = unsafe {
        let environment = environment.as_ref().map_or(environ, Vec::as_ptr);
        let mut shared = Shared { launch, arguments: arguments.as_ptr(), environment, errno: 0 };
        let (top, flags) =
            (stack.as_mut_ptr().add(stack.capacity()), libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD);
        // A change of user clears this flag for the memory that the two share.
        let dumpable = launch.uid.or(launch.gid).map(|_| libc::prctl(libc::PR_GET_DUMPABLE));
        let pid = libc::clone(in_child, top.cast(), flags, (&raw mut shared).cast());
        let errno = if pid < 0 { Errno::last_raw() } else { (&raw const shared.errno).read_volatile() };
        dumpable.map(|before| libc::prctl(libc::PR_SET_DUMPABLE, before));
        (Pid::from_raw(pid.max(0)), errno)
    };
    let failed = pid.filter(|_| errno != 0).map(|pid| waitpid(Some(pid), WaitOptions::empty()));
    swap_mask(mask);
    pid.filter(|_| failed.is_none()).ok_or_else(|| io::Error::from_raw_os_error(errno))
}
