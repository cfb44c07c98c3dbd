//! One record as a line of English.

use std::collections::HashMap;
use std::rc::Rc;

use super::place::Place;
use super::record::{Census, Holder, Kind, Registration, Switch};

/// Roughly how much memory one generation of [`Labels`] may take.
const LABEL_BUDGET: usize = 16 << 20;
const LABEL_OVERHEAD: usize = 64;

/// `prefix` and `text`, or nothing when there is no text.
pub fn optional(prefix: &str, text: Option<impl AsRef<str>>) -> String {
    let text = text.as_ref().map_or("", AsRef::as_ref);
    if text.is_empty() { String::new() } else { format!("{prefix}{text}") }
}

const QUOTED_CHARACTERS: usize = 80;

pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some(_) => text.chars().take(characters - 3).chain("...".chars()).collect(),
        None => text.to_owned(),
    }
}

/// A printed line, without its line break.
pub fn quoted(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(line));
    format!("\"{}\"", shortened(&text, QUOTED_CHARACTERS))
}

impl Registration {
    pub fn method(&self) -> &'static str {
        if self.once { "once" } else { "on" }
    }

    /// Such as `#3 once(cleanup)`.
    pub fn label(&self) -> String {
        format!("#{} {}({})", self.id, self.method(), optional("", self.function.as_ref()))
    }
}

/// For each kind of holder: one of them, several, and the word before a detail.
const HOLDERS: [(&str, &str, &str, &str); 19] = [
    ("timer", "a timer", "timers", "of"),
    ("interval", "an interval", "intervals", "of"),
    ("immediate", "an immediate", "immediates", "of"),
    ("server", "a server", "servers", "on"),
    ("connection", "a connection", "connections", "with"),
    ("socket", "a socket", "sockets", "to"),
    ("udp-socket", "a UDP socket", "UDP sockets", "on"),
    ("pipe", "a pipe", "pipes", "to"),
    ("stdin", "a read of stdin", "reads of stdin", "of"),
    ("child", "a child", "children", "running"),
    ("watcher", "a file watcher", "file watchers", "of"),
    ("worker", "a worker", "workers", "on"),
    ("port", "a message port", "message ports", "of"),
    ("channel", "the channel to its parent", "channels", "of"),
    ("request", "a request", "requests", "for"),
    ("hold", "a hold", "holds", "of"),
    ("watch", "a watch", "watches", "of"),
    ("source", "a foreign loop", "foreign loops", "of"),
    ("output", "output that its reader has not taken", "outputs that their readers have not taken", "on"),
];

impl Holder {
    /// Such as `a server on [::]:80 from app.js:3` or `412 timers from queue.js:9, of 50 ms`.
    pub fn words(&self) -> String {
        let known = HOLDERS.into_iter().find(|known| known.0 == self.kind);
        let (_, one, several, link) = known.unwrap_or(("", &self.kind, &self.kind, "of"));
        let details = optional(&format!(" {link} "), Some(self.details.join(" or ")));
        let place = |site: &Option<String>| site.as_deref().map(|site| Place::of(site).to_string());
        let from = optional(" from ", place(&self.site)) + &optional(", used at ", place(&self.via));
        match self.count {
            1 => format!("{one}{details}{from}"),
            count if self.details.len() < 3 => {
                format!("{count} {several}{from}{}", optional(",", Some(details)))
            }
            count => format!("{count} {several}{from}, some{details}"),
        }
    }
}

pub fn signal_name(number: i32) -> String {
    procstate::Signal::from_number(number).map_or(format!("signal {number}"), |signal| signal.to_string())
}

/// Such as `process 861 (bash)`.
pub fn process(pid: u32, program: &Option<String>) -> String {
    let program = program.as_ref().filter(|program| !program.is_empty());
    format!("process {pid}{}", optional(" ", program.map(|program| format!("({program})"))))
}

/// The labels of registrations lately used. Old ones are forgotten, so that any trace fits in memory.
#[derive(Default)]
pub struct Labels {
    recent: HashMap<u64, Rc<str>>,
    older: HashMap<u64, Rc<str>>,
    size: usize,
}

impl Labels {
    fn remember(&mut self, id: u64, label: Rc<str>) {
        self.size += label.len() + LABEL_OVERHEAD;
        self.recent.insert(id, label);
        if self.size > LABEL_BUDGET {
            self.older = std::mem::take(&mut self.recent);
            self.size = 0;
        }
    }

    fn of(&mut self, id: u64) -> Rc<str> {
        if let Some(label) = self.older.remove(&id) {
            self.remember(id, label);
        }
        let known = self.recent.get(&id).or(self.older.get(&id));
        known.cloned().unwrap_or_else(|| format!("#{id}").into())
    }

    /// Describes the next record of a trace.
    pub fn describe(&mut self, kind: &Kind) -> String {
        if let Kind::Add(added) = kind {
            self.remember(
                added.id,
                format!("{}{}", added.label(), optional(" from ", added.site.as_ref())).into(),
            );
        }
        let text = describe(kind, |id| self.of(id).to_string());
        text + &optional(" [", kind.side().map(|side| format!("{side}]")))
    }
}

/// The text still holds the program's own characters. `label` names the registration with an id.
pub fn describe(kind: &Kind, mut label: impl FnMut(u64) -> String) -> String {
    let at = |site: &Option<String>| optional(" at ", site.as_ref());
    match kind {
        Kind::Add(Registration { event, id, position, .. }) => {
            format!("add {event} {}, place {}", label(*id), position.saturating_add(1))
        }
        Kind::Remove { event, id, reason, .. } => format!("remove {event} {} ({reason})", label(*id)),
        Kind::Disposition { signal, to } => format!("{signal} is now {to}"),
        Kind::Raise { signal, site } => format!("raise {signal}{}", at(site)),
        Kind::Delivery { event } => format!("deliver {event}"),
        Kind::Drop { event, reason } => format!("drop {event} ({reason})"),
        Kind::Overflow { count } => format!("overflow: {count} signals lost"),
        Kind::Emit { event, code: None } => format!("emit {event}"),
        Kind::Emit { event, code: Some(code) } => format!("emit {event} with code {code}"),
        Kind::Call { id, .. } => format!("  call {}", label(*id)),
        Kind::Emitted { event } => format!("end of emit {event}"),
        Kind::Output { bytes, .. } => format!("write {bytes} bytes to stdout"),
        Kind::ExitCode { value: Some(value), site, .. } => format!("set exitCode to {value}{}", at(site)),
        Kind::ExitCode { value: None, site, .. } => format!("unset exitCode{}", at(site)),
        Kind::ExitRefused { site } => format!("process.exit refuses its code{}", at(site)),
        Kind::Spawn { pid, program, site, .. } => {
            format!("spawn child {pid}{}{}", optional(": ", program.as_ref()), at(site))
        }
        Kind::Reap { pid, code, signal } => {
            format!("reap child {pid}: {}", child_ending(*code, signal.as_deref()))
        }
        Kind::Switch(Switch { phase, ticks, microtasks, timers, immediates, watches, listeners }) => format!(
            "switch to Node in the {phase} phase, moving ticks {ticks}, microtasks {microtasks}, \
             timers {timers}, immediates {immediates}, watches {watches}, listeners {listeners}"
        ),
        Kind::Audit { event, problem, detail } => {
            format!("audit of {event}: {problem}{}", optional(": ", detail.as_ref()))
        }
        Kind::Uncaught { origin, message, site } => {
            format!("{origin}{}{}", optional(": ", Some(message)), at(site))
        }
        Kind::Exit { status } => format!("exit with status {status}"),
        Kind::Count { event, site } => format!("count the {event} listeners{}", at(site)),
        Kind::ExitCall { function, site, .. } => format!("call process.{function}{}", at(site)),
        Kind::Census(Census { ending, holders, .. }) => {
            let holders: Vec<_> = holders.iter().map(Holder::words).collect();
            let subject = if *ending { "clean-up in progress" } else { "the loop is held by" };
            format!("{subject}: {}", if holders.is_empty() { "nothing".into() } else { holders.join("; ") })
        }
        Kind::Listen { site } => format!("a server listens{}", at(site)),
        Kind::Wait { site: None } => "the wait for a child ends".to_owned(),
        Kind::Wait { site } => format!("wait for a child{}", at(site)),
        Kind::OtherListener { name, site } => format!("add a listener for {name}{}", at(site)),
        Kind::SourceMap { sites } => format!("source maps place {} sites elsewhere", sites.len()),
        Kind::Unobserved { reason } => format!("not observed: {reason}"),
        Kind::Unknown => "an event of a kind that this procstate does not know".to_owned(),
    }
}

pub fn child_ending(code: Option<i32>, signal: Option<&str>) -> String {
    match (signal, code) {
        (Some(signal), _) => format!("killed by {signal}"),
        (None, Some(code)) => format!("code {code}"),
        (None, None) => "status lost".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_stay_within_their_budget_and_keep_those_in_use() {
        let mut labels = Labels::default();
        labels.remember(0, "steady".into());
        for id in 1..20_000 {
            labels.remember(id, "x".repeat(10_000).into());
            assert_eq!(&*labels.of(0), "steady");
        }
        let held: usize = labels.recent.values().chain(labels.older.values()).map(|label| label.len()).sum();
        assert!(held <= 2 * LABEL_BUDGET, "{held}");
        assert_eq!(&*labels.of(1), "#1");
    }
}
