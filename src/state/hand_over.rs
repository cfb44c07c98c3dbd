//! Which thread ends the process, when one that is not the owner calls the C library's `exit`.
//!
//! Exit handlers destroy what Node is using. So one thread alone may go on to them, and only once
//! the owner has done with Node.

use std::time::Duration;

/// How long the owner may stay busy before its JavaScript is interrupted.
pub(crate) const GRACE: Duration = Duration::from_secs(1);
/// How long a native callback may then keep it. An owner outside the loop gets only `GRACE`.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Owner {
    #[default]
    Running,
    /// It runs the exit sequence for the thread that asked.
    Serving,
    /// It is ending the process by itself, with this status.
    Ending(i32),
    /// It has done with Node, and may have settled the status.
    Done(Option<i32>),
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HandOver {
    owner: Owner,
    /// The status of the first other thread that called `exit`.
    asked: Option<i32>,
    /// Whether the owner wanted to call `exit` before any other thread did.
    owner_is_first: bool,
    /// The status with which a thread has gone on to the exit handlers.
    exiting: Option<i32>,
}

/// A thread that wants to end the process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Waiter {
    /// The first to want it, who will run the exit handlers.
    First,
    Later,
}

/// A waiter has heard nothing for `GRACE`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Silence {
    /// Since it arrived.
    pub waited: Duration,
    pub owner_is_looping: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    Wait,
    /// Stop the owner's JavaScript, and wait.
    Interrupt,
    /// Run the exit handlers, and end with this status.
    GoOn(i32),
    /// End with this status at once, as Node may be running.
    Quit(i32),
}

impl HandOver {
    /// Another thread has called `exit`. An owner with neither a loop nor Node need not be waited for.
    pub fn ask(&mut self, status: i32, owner_matters: bool) -> Waiter {
        if self.asked.is_some() || self.owner_is_first {
            return Waiter::Later;
        }
        self.asked = Some(status);
        if self.owner == Owner::Running && !owner_matters {
            self.owner = Owner::Done(None);
        }
        Waiter::First
    }

    /// The status for which the owner has yet to run the sequence.
    pub fn request(&self) -> Option<i32> {
        self.asked.filter(|_| self.owner == Owner::Running)
    }

    /// The owner must now run the sequence, and then call `shut_down`.
    pub fn take_request(&mut self) -> Option<i32> {
        let status = self.request()?;
        self.owner = Owner::Serving;
        Some(status)
    }

    /// The owner has stopped Node. The status counts only if the sequence was run for another thread.
    pub fn shut_down(&mut self, status: i32) {
        self.owner = Owner::Done((self.owner == Owner::Serving).then_some(status));
    }

    /// The owner has run the sequence for an ending of its own, and is taking Node down.
    pub fn begin_ending(&mut self, status: i32) {
        if !matches!(self.owner, Owner::Done(_)) {
            self.owner = Owner::Ending(status);
        }
    }

    /// The owner would now call `exit`. A thread that is already inside it does that in its place.
    pub fn leave(&mut self, status: i32) -> Waiter {
        self.owner = Owner::Done(Some(status));
        self.owner_is_first = self.asked.is_none();
        if self.owner_is_first { Waiter::First } else { Waiter::Later }
    }

    pub fn step(&mut self, waiter: Waiter, silence: Option<Silence>) -> Step {
        if let (Owner::Done(status), Waiter::First, None) = (self.owner, waiter, self.exiting) {
            return Step::GoOn(*self.exiting.insert(status.or(self.asked).unwrap_or(0)));
        }
        let Some(Silence { waited, owner_is_looping }) = silence else { return Step::Wait };
        let is_patient = waited < PATIENCE;
        match (self.exiting, self.owner) {
            // A newer glibc lets one thread into `exit` at a time, so this one may be keeping the owner out.
            (Some(status), _) if self.owner_is_first || !is_patient => Step::Quit(status),
            (Some(_), _) | (_, Owner::Serving | Owner::Done(_)) => Step::Wait,
            (_, Owner::Ending(_)) if is_patient => Step::Wait,
            (_, Owner::Ending(status)) => Step::Quit(status),
            (_, Owner::Running) if owner_is_looping && is_patient => Step::Interrupt,
            (_, Owner::Running) => Step::Quit(self.asked.unwrap_or(0)),
        }
    }
}

#[cfg(test)]
#[path = "hand_over/tests.rs"]
mod tests;
