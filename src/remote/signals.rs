//! Hearing signals on another thread.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::handle::{Remote, post};
use super::reply::{self, Channel, Reply};
use crate::{Listener, Signal};

/// A listener for one signal, in the one list with all others. Dropping this removes it.
pub struct Signals {
    id: u64,
    signal: Signal,
    channel: Arc<Channel<()>>,
}

thread_local! {
    static LISTENERS: ManuallyDrop<RefCell<BTreeMap<u64, Listener>>> = const { ManuallyDrop::new(RefCell::new(BTreeMap::new())) };
}

impl Remote {
    /// Adds a listener. The signal is caught from when the reply is ready.
    #[track_caller]
    pub fn listen(&self, signal: Signal) -> Reply<Signals> {
        let site = std::panic::Location::caller();
        self.run(move |process| {
            let (sender, channel) = reply::channel();
            let id = sender.id;
            let listener = Listener::new(move |_| sender.send(Ok(()))).located(site.to_string());
            process.add_listener(signal, &listener, Default::default())?;
            LISTENERS.with(|listeners| listeners.borrow_mut().insert(id, listener));
            Ok(Signals { id, signal, channel })
        })
    }
}

impl Signals {
    /// The next delivery. Each is counted, and none is lost if the reply is dropped, as in a `select!`.
    pub fn recv(&mut self) -> Reply<()> {
        self.channel.next()
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        let (id, signal) = (self.id, self.signal);
        post(move |process| {
            let listener = LISTENERS.with(|listeners| listeners.borrow_mut().remove(&id));
            _ = listener.map(|listener| process.off(signal, &listener));
        });
    }
}

impl fmt::Debug for Signals {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Signals({})", self.signal)
    }
}
