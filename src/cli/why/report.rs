//! The findings as a few sentences, the cause first.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use serde::Serialize;

use super::findings::{EndedBy, Findings};
use super::question::Activity;
use super::run::{Run, Sender};
use super::story::{CodeWrite, Ender, Heard, Listener, Story, Turn};
use crate::cases::runner::End;
use crate::cli::explain::{Cause, quoted};
use crate::cli::trace::place::Place;
use crate::cli::trace::wording::{optional, process};
use crate::support::terminal::{BOLD, safe};

/// A longer list is cut, so that the report fits on a screen.
const ROWS: usize = 8;
const ASKING_TO_END: [&str; 4] = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];
const UNSETTLED_AWAIT: End = End::Exited(13);

#[derive(Serialize)]
pub struct Report {
    format: &'static str,
    version: u32,
    program: String,
    cause: Cause,
    #[serde(flatten)]
    findings: Findings,
}

impl Report {
    pub fn new(program: &Path, after: Duration, run: &Run, story: Option<&Story>) -> Self {
        let program = program.display().to_string();
        let findings = Findings::new(run, story.unwrap_or(&Story::default()));
        let state = findings
            .end
            .map_or(format!("is still running after {} s", after.as_secs_f64()), |end| end.to_string());
        let state = format!("{program} {state}");
        let (kind, sentence) = match findings.main_thread {
            _ if story.is_none() => ("unobserved", format!("{state}. {UNOBSERVED}")),
            Some(activity) => why_it_runs(&state, activity, &findings),
            None => why_it_ended(&state, &findings),
        };
        Self { format: "procstate-why", version: 1, program, cause: Cause { kind, sentence }, findings }
    }

    pub fn print(&self) {
        let findings = &self.findings;
        anstream::eprintln!("\n{BOLD}{}{BOLD:#}", safe(&self.cause.sentence));
        let holders: Vec<_> = findings.holders.iter().map(|holder| holder.words.clone()).collect();
        let unfinished = findings.unfinished.iter().map(|listener| format!("the async {}", listener.words()));
        if findings.end.is_some() {
            print_list("Clean-up that had begun and was cut off:", unfinished.chain(holders).collect());
            print_signals(findings);
            print_listeners("Listeners that never got their turn:", &findings.never_called);
            print_exit_code(findings);
            print_list(
                "It left these processes running, which are ended now:",
                findings.left_running.clone(),
            );
        } else {
            print_signals(findings);
            print_listeners("Listeners that have not had their turn:", &findings.never_called);
            print_list("Not finished:", unfinished.collect());
            if findings.main_thread == Some(Activity::Blocked) {
                print_list("It may be waiting for one of these processes:", findings.left_running.clone());
            }
            if holders.len() > 1 || self.cause.kind != "held" {
                print_list("The loop is held by:", holders);
            }
        }
    }
}

const UNOBSERVED: &str = "It has no procstate in it, so no more can be said. \
    For a compiled program, give `why` its .ts file, or build it with --with-core.";

fn print_list(heading: &str, rows: Vec<String>) {
    if !rows.is_empty() {
        anstream::eprintln!("{}", safe(heading));
    }
    for row in rows.iter().take(ROWS) {
        anstream::eprintln!("  {}", safe(row));
    }
    if rows.len() > ROWS {
        anstream::eprintln!("  and {} more, which --json lists", rows.len() - ROWS);
    }
}

fn print_listeners(heading: &str, listeners: &[Rc<Listener>]) {
    let groups = listeners.chunk_by(|one, other| one == other).map(|alike| match alike.len() {
        1 => format!("the {}", alike[0].words()),
        count => format!("{count} times the {}", alike[0].words()),
    });
    print_list(heading, groups.collect());
}

fn print_signals(findings: &Findings) {
    for heard in &findings.signals {
        let times = if heard.times > 1 { format!(" {} times, first", heard.times) } else { String::new() };
        let came = format!("{} came{times}{}", heard.signal, from(&heard.signal, heard.sender.as_ref()));
        let turns =
            heard.listeners.iter().zip(1..).map(|(turn, number)| format!("{number}. {}", turn.words()));
        print_list(&format!("{came}, and these listeners ran:"), turns.collect());
    }
    for waiting in &findings.undelivered {
        let from = from(&waiting.signal, Some(&waiting.sender));
        anstream::eprintln!("{} came{}, but the loop never got to it.", safe(&waiting.signal), safe(from));
    }
}

fn print_exit_code(findings: &Findings) {
    let Some(CodeWrite { value, place: Some(place) }) = &findings.exit_code else { return };
    if !matches!(&findings.ended_by, Some(EndedBy::Program(Ender::ExitCall { place: Some(same), .. })) if same == place)
    {
        let write = value.map_or("unset".to_owned(), |value| format!("set to {value}"));
        anstream::eprintln!("The exit code was last {write} by {}.", safe(place.to_string()));
    }
}

impl Listener {
    fn origin(&self) -> String {
        match (&self.place, self.side.as_deref()) {
            (Some(place), _) => place.to_string(),
            (None, Some("island")) => "Node itself".to_owned(),
            (None, _) => "native code".to_owned(),
        }
    }

    /// Such as `SIGINT listener stop from app.js:3`.
    fn words(&self) -> String {
        format!("{} listener{} from {}", self.event, optional(" ", self.function.as_ref()), self.origin())
    }
}

impl Turn {
    fn words(&self) -> String {
        let deeds = match (self.counted_listeners, self.raised_again) {
            (false, false) => "",
            (true, false) => ", which counted the listeners and did not raise the signal again",
            (false, true) => ", which raised the signal again",
            (true, true) => ", which counted the listeners and raised the signal again",
        };
        let function = self.listener.function.as_deref().unwrap_or("a listener");
        format!("{function} from {}{deeds}", self.listener.origin())
    }
}

/// Such as ` from the terminal`, or nothing if the sender is not known.
fn from(signal: &str, sender: Option<&Sender>) -> String {
    let name = |sender: &Sender| match sender {
        Sender::Kernel if matches!(signal, "SIGHUP" | "SIGINT" | "SIGQUIT" | "SIGTSTP") => {
            "the terminal".to_owned()
        }
        Sender::Kernel => "the kernel".to_owned(),
        Sender::Itself => "the program itself".to_owned(),
        Sender::CaseFile => "the case file".to_owned(),
        Sender::Process { pid, program } => process(*pid, program),
    };
    optional(" from ", sender.map(name))
}

fn why_it_runs(state: &str, activity: Activity, findings: &Findings) -> (&'static str, String) {
    let stuck = |what| ("loop-stuck", format!("{state}, and does not get back to its event loop: {what}."));
    let swallowed = findings.signals.iter().find(|heard| ASKING_TO_END.contains(&heard.signal.as_str()));
    match (activity, swallowed, &findings.holders[..]) {
        (Activity::Computing, ..) => stuck("it is busy computing"),
        (Activity::Blocked, ..) => stuck("it waits in a synchronous call"),
        (Activity::Stopped, ..) => stuck("a signal has stopped it"),
        (_, Some(heard), _) => why_it_lived(state, heard),
        (_, _, []) => (
            "held",
            format!("{state}, held by something that Node does not list, such as an addon's handle."),
        ),
        (_, _, [only]) => ("held", format!("{state}, held by {}.", only.words)),
        (_, _, [first, ..]) => ("held", format!("{state}, held by {}, among others.", first.words)),
    }
}

fn why_it_lived(state: &str, Heard { signal, listeners, .. }: &Heard) -> (&'static str, String) {
    let origins = |turns: &[&Turn]| {
        let more = turns.len().saturating_sub(3);
        let named = turns.iter().take(3).map(|turn| turn.listener.origin());
        named.chain((more > 0).then(|| format!("{more} more"))).collect::<Vec<_>>().join(" and ")
    };
    // One that counts would have ended the process had it been alone, so any other is the reason.
    let (polite, others): (Vec<_>, Vec<_>) =
        listeners.iter().partition(|turn| turn.counted_listeners || turn.raised_again);
    match (&polite[..], &others[..]) {
        ([], []) => ("signal-swallowed", format!("{state}: {signal} was caught, though it had no listener.")),
        ([_, _, ..], []) => (
            "signal-left-to-others",
            format!(
                "{state}: at {signal}, {} each saw another listener, and left the ending to it.",
                origins(&polite)
            ),
        ),
        (culprits, []) | (_, culprits) => {
            let listener = if culprits.len() > 1 { "listeners" } else { "a listener" };
            let sentence = format!(
                "{state}: {signal} went to {listener} from {}, which did not end it.",
                origins(culprits)
            );
            ("signal-swallowed", sentence)
        }
    }
}

fn why_it_ended(state: &str, findings: &Findings) -> (&'static str, String) {
    let who = |place: &Option<Place>| place.as_ref().map_or("the program".to_owned(), Place::to_string);
    let after = optional(" after ", findings.signals.last().map(|heard| &heard.signal));
    match &findings.ended_by {
        Some(EndedBy::Program(Ender::ExitCall { function, place, via })) => {
            let via = optional(", used at ", via.as_ref().map(|via| format!("{via},")));
            let cut = if findings.unfinished.is_empty() && findings.holders.is_empty() {
                ""
            } else {
                ", before the clean-up was done"
            };
            ("exit-call", format!("{state}: {}{via} called process.{function}{after}{cut}.", who(place)))
        }
        Some(EndedBy::Program(Ender::Uncaught { origin, message, place })) => {
            let what =
                if origin == "unhandledRejection" { "handled the rejection" } else { "caught the error" };
            let place = optional(" from ", place.as_ref().map(Place::to_string));
            ("uncaught", format!("{state}: nothing {what} {}{place}.", quoted(message.as_bytes())))
        }
        Some(EndedBy::Program(Ender::EmptyLoop)) => {
            let is_set = findings.exit_code.as_ref().is_some_and(|code| code.place.is_some());
            let unsettled = findings.end == Some(UNSETTLED_AWAIT) && !is_set;
            let meanwhile = if unsettled { ", though a top-level await had not settled" } else { "" };
            ("empty-loop", format!("{state}: nothing held the event loop any more{after}{meanwhile}."))
        }
        Some(EndedBy::Signal { place: Some(place), .. }) => {
            ("signal", format!("{state}, which {place} raised."))
        }
        Some(EndedBy::Signal { signal, sender: Some(sender), .. }) => {
            ("signal", format!("{state}{}.", from(signal, Some(sender))))
        }
        Some(EndedBy::Signal { .. }) => {
            ("signal", format!("{state}. Nothing caught the signal, so its sender is not known."))
        }
        None => (
            "unknown",
            format!("{state}, and went around the exit sequence, as process.execve or _exit does."),
        ),
    }
}
