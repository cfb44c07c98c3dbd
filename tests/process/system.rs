//! System calls with which the tests put a process into odd states.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::mem::zeroed;
use std::sync::atomic::{AtomicU32, Ordering};

use procstate::Signal;

/// Turns a hang into a failure, with no thread and no signal that a test uses.
pub fn end_if_stuck() {
    // SAFETY: takes no pointers.
    unsafe { libc::alarm(120) };
}

pub fn handler_of(signal: Signal) -> usize {
    // SAFETY: zeroes are a valid sigaction, and this only reads.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        libc::sigaction(signal.number(), std::ptr::null(), &raw mut action);
        action.sa_sigaction
    }
}

fn set_handler(signal: Signal, handler: usize) {
    // SAFETY: the handlers used here only touch an atomic. Without SA_RESTART, calls get EINTR.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        action.sa_sigaction = handler;
        assert_eq!(libc::sigaction(signal.number(), &raw const action, std::ptr::null_mut()), 0);
    }
}

pub fn ignore(signal: Signal) {
    set_handler(signal, libc::SIG_IGN);
}

static FOREIGN_CALLS: AtomicU32 = AtomicU32::new(0);

/// Installs a handler that counts and chains to nothing, and returns its address.
pub fn install_foreign_handler(signal: Signal) -> usize {
    extern "C" fn count(_: c_int) {
        FOREIGN_CALLS.fetch_add(1, Ordering::SeqCst);
    }
    set_handler(signal, count as *const () as usize);
    handler_of(signal)
}

pub fn foreign_calls() -> u32 {
    FOREIGN_CALLS.load(Ordering::SeqCst)
}

/// Interrupts the process with SIGPROF every millisecond.
pub fn interrupt_constantly() {
    install_foreign_handler(Signal::PROF);
    let period = libc::timespec { tv_sec: 0, tv_nsec: 1_000_000 };
    // SAFETY: every pointer is to a live value of the right type.
    unsafe {
        let (mut event, mut timer): (libc::sigevent, libc::timer_t) = (zeroed(), zeroed());
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, libc::SIGPROF);
        assert_eq!(libc::timer_create(libc::CLOCK_MONOTONIC, &raw mut event, &raw mut timer), 0);
        let times = libc::itimerspec { it_interval: period, it_value: period };
        assert_eq!(libc::timer_settime(timer, 0, &raw const times, std::ptr::null_mut()), 0);
    }
}

/// Makes one system call of this process fail from now on.
pub fn refuse_system_call(number: libc::c_long, errno: c_int) {
    let step = |code: u32, jf, k| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut filter = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, 1, number as u32),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | errno as u32),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let program = libc::sock_fprog { len: 4, filter: filter.as_mut_ptr() };
    // SAFETY: the program outlives the call, which copies it.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
        assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const program), 0);
    }
}

/// Opens descriptors until there are none left.
pub fn use_up_descriptors() -> Vec<std::fs::File> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    setrlimit(Resource::Nofile, Rlimit { current: Some(64), ..getrlimit(Resource::Nofile) }).unwrap();
    std::iter::from_fn(|| std::fs::File::open("/dev/null").ok()).collect()
}

pub fn close(fd: c_int) {
    // SAFETY: used only on stdio, which nothing owns.
    unsafe { libc::close(fd) };
}

/// Runs `child` in a fork, and returns how that ended.
pub fn in_fork(child: impl FnOnce() -> i32) -> std::process::ExitStatus {
    let mut status = 0;
    // SAFETY: the tests that fork have one thread.
    unsafe {
        match libc::fork() {
            0 => libc::exit(child()),
            pid => assert_eq!(libc::waitpid(pid, &raw mut status, 0), pid),
        }
    }
    std::os::unix::process::ExitStatusExt::from_raw(status)
}

/// Blocks until a child of this process has changed state, and leaves it unreaped.
pub fn await_child(pid: u32, state: rustix::process::WaitIdOptions) {
    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
    let pid = Pid::from_raw(pid as i32).unwrap();
    rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), state | WaitIdOptions::NOWAIT)).unwrap();
}

pub fn segfault() {
    // SAFETY: it is not; the fault is what the test is about.
    unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(1) };
}

/// Runs `body` on a 256 KiB stack with a guard page under it.
pub fn on_fiber<T>(body: impl FnOnce() -> T) -> T {
    const SIZE: usize = 256 << 10;
    // SAFETY: the mapping is fresh and aligned, and no body that is passed here unwinds.
    unsafe {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let guard = libc::mmap(std::ptr::null_mut(), SIZE + 4096, libc::PROT_NONE, flags, -1, 0);
        let stack = guard.byte_add(4096);
        assert_eq!(libc::mprotect(stack, SIZE, libc::PROT_READ | libc::PROT_WRITE), 0);
        psm::on_stack(stack.cast(), SIZE, body)
    }
}

/// A line of `/proc/PID/status`, without its name.
pub fn status_field(path: &str, name: &str) -> String {
    let status = std::fs::read_to_string(path).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    line.unwrap().trim().to_owned()
}

pub fn libnode_is_mapped() -> bool {
    std::fs::read_to_string("/proc/self/maps").unwrap().contains("libnode")
}

/// Signals a new child as early as can be, and returns the signal that ended it, if one did.
pub fn signal_new_child(raw_clone: bool, signal: Signal) -> Option<c_int> {
    let (reader, writer) = std::io::pipe().unwrap();
    let mut status = 0;
    // SAFETY: the test has one thread, and the child only makes system calls.
    unsafe {
        let pid = if raw_clone {
            libc::syscall(libc::SYS_clone, libc::SIGCHLD, 0, 0, 0, 0) as c_int
        } else {
            libc::fork()
        };
        assert!(pid >= 0);
        if pid == 0 {
            drop(writer);
            _ = rustix::io::read(&reader, &mut [0]);
            libc::_exit(0);
        }
        libc::kill(pid, signal.number());
        drop(writer);
        assert_eq!(libc::waitpid(pid, &raw mut status, 0), pid);
    }
    libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status))
}

/// Loads the system's OpenSSL as a linked library is loaded, and asks it for its version.
pub fn openssl_version() -> u64 {
    // SAFETY: the library has no preconditions, and this is the function's type.
    unsafe {
        assert!(!libc::dlopen(c"libssl.so.3".as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL).is_null());
        let version = libc::dlsym(libc::RTLD_DEFAULT, c"OpenSSL_version_num".as_ptr());
        std::mem::transmute::<*mut libc::c_void, extern "C" fn() -> u64>(version)()
    }
}

/// Rust's own lets only one thread through.
pub fn c_exit(status: i32) -> ! {
    // SAFETY: it has no precondition.
    unsafe { libc::exit(status) }
}

pub fn print_through_c(text: &std::ffi::CStr) {
    // SAFETY: the format takes one C string.
    unsafe { libc::printf(c"%s".as_ptr(), text.as_ptr()) };
}

/// Holds the lock of C's stdin while it waits.
pub fn read_through_c() {
    // SAFETY: it has no precondition.
    unsafe { libc::getchar() };
}
