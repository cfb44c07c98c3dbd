//! The cause and the facts behind it, as lines and as a JSON document.

use std::sync::Arc;

use serde::Serialize;

use super::cause::{Cause, from};
use super::findings::{Activity, EndedBy, Findings};
use super::kernel::{Doing, Live};
use super::signals::{Arrival, End, Id, ROOT, asks_to_stop};
use super::story::{CodeWrite, Ender, Listener};
use super::trace::wording::optional;
use super::tree::{Member, Tree};

/// A longer list is cut, so that the report fits on a screen.
const ROWS: usize = 8;

pub struct Report {
    pub cause: Cause,
    tree: Tree,
}

#[derive(Serialize)]
struct Document<'a> {
    format: &'static str,
    version: u32,
    program: &'a str,
    cause: &'a Cause,
    end: Option<End>,
    #[serde(flatten)]
    findings: Findings,
    left_running: Vec<&'a str>,
    notes: Vec<String>,
    tree: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    pid: u32,
    parent: Option<u32>,
    command: &'a str,
    end: Option<End>,
    received: &'a [Arrival],
    kernel: Option<&'a Live>,
    node: Option<&'a Findings>,
    workers: &'a std::collections::BTreeMap<u32, Findings>,
}

#[derive(Default)]
struct Lines(Vec<String>);

impl Report {
    pub(super) fn new(tree: Tree) -> Self {
        Self { cause: Cause::of(&tree), tree }
    }

    pub fn json(&self) -> impl Serialize {
        let tree = &self.tree;
        let entries = tree.members.values().map(|member| Entry {
            pid: member.pid,
            parent: member.parent.map(|parent| tree[parent].pid),
            command: &member.command,
            end: member.end,
            received: &member.arrivals,
            kernel: member.live.as_ref(),
            node: member.findings.as_ref(),
            workers: &member.workers,
        });
        // The command's own if it is observed, or else those of the process that the cause names.
        let findings = tree[ROOT].findings.as_ref().or(tree[self.cause.member].findings.as_ref());
        let main_thread = tree[ROOT].live.as_ref().map(|live| match live.doing {
            Doing::Computing => Activity::Computing,
            Doing::Stopped => Activity::Stopped,
            _ => Activity::Blocked,
        });
        Document {
            format: "procstate-why",
            version: 1,
            program: &tree.name,
            cause: &self.cause,
            end: tree[ROOT].end,
            findings: findings
                .cloned()
                .unwrap_or_else(|| Findings { main_thread, ..Findings::of_kernel(tree[ROOT].course()) }),
            left_running: tree.alive().filter(|&id| id != ROOT).map(|id| tree[id].command.as_str()).collect(),
            notes: self.notes(),
            tree: entries.collect(),
        }
    }

    /// What could not be seen, and why.
    fn notes(&self) -> Vec<String> {
        let tree = &self.tree;
        let note = |(&id, member): (&Id, &Member)| {
            let reason = member.unobserved.as_ref()?;
            Some(format!("Of {}, only the kernel's facts are known: {reason}.", tree.name_of(id)))
        };
        let mut notes: Vec<_> = tree.members.iter().filter_map(note).collect();
        notes.dedup();
        notes.truncate(ROWS);
        notes.extend(tree.notes.iter().cloned());
        notes
    }

    /// They still hold the program's own characters.
    pub fn lines(&self) -> Vec<String> {
        let (tree, culprit) = (&self.tree, self.cause.member);
        let indented = self
            .cause
            .lines()
            .into_iter()
            .enumerate()
            .map(|(index, line)| if index == 0 { line } else { format!("  {line}") });
        let mut lines = Lines(indented.collect());
        let subject = |id: Id| {
            if tree.members.len() == 1 || id == ROOT && culprit == ROOT {
                "The loop".to_owned()
            } else {
                tree.name_of(id)
            }
        };
        if let Some(findings) = &tree[culprit].findings {
            lines.add_findings(findings);
            let is_said =
                matches!(&findings.holders[..], [only] if self.cause.sentence.contains(&only.words));
            if tree[culprit].live.is_some() && !is_said {
                lines.add_holders(&subject(culprit), &tree[culprit]);
            }
        }
        // A launcher's own timers and watchers would only be noise.
        let has_own_holders = |member: &Member| {
            member
                .findings
                .iter()
                .flat_map(|findings| &findings.holders)
                .any(|holder| holder.is_own() && !matches!(holder.kind.as_str(), "child" | "pipe"))
        };
        for id in tree.alive().filter(|&id| id != culprit && has_own_holders(&tree[id])).take(ROWS) {
            lines.add_holders(&subject(id), &tree[id]);
        }
        let others = || tree.alive().filter(|&id| id != ROOT);
        if !tree.is_traced && tree[ROOT].live.is_some() {
            lines.add_list("Processes:", tree.alive().map(|id| describe(&tree[id])));
        } else if tree[ROOT].live.is_none() && others().any(|id| id != culprit) {
            lines.add_list(
                "It left these processes running, which are ended now:",
                others().map(|id| tree[id].command.clone()),
            );
        } else if tree[culprit]
            .findings
            .as_ref()
            .is_some_and(|findings| findings.main_thread == Some(Activity::Blocked))
        {
            let below = others().filter(|&id| tree.ancestors(id).any(|ancestor| ancestor == culprit));
            lines.add_list(
                "It may be waiting for one of these processes:",
                below.map(|id| tree[id].command.clone()),
            );
        }
        lines.0.extend(self.notes());
        lines.0
    }
}

/// Such as ``861 `sleep 5` sleeps; ignores SIGTERM``.
fn describe(member: &Member) -> String {
    let Some(live) = &member.live else { return String::new() };
    // Node catches these two even with no listener, only to put its terminal right.
    let is_nodes_own =
        |verb, signal: &str| member.is_node && verb == "catches" && matches!(signal, "SIGINT" | "SIGTERM");
    let sets = [
        ("catches", &live.caught),
        ("ignores", &live.ignored),
        ("blocks", &live.blocked),
        ("has not taken", &live.pending),
    ];
    let sets = sets.map(|(verb, signals)| {
        let signals: Vec<_> = signals
            .iter()
            .map(String::as_str)
            .filter(|signal| asks_to_stop(signal) && !is_nodes_own(verb, signal))
            .collect();
        optional(&format!("; {verb} "), Some(signals.join(", ")))
    });
    let listeners = member
        .findings
        .iter()
        .flat_map(|findings| &findings.listeners)
        .map(|listener| format!("; has the {}", listener.words()));
    format!(
        "{} `{}` {}{}{}",
        member.pid,
        member.command,
        live.words(),
        sets.concat(),
        listeners.collect::<String>()
    )
}

impl Lines {
    fn add_list(&mut self, heading: &str, rows: impl IntoIterator<Item = String>) {
        let rows: Vec<_> = rows.into_iter().collect();
        self.0.extend((!rows.is_empty()).then(|| heading.to_owned()));
        self.0.extend(rows.iter().take(ROWS).map(|row| format!("  {row}")));
        self.0.extend(
            (rows.len() > ROWS).then(|| format!("  and {} more, which --json lists", rows.len() - ROWS)),
        );
    }

    fn add_holders(&mut self, subject: &str, member: &Member) {
        let words = |findings: &Findings| {
            findings.holders.iter().map(|holder| holder.words.clone()).collect::<Vec<_>>()
        };
        self.add_list(&format!("{subject} is held by:"), member.findings.iter().flat_map(words));
        for (thread, worker) in member.workers.iter().take(ROWS) {
            self.add_list(&format!("Its worker on thread {thread} is held by:"), words(worker));
        }
    }

    fn add_findings(&mut self, findings: &Findings) {
        let unfinished = findings.unfinished.iter().map(|listener| format!("the async {}", listener.words()));
        if findings.main_thread.is_none() {
            let holders = findings.holders.iter().map(|holder| holder.words.clone());
            self.add_list("Clean-up that had begun and was cut off:", unfinished.chain(holders));
            self.add_signals(findings);
            self.add_listeners("Listeners that never got their turn:", &findings.never_called);
            self.add_exit_code(findings);
            return;
        }
        let calls = findings
            .stack
            .iter()
            .map(|call| format!("{} at {}", call.function.as_deref().unwrap_or("a function"), call.place));
        self.add_list("Its stack, innermost first:", calls.filter(|_| findings.stack.len() > 2));
        self.add_signals(findings);
        self.add_listeners("Listeners that have not had their turn:", &findings.never_called);
        self.add_list("Not finished:", unfinished);
        let closing: Vec<_> = findings
            .connections
            .iter()
            .filter(|connection| connection.closing)
            .map(|connection| connection.words())
            .collect();
        if closing.len() > 3 {
            self.add_list("The closing server waits for:", closing);
        }
    }

    fn add_listeners(&mut self, heading: &str, listeners: &[Arc<Listener>]) {
        let groups = listeners.chunk_by(|one, other| one == other).map(|alike| match alike.len() {
            1 => format!("the {}", alike[0].words()),
            count => format!("{count} times the {}", alike[0].words()),
        });
        self.add_list(heading, groups);
    }

    fn add_signals(&mut self, findings: &Findings) {
        for heard in &findings.signals {
            let times =
                if heard.times > 1 { format!(" {} times, first", heard.times) } else { String::new() };
            let came = format!("{} came{times}{}", heard.signal, from(&heard.signal, heard.sender.as_ref()));
            let turns =
                heard.listeners.iter().zip(1..).map(|(turn, number)| format!("{number}. {}", turn.words()));
            self.add_list(&format!("{came}, and these listeners ran:"), turns);
        }
        for waiting in &findings.undelivered {
            let from = from(&waiting.signal, waiting.sender.as_ref());
            self.0.push(format!("{} came{from}, but the loop never got to it.", waiting.signal));
        }
    }

    fn add_exit_code(&mut self, findings: &Findings) {
        let Some(CodeWrite { value, place: Some(place) }) = &findings.exit_code else { return };
        if !matches!(&findings.ended_by, Some(EndedBy::Program(Ender::ExitCall { place: Some(same), .. })) if same == place)
        {
            let write = value.map_or("unset".to_owned(), |value| format!("set to {value}"));
            self.0.push(format!("The exit code was last {write} by {place}."));
        }
    }
}
