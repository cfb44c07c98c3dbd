//! Sending signals, to other processes and to this one.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::Ordering::Acquire;
use std::time::{Duration, Instant};

use nix::sys::signal::SigSet;

use super::dispositions::{self, Disposition};
use super::handler::ROUTES;
use super::lifetime;

/// Only a thread that takes the signal with `sigwait` or `signalfd` makes the wait last this long.
const PATIENCE: Duration = Duration::from_millis(100);

/// `kill(2)`, as `rustix` and `nix` cannot name real-time signals.
///
/// Signals that this process sends to itself are queued in the order in which it sent them.
pub(crate) fn kill(pid: i32, number: c_int) -> io::Result<()> {
    let route = &ROUTES[number as usize];
    let arrivals = route.arrivals.load(Acquire);
    // SAFETY: kill takes no pointers.
    if unsafe { libc::kill(pid, number) } != 0 {
        return Err(io::Error::last_os_error());
    }
    let has_arrived = || route.arrivals.load(Acquire) != arrivals;
    if !has_arrived() && route.queued.load(Acquire) && pid.cast_unsigned() == lifetime::own_pid() {
        wait_for_other_thread(number, has_arrived);
    }
    Ok(())
}

/// The handler runs before `kill` returns, unless a thread that was woken for some other signal takes
/// this one too. Our next signal could then overtake it.
#[cold]
fn wait_for_other_thread(number: c_int, has_arrived: impl Fn() -> bool) {
    // SAFETY: the set is initialised.
    let blocks = |mask: SigSet| unsafe { libc::sigismember(mask.as_ref(), number) } == 1;
    if dispositions::current(number) != Disposition::Caught || SigSet::thread_get_mask().is_ok_and(blocks) {
        return;
    }
    let began = Instant::now();
    while !has_arrived() && began.elapsed() < PATIENCE {
        std::thread::yield_now();
    }
}
