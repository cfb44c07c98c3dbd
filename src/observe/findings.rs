//! What one thread's story comes to. These are the fields of a process in the JSON document.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::Serialize;

use super::signals::{Arrival, Disposition, End, Sender};
use super::story::{CodeWrite, Ender, Heard, Listener, Story};
use super::trace::place::Place;
use super::trace::record::{Client, Holder};
use super::trace::wording::signal_name;

/// What the kernel has told of a process.
#[derive(Clone, Copy, Default)]
pub struct Course<'a> {
    pub end: Option<End>,
    pub arrivals: &'a [Arrival],
}

/// What a thread was doing when it was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activity {
    Answering,
    Computing,
    Blocked,
    Stopped,
}

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum EndedBy {
    Signal {
        signal: String,
        sender: Option<Sender>,
        /// Where the program raised it.
        place: Option<Place>,
    },
    #[serde(untagged)]
    Program(Ender),
}

#[derive(Clone, Serialize)]
pub struct Holding {
    #[serde(skip)]
    pub words: String,
    pub kind: String,
    side: String,
    count: u64,
    details: Vec<String>,
    #[serde(skip)]
    pub ids: Vec<u32>,
    pub place: Option<Place>,
    via: Option<Place>,
}

#[derive(Clone, Serialize)]
pub struct Undelivered {
    pub signal: String,
    pub sender: Option<Sender>,
}

/// A server's connection.
#[derive(Clone, Serialize)]
pub struct Connection {
    pub state: String,
    pub method: Option<String>,
    pub path: Option<String>,
    pub peer: Option<String>,
    /// Whether its server is.
    pub closing: bool,
    pub server: Option<Place>,
}

#[derive(Clone, Serialize)]
pub struct Call {
    pub function: Option<String>,
    pub place: Place,
}

/// A listener on a name that is no signal's, but nearly.
#[derive(Clone, Serialize)]
pub struct Misspelt {
    pub event: String,
    pub meant: &'static str,
    pub place: Option<Place>,
}

#[derive(Clone, Default, Serialize)]
pub struct Findings {
    pub ended_by: Option<EndedBy>,
    pub exit_code: Option<CodeWrite>,
    /// `None` if it ended.
    pub main_thread: Option<Activity>,
    pub signals: Vec<Heard>,
    pub undelivered: Vec<Undelivered>,
    pub never_called: Vec<Arc<Listener>>,
    pub unfinished: Vec<Arc<Listener>>,
    /// If it ended, only its clean-up.
    pub holders: Vec<Holding>,
    pub connections: Vec<Connection>,
    /// Where it is, if it does not get back to its loop.
    pub stack: Vec<Call>,
    pub misspelt: Vec<Misspelt>,
    /// Those that it has now, for signals.
    pub listeners: Vec<Arc<Listener>>,
    /// The line of a synchronous call that waits for a child.
    #[serde(skip)]
    pub waits_at: Option<Place>,
    /// Where it closed a server after it was asked to stop.
    #[serde(skip)]
    pub closed_at: Option<Place>,
    #[serde(skip)]
    pub has_listened: bool,
    /// Whether any line that it is known to have run is the program's own. A launcher's are all in packages.
    #[serde(skip)]
    pub has_own_lines: bool,
}

impl Findings {
    /// What is known of a process with no observer.
    pub fn of_kernel(course: Course<'_>) -> Self {
        Self { ended_by: ended_by(course, &Story::default()), ..Self::default() }
    }

    pub fn new(course: Course<'_>, story: &Story, main_thread: Option<Activity>) -> Self {
        let has_ended = main_thread.is_none();
        let ended_by = has_ended.then(|| ended_by(course, story)).flatten();
        let sender_of = |signal: &str| {
            course
                .arrivals
                .iter()
                .find(|arrival| arrival.signal == signal)
                .and_then(|arrival| arrival.sender.clone())
        };
        let undelivered = undelivered(course, story, main_thread);

        let mut never_called: Vec<_> = story.uncalled.values().flatten().copied().collect();
        never_called.extend(undelivered.iter().flat_map(|waiting| story.list(&waiting.signal)));
        if has_ended && !story.has_emitted_exit {
            never_called.extend(story.list("exit"));
        }
        let is_nodes_own =
            |listener: &Listener| listener.place.is_none() && listener.side.as_deref() == Some("island");

        let censuses = || story.censuses.values().filter(|census| census.ending == has_ended);
        // A package that calls exit means to drop what it has begun itself.
        let quitter = match &ended_by {
            Some(EndedBy::Program(Ender::ExitCall { place: Some(place), .. })) => place.package.clone(),
            _ => None,
        };
        let is_lost = |place: &Option<Place>| {
            quitter.is_none() || place.as_ref().is_none_or(|place| place.package != quitter)
        };
        let holders = censuses()
            .flat_map(|census| census.holders.iter().map(|holder| Holding::new(&census.side, holder)));
        let mut holders: Vec<_> = holders.filter(|holder| is_lost(&holder.place)).collect();
        // What has no place, or ends by itself, is seldom the answer.
        holders.sort_by_key(|holder| {
            (holder.place.is_none(), holder.kind == "request", !holder.is_own(), Reverse(holder.count))
        });
        let unfinished = censuses().flat_map(|census| story.listeners(&census.unfinished));

        let signals =
            story.heard.iter().map(|heard| Heard { sender: sender_of(&heard.signal), ..heard.clone() });
        let calls = story.stack().into_iter().flatten();
        let others = story.other_listeners.iter();
        Self {
            exit_code: story.code.clone(),
            main_thread,
            signals: signals.collect(),
            never_called: story.listeners(&never_called).filter(|listener| !is_nodes_own(listener)).collect(),
            unfinished: unfinished.filter(|listener| is_lost(&listener.place)).collect(),
            connections: censuses().flat_map(|census| &census.clients).map(Connection::new).collect(),
            stack: calls
                .map(|call| Call { function: call.function.clone(), place: Place::of(&call.site) })
                .collect(),
            misspelt: others
                .filter_map(|(event, place)| {
                    Some(Misspelt { meant: signal_meant(event)?, event: event.clone(), place: place.clone() })
                })
                .collect(),
            listeners: story.signal_listeners().filter(|listener| !is_nodes_own(listener)).collect(),
            waits_at: story.waits_at.clone().filter(|_| !story.has_answered),
            closed_at: censuses().find_map(|census| census.closed.as_deref()).map(Place::of),
            has_listened: story.has_listened,
            has_own_lines: story.has_own_lines,
            holders,
            undelivered,
            ended_by,
        }
    }
}

impl Holding {
    fn new(side: &str, holder: &Holder) -> Self {
        let Holder { kind, count, details, ids, site, via } = holder.clone();
        let place = |site: Option<String>| site.as_deref().map(Place::of);
        Self {
            words: holder.words(),
            kind,
            side: side.to_owned(),
            count,
            details,
            ids,
            place: place(site),
            via: place(via),
        }
    }

    /// Whether a line of the program's own made it, or led to that.
    pub fn is_own(&self) -> bool {
        self.via.is_some() || self.place.as_ref().is_some_and(|place| place.package.is_none())
    }
}

impl Connection {
    fn new(client: &Client) -> Self {
        let Client { state, method, path, peer, closing, site } = client.clone();
        Self { state, method, path, peer, closing, server: site.as_deref().map(Place::of) }
    }
}

/// The signals that have come for its listeners, and that the loop has not got to.
fn undelivered(course: Course<'_>, story: &Story, activity: Option<Activity>) -> Vec<Undelivered> {
    let is_fatal =
        |signal: &str| matches!(course.end, Some(End::Signaled(number)) if signal_name(number) == signal);
    let is_waiting = |signal: &str| {
        let arrivals = course.arrivals.iter().filter(|arrival| arrival.signal == signal);
        let came: u64 = arrivals
            .filter(|arrival| arrival.disposition == Some(Disposition::Caught))
            .map(|arrival| arrival.times)
            .sum();
        let heard = story.heard.iter().find(|heard| heard.signal == signal).map_or(0, |heard| heard.times);
        came > heard
            && !story.list(signal).is_empty()
            && !is_fatal(signal)
            && !super::story::NOTICES.contains(&signal)
    };
    let mut waiting = Vec::<Undelivered>::new();
    for arrival in course.arrivals.iter().filter(|_| activity != Some(Activity::Answering)) {
        if is_waiting(&arrival.signal) && waiting.iter().all(|known| known.signal != arrival.signal) {
            waiting.push(Undelivered { signal: arrival.signal.clone(), sender: arrival.sender.clone() });
        }
    }
    waiting
}

fn ended_by(course: Course<'_>, story: &Story) -> Option<EndedBy> {
    let has_aborted = matches!(&story.ender, Some(Ender::ExitCall { function, .. }) if function == "abort");
    let (Some(End::Signaled(number)), false) = (course.end, has_aborted) else {
        return story.ender.clone().map(EndedBy::Program);
    };
    let signal = signal_name(number);
    if let Some(place) = story.raised.get(&signal) {
        return Some(EndedBy::Signal { sender: Some(Sender::Itself), place: place.clone(), signal });
    }
    // With no listener, Node puts its terminal right and raises the signal again.
    let senders = || {
        course
            .arrivals
            .iter()
            .filter(|arrival| arrival.signal == signal)
            .filter_map(|arrival| arrival.sender.clone())
    };
    let sender = senders().rfind(|sender| *sender != Sender::Itself).or(senders().next());
    Some(EndedBy::Signal { signal, sender, place: None })
}

/// The signal that a listener on `event` was most likely meant for.
fn signal_meant(event: &str) -> Option<&'static str> {
    const COMMON: [&str; 9] =
        ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGPIPE", "SIGWINCH", "SIGKILL"];
    const OF_OTHER_SYSTEMS: [&str; 6] = ["SIGBREAK", "SIGCLD", "SIGEMT", "SIGINFO", "SIGLOST", "SIGUNUSED"];
    let name = event.trim().to_uppercase();
    // A word in small letters is more likely an event of the program's own.
    let is_loud = name == event;
    let distance = |signal: &&str| match name.parse() {
        Ok(number) => usize::from(signal_name(number) != *signal) * usize::MAX,
        Err(_) if is_loud && (name == signal[3..] || name.starts_with(signal)) => 0,
        Err(_) => strsim::damerau_levenshtein(&name, signal),
    };
    let nearest = COMMON.into_iter().min_by_key(distance)?;
    let allowed =
        if is_loud && name.starts_with("SIG") && name.len() > 5 && name != "SIGNAL" { 2 } else { 1 };
    (distance(&nearest) <= allowed && !OF_OTHER_SYSTEMS.contains(&event)).then_some(nearest)
}

#[cfg(test)]
mod tests {
    use super::signal_meant;

    #[test]
    fn a_name_that_is_nearly_a_signals_is_told_from_an_event_of_the_programs_own() {
        for event in ["sigterm", "SIGTREM", "SIGTERM ", "TERM", "15", "SIG_TERM", "SIGTERMINATE", "Sigtrem"] {
            assert_eq!(signal_meant(event), Some("SIGTERM"), "{event}");
        }
        for event in ["signal", "SIGNAL", "quit", "shutdown", "SIGINFO", "SIGBREAK", "sign", "log", "0"] {
            assert_eq!(signal_meant(event), None, "{event}");
        }
    }
}
