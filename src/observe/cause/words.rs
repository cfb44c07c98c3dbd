//! A cause, and the phrases that several kinds of cause share.

use serde::Serialize;

use crate::observe::findings::{Connection, Misspelt};
use crate::observe::signals::{End, Id, ROOT, Sender};
use crate::observe::trace::place::Place;
use crate::observe::trace::wording::{optional, process};
use crate::observe::tree::Tree;

#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    pub kind: &'static str,
    pub sentence: String,
    /// The process that it names.
    pub pid: u32,
    pub details: Vec<String>,
    pub cure: Option<String>,
    #[serde(skip)]
    pub member: Id,
}

impl Cause {
    pub fn new(tree: &Tree, member: Id, kind: &'static str, sentence: String) -> Self {
        Self { kind, sentence, pid: tree[member].pid, details: Vec::new(), cure: None, member }
    }

    pub fn with(mut self, details: impl IntoIterator<Item = String>) -> Self {
        self.details.extend(details);
        self
    }

    pub fn cured_by(self, advice: impl std::fmt::Display) -> Self {
        Self { cure: Some(format!("To cure it, {advice}.")), ..self }
    }

    /// The sentence, the details and the cure. They still hold the program's own characters.
    pub fn lines(&self) -> Vec<String> {
        [&self.sentence].into_iter().chain(&self.details).chain(&self.cure).cloned().collect()
    }
}

/// Such as ` from the terminal`, or nothing if the sender is not known.
pub fn from(signal: &str, sender: Option<&Sender>) -> String {
    let name = |sender: &Sender| match sender {
        Sender::Kernel if matches!(signal, "SIGHUP" | "SIGINT" | "SIGQUIT" | "SIGTSTP") => {
            "the terminal".to_owned()
        }
        Sender::Kernel => "the kernel".to_owned(),
        Sender::Itself => "the program itself".to_owned(),
        Sender::CaseFile => "the case file".to_owned(),
        Sender::Process { pid: 0, .. } => "outside its namespace".to_owned(),
        Sender::Process { pid, program, .. } => process(*pid, program),
    };
    optional(" from ", sender.map(name))
}

pub fn from_place(place: Option<&Place>) -> String {
    optional(" from ", place.map(Place::to_string))
}

/// The way that `signal` took to `id`, and what became of that member.
pub fn route(tree: &Tree, id: Id, signal: &str) -> Vec<String> {
    let passer = |id: Id| tree[id].arrival(signal)?.sender.as_ref()?.member().filter(|&sender| sender < id);
    let fate = |id: Id| match tree[id].end {
        Some(End::Signaled(number)) if crate::observe::trace::wording::signal_name(number) == signal => {
            ", which died of it".to_owned()
        }
        end => optional(", which ", end.map(|end| end.to_string())),
    };
    // After its first mention the root goes by its first word, as in "npm passed".
    let short = |id: Id| match tree.name.split_once(' ') {
        Some((program, _))
            if id == ROOT
                && !tree[ROOT].is_shell()
                && !program.ends_with("node")
                && !program.starts_with('`') =>
        {
            program.to_owned()
        }
        _ => tree.name_of(id),
    };
    let mut steps: Vec<_> = std::iter::successors(Some(id), |&id| passer(id)).collect();
    steps.reverse();
    let verb = |sender: Id| {
        if tree[sender].arrival(signal).is_some() {
            format!("passed {signal} on")
        } else {
            format!("sent {signal}")
        }
    };
    let passes = steps.windows(2).map(|pair| {
        let fate = if pair[1] == id { fate(id) } else { String::new() };
        format!("{} {} to {}{fate}.", short(pair[0]), verb(pair[0]), tree.name_of(pair[1]))
    });
    let mut lines: Vec<_> = passes.collect();
    if let Some(arrival) = tree[id].arrival(signal).filter(|arrival| {
        lines.is_empty() && tree[id].end.is_some() && arrival.sender != Some(Sender::Itself)
    }) {
        lines.push(format!(
            "{signal} came{} to {}{}.",
            from(signal, arrival.sender.as_ref()),
            tree.name_of(id),
            fate(id)
        ));
    }
    lines
}

impl Misspelt {
    pub fn words(&self) -> String {
        let Self { event, meant, place } = self;
        format!(
            "the listener{} is on \"{event}\", so it can never run, and {meant} was meant",
            from_place(place.as_ref())
        )
    }
}

impl Connection {
    pub fn words(&self) -> String {
        let peer = optional(" from ", self.peer.as_ref());
        match (self.state.as_str(), &self.method, &self.path) {
            (_, Some(method), Some(path)) => format!("the request {method} {path}{peer}"),
            ("idle", ..) => format!("an idle connection{peer}"),
            ("partial-request", ..) => format!("an unfinished request{peer}"),
            _ => format!("a connection{peer}"),
        }
    }
}

/// The first few, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = String>, shown: usize) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    if items.len() > shown {
        let more = items.drain(shown..).count();
        items.push(format!("{more} more"));
    }
    items.join(" and ")
}
