//! Work that other threads leave for the owner, which runs it in its next poll phase.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::sys::handler::Inbox;

pub(crate) type Message = Box<dyn FnOnce() + Send>;

/// `None` once no loop will run again.
static MESSAGES: Mutex<Option<Vec<Message>>> = Mutex::new(Some(Vec::new()));
static HAS_MESSAGES: AtomicBool = AtomicBool::new(false);
/// Fails whatever still waits for the owner.
pub(crate) static WHEN_CLOSED: OnceLock<fn()> = OnceLock::new();

fn messages() -> MutexGuard<'static, Option<Vec<Message>>> {
    MESSAGES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Drops the message if the mailbox is closed.
pub(crate) fn post(message: impl FnOnce() + Send + 'static) {
    let message: Message = Box::new(message);
    let mut open = messages();
    let Some(messages) = open.as_mut() else { return drop(open) };
    messages.push(message);
    HAS_MESSAGES.store(true, Ordering::Release);
    drop(open);
    Inbox::get().wake();
}

#[inline]
pub(super) fn any() -> bool {
    HAS_MESSAGES.load(Ordering::Acquire)
}

#[inline]
pub(super) fn read(run: impl Fn(Message)) {
    if any() {
        HAS_MESSAGES.store(false, Ordering::SeqCst);
        let batch = messages().as_mut().map(std::mem::take);
        batch.into_iter().flatten().for_each(run);
    }
}

pub(crate) fn is_closed() -> bool {
    messages().is_none()
}

pub(super) fn close() {
    let _dropped_last = messages().take();
    WHEN_CLOSED.get().inspect(|fail_all| fail_all());
}
