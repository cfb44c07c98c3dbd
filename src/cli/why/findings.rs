//! What a run comes to. This is the body of the JSON document.

use std::cmp::Reverse;
use std::rc::Rc;

use serde::Serialize;

use super::question::Activity;
use super::run::{Run, Sender};
use super::story::{CodeWrite, Ender, Heard, Listener, Story};
use crate::cases::runner::End;
use crate::cli::trace::place::Place;
use crate::cli::trace::record::Holder;
use crate::cli::trace::wording::signal_name;

#[derive(Serialize)]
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

#[derive(Serialize)]
pub struct Holding {
    #[serde(skip)]
    pub words: String,
    kind: String,
    side: String,
    count: u64,
    details: Vec<String>,
    place: Option<Place>,
    via: Option<Place>,
}

#[derive(Serialize)]
pub struct Undelivered {
    pub signal: String,
    pub sender: Sender,
}

#[derive(Default, Serialize)]
pub struct Findings {
    /// `None` if it was still running.
    pub end: Option<End>,
    pub ended_by: Option<EndedBy>,
    pub exit_code: Option<CodeWrite>,
    /// `None` if it ended.
    pub main_thread: Option<Activity>,
    pub signals: Vec<Heard>,
    pub undelivered: Vec<Undelivered>,
    pub never_called: Vec<Rc<Listener>>,
    pub unfinished: Vec<Rc<Listener>>,
    /// If it ended, only its clean-up.
    pub holders: Vec<Holding>,
    pub left_running: Vec<String>,
}

impl Findings {
    pub fn new(run: &Run, story: &Story) -> Self {
        let was_cut_short = matches!(run.end, End::TimedOut | End::TooMuchOutput)
            || (run.activity.is_some() && run.end == End::Signaled(libc::SIGKILL));
        let main_thread = match run.activity {
            _ if story.has_answered => Some(Activity::Answering),
            None | Some(Activity::Answering) => was_cut_short.then_some(Activity::Blocked),
            stuck => stuck.filter(|_| was_cut_short),
        };
        let has_ended = main_thread.is_none();
        let ended_by = has_ended.then(|| ended_by(run, story)).flatten();
        let is_fatal =
            |name: &str| matches!(&ended_by, Some(EndedBy::Signal { signal, .. }) if signal == name);
        let waiting =
            story.waiting.iter().filter(|(signal, _)| !is_fatal(signal) && !story.list(signal).is_empty());
        let undelivered: Vec<_> = waiting
            .map(|(signal, sender)| Undelivered {
                signal: signal.clone(),
                sender: origin(run, signal, sender),
            })
            .collect();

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
        let unfinished = censuses().flat_map(|census| story.listeners(&census.unfinished));
        // What has no place, or ends by itself, is seldom the answer.
        holders
            .sort_by_key(|holder| (holder.place.is_none(), holder.kind == "request", Reverse(holder.count)));

        let mut signals = story.heard.clone();
        for heard in &mut signals {
            heard.sender = heard.sender.as_ref().map(|sender| origin(run, &heard.signal, sender));
        }
        Self {
            end: has_ended.then_some(run.end),
            exit_code: story.code.clone(),
            main_thread,
            signals,
            never_called: story.listeners(&never_called).filter(|listener| !is_nodes_own(listener)).collect(),
            unfinished: unfinished.filter(|listener| is_lost(&listener.place)).collect(),
            holders,
            left_running: run.left_running.clone(),
            undelivered,
            ended_by,
        }
    }
}

impl Holding {
    fn new(side: &str, holder: &Holder) -> Self {
        let Holder { kind, count, details, site, via } = holder.clone();
        let place = |site: Option<String>| site.as_deref().map(Place::of);
        Self {
            words: holder.words(),
            kind,
            side: side.to_owned(),
            count,
            details,
            place: place(site),
            via: place(via),
        }
    }
}

fn relayed(run: &Run, signal: &str) -> Option<Sender> {
    run.relayed.iter().find(|(number, _)| signal_name(**number) == signal).map(|(_, sender)| sender.clone())
}

/// Looks behind a signal that we only passed on.
fn origin(run: &Run, signal: &str, sender: &Sender) -> Sender {
    let is_ours = matches!(sender, Sender::Process { pid, .. } if *pid == std::process::id());
    relayed(run, signal).filter(|_| is_ours).unwrap_or_else(|| sender.clone())
}

fn ended_by(run: &Run, story: &Story) -> Option<EndedBy> {
    let has_aborted = matches!(&story.ender, Some(Ender::ExitCall { function, .. }) if function == "abort");
    let (End::Signaled(number), false) = (run.end, has_aborted) else {
        return story.ender.clone().map(EndedBy::Program);
    };
    let signal = signal_name(number);
    let (sender, place) = match (story.raised.get(&signal), story.waiting.get(&signal)) {
        (Some(place), _) => (Some(Sender::Itself), place.clone()),
        (None, Some(sender)) => (Some(origin(run, &signal, sender)), None),
        (None, None) => (relayed(run, &signal), None),
    };
    Some(EndedBy::Signal { signal, sender, place })
}
