//! Taking ownership of the process's state.

use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use super::owner::{self, Process};
use super::{descriptors, exit, mailbox, question, signals, trace};
use crate::sys::{lifetime, startup};
use crate::{Error, Result};

static IS_CLAIMED: Mutex<bool> = Mutex::new(false);

impl Process {
    /// The process's state. The first call makes this thread its owner. If that thread ends, the
    /// signals that it listened to get their earlier actions back.
    ///
    /// # Errors
    /// [`Error::WrongThread`] on any other thread, [`Error::Forked`] in a fork of the owner, and
    /// [`Error::Os`] if the loop's two descriptors or the trace file cannot be opened.
    #[inline]
    pub fn current() -> Result<Self> {
        owner::owned().map_or_else(claim, Ok)
    }

    /// Puts the process into the state in which Node starts.
    ///
    /// SIGPIPE and SIGXFSZ are ignored, other inherited ignores and the mask are cleared, SIGUSR1
    /// is kept for the inspector, the descriptor limit is raised, and low descriptors other than
    /// stdio become close-on-exec. Stdio's terminal mode and blocking flag are restored at exit and
    /// at a SIGINT, SIGTERM or SIGSEGV that has no listener.
    ///
    /// # Errors
    /// [`Error::Os`] if a closed stdio descriptor cannot be replaced by `/dev/null`.
    pub fn adopt_node_startup(self) -> Result<()> {
        startup::adopt().map_err(|error| Error::os("adopt Node's start-up state", error))
    }
}

#[cold]
fn claim() -> Result<Process> {
    extern "C" fn on_thread_end(_: *mut c_void) {
        signals::give_all_back();
        mailbox::close();
    }
    if lifetime::is_forked() {
        return Err(Error::Forked);
    }
    // Held to the end, so that a thread that is refused can reach the owner at once.
    let mut is_claimed = IS_CLAIMED.lock().unwrap_or_else(PoisonError::into_inner);
    if *is_claimed {
        return Err(Error::WrongThread);
    }
    let opened = descriptors::open().and_then(|()| lifetime::watch_for_forks());
    let opened = opened.map_err(|error| Error::os("open the event loop's descriptors", error));
    opened.and_then(|()| trace::open())?;
    *is_claimed = true;
    exit::hook_c_exit();
    lifetime::call_at_thread_end(on_thread_end);
    let process = owner::become_owner();
    question::listen(process).map(|()| process)
}
