//! Which requests of other threads have run out of time, and whether the running JavaScript is theirs to stop.
//!
//! Nothing is stopped from outside. While any request has run out, the owner is asked now and then
//! to take a *look*: it pauses inside its JavaScript, and says whose that is and where it stands.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

const MILLISECOND: Duration = Duration::from_millis(1);
/// The time between looks, while the JavaScript that was last seen is innocent, and while it is not.
const WATCHING: Duration = Duration::from_millis(10);
const PURSUING: Duration = MILLISECOND;
/// How long a callback or promise job must keep the loop before it is stopped. What a request has
/// set up, such as a pool's connection, may go on to serve others in short turns.
const LEEWAY: Duration = Duration::from_millis(50);
/// JavaScript of a request that ran out longer ago than this many others is no longer known as such.
const REMEMBERED: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    TimedOut,
    Interrupted,
    /// V8 dropped the queued promise jobs, which may have included this request's.
    JobsLost,
}

/// What kind of code JavaScript is in. All but the program's have state that other requests rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Program,
    /// Node's own modules.
    Node,
    /// Anywhere above the loading of a module.
    Loading,
    /// procstate's scripts, which are never stopped.
    Host,
}

impl Place {
    /// How long a look waits for a better place.
    fn patience(self) -> Duration {
        match self {
            Self::Program => Duration::ZERO,
            Self::Node => 100 * MILLISECOND,
            Self::Loading => 1000 * MILLISECOND,
            Self::Host => Duration::MAX,
        }
    }
}

/// The request that the async context names.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Context {
    Of(Option<u64>),
    /// The bridge cannot look. A loop that has not turned since a request ran out is taken to be in that one.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Leave,
    /// It is to be stopped, but not here.
    Pursue,
    Stop,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Look {
    #[default]
    Needless,
    Due(Duration),
    /// The owner takes it when it next runs JavaScript, so an idle process is never woken.
    Asked,
}

/// What the watchdog must do now.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Chores {
    pub failures: Vec<(u64, Failure)>,
    pub ask_for_look: bool,
}

/// Times are since any fixed moment. A `turn` is a count of the loop's turns.
#[derive(Debug, Default)]
pub(crate) struct TimeLimits {
    /// The clock of the deadlines stands still while Node loads.
    time_not_counted: Duration,
    standing_since: Option<Duration>,
    deadlines: BTreeSet<(Duration, u64)>,
    /// Those that the owner has started on, and has not answered.
    begun: BTreeSet<u64>,
    ran_out: BTreeMap<u64, Failure>,
    /// The last to run out, and the turn in which it did.
    latest: Option<(u64, u64)>,
    /// The request whose native code is on the owner's stack.
    running: Option<u64>,
    /// Whether any JavaScript is to be stopped, until the owner next reads a message.
    is_interrupting: bool,
    /// The turn in which, and the time since when, each look has found JavaScript to stop.
    suspect: Option<(u64, Duration)>,
    look: Look,
    failures: Vec<(u64, Failure)>,
}

impl TimeLimits {
    fn clock(&self, now: Duration) -> Duration {
        self.standing_since.unwrap_or(now).saturating_sub(self.time_not_counted)
    }

    pub fn set_clock_standing(&mut self, standing: bool, now: Duration) {
        self.time_not_counted +=
            self.standing_since.map_or(Duration::ZERO, |since| now.saturating_sub(since));
        self.standing_since = standing.then_some(now);
    }

    /// Returns the deadline, for `finish`.
    pub fn limit(&mut self, request: u64, limit: Duration, now: Duration) -> Duration {
        let deadline = self.clock(now).saturating_add(limit);
        self.deadlines.insert((deadline, request));
        deadline
    }

    pub fn is_first_deadline(&self, request: u64) -> bool {
        self.deadlines.first().is_some_and(|(_, first)| *first == request)
    }

    pub fn awaits_look(&self) -> bool {
        self.look == Look::Asked
    }

    pub fn is_any_running(&self) -> bool {
        self.running.is_some()
    }

    /// Returns false if it ran out in the queue.
    pub fn begin(&mut self, request: u64) -> bool {
        !self.ran_out.contains_key(&request) && self.begun.insert(request)
    }

    /// Returns the one that was running.
    pub fn set_running(&mut self, request: Option<u64>) -> Option<u64> {
        self.suspect = None;
        std::mem::replace(&mut self.running, request)
    }

    /// The request has its answer. That counts unless this returns why not.
    pub fn finish(&mut self, request: u64, deadline: Option<Duration>) -> Option<Failure> {
        deadline.inspect(|&deadline| _ = self.deadlines.remove(&(deadline, request)));
        self.begun.remove(&request);
        self.ran_out.get(&request).copied()
    }

    fn run_out(&mut self, request: u64, failure: Failure) {
        self.failures.push((request, *self.ran_out.entry(request).or_insert(failure)));
        if self.ran_out.len() > REMEMBERED {
            self.ran_out.pop_first();
        }
    }

    fn look_soon(&mut self) {
        if self.look != Look::Asked {
            self.look = Look::Due(Duration::ZERO);
        }
    }

    /// Returns true if `end_interrupt` must follow, once the owner reads a message.
    pub fn interrupt(&mut self) -> bool {
        self.look_soon();
        match self.running {
            Some(request) => self.run_out(request, Failure::Interrupted),
            None => self.is_interrupting = true,
        }
        self.running.is_none()
    }

    pub fn end_interrupt(&mut self) {
        self.is_interrupting = false;
    }

    pub fn lose_jobs(&mut self) {
        self.failures.extend(self.begun.iter().map(|&request| (request, Failure::JobsLost)));
    }

    pub fn chores(&mut self, now: Duration, turn: u64) -> Chores {
        while let Some(&(_, request)) = self.deadlines.first().filter(|(at, _)| *at <= self.clock(now)) {
            self.deadlines.pop_first();
            self.run_out(request, Failure::TimedOut);
            if self.begun.contains(&request) {
                self.latest = Some((request, turn));
                self.look_soon();
            }
        }
        let ask_for_look = matches!(self.look, Look::Due(at) if at <= now);
        if ask_for_look {
            self.look = Look::Asked;
        }
        Chores { failures: std::mem::take(&mut self.failures), ask_for_look }
    }

    /// How long until there are more chores, if nothing else happens.
    pub fn until_chores(&self, now: Duration) -> Duration {
        let deadline = self.deadlines.first().filter(|_| self.standing_since.is_none());
        let look = if let Look::Due(at) = self.look { at.saturating_sub(now) } else { Duration::MAX };
        deadline.map_or(look, |(at, _)| at.saturating_sub(self.clock(now)).min(look))
    }

    /// Takes in a look. Native code on the stack counts before the context, as it would be unwound too.
    pub fn judge(
        &mut self,
        now: Duration,
        turn: u64,
        context: Context,
        place: impl FnOnce() -> Place,
    ) -> Verdict {
        let whose = self.running.or(match context {
            Context::Of(request) => request,
            Context::Unknown => self.latest.filter(|&(_, then)| then == turn).map(|(request, _)| request),
        });
        let has_run_out = whose.is_some_and(|request| self.ran_out.contains_key(&request));
        if !has_run_out && !self.is_interrupting {
            let is_watching = !self.ran_out.is_empty() && matches!(context, Context::Of(_));
            (self.suspect, self.look) =
                (None, if is_watching { Look::Due(now + WATCHING) } else { Look::Needless });
            return Verdict::Leave;
        }
        self.look = Look::Due(now + PURSUING);
        self.suspect = self.suspect.filter(|&(then, _)| then == turn).or(Some((turn, now)));
        let pursued = self.suspect.map_or(Duration::ZERO, |(_, since)| now.saturating_sub(since));
        if !(has_run_out && self.running.is_some()) && pursued < LEEWAY {
            return Verdict::Leave;
        }
        if pursued < place().patience() {
            return Verdict::Pursue;
        }
        (self.suspect, self.is_interrupting) = (None, false);
        whose.filter(|_| !has_run_out).inspect(|&request| self.run_out(request, Failure::Interrupted));
        Verdict::Stop
    }
}

#[cfg(test)]
mod tests;
