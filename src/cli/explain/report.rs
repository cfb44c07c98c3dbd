//! Prints an explanation, for a terminal or as JSON.

use std::collections::BTreeSet;
use std::ops::Range;

use anstream::println;
use anstyle::Style;
use serde_json::{Value, json};
use similar::{Algorithm, capture_diff_slices};

use super::Explanation;
use super::cause::UNKNOWN;
use super::parting::{Both, Parting};
use super::timeline::{Lists, Step, Timeline};
use crate::cases::describe_difference;
use crate::cases::runner::Outcome;
use crate::observe::trace::record::Kind;
use crate::observe::trace::wording::optional;
use crate::observe::trace::wording::shortened;
use crate::support::terminal::{BAD, BOLD, DIM, GOOD, safe, safe_path};

const STEPS_BEFORE: usize = 14;
const STEPS_AFTER: usize = 14;
const STEPS_WHEN_AGREED: usize = 200;
const ENTRIES_SHOWN: usize = 20;
const COLUMN: usize = 52;

impl Explanation {
    pub fn print(&self) {
        let (case, subject) = (safe_path(&self.case), self.subject_name);
        let Some(cause) = &self.cause else {
            println!("{GOOD}{subject} and Node agree{GOOD:#} on {case}.\n");
            // Only Node knows the lines of a stock binary's steps.
            return print_timeline(if self.stock { &self.timelines.node } else { &self.timelines.subject });
        };
        println!("{BAD}{subject} and Node part{BAD:#} on {case}.");
        if let Some(parting) = self.parting {
            self.print_side_by_side(parting);
            self.print_lists(parting);
        }
        let difference =
            describe_difference(("Node", &self.outcomes.node), (subject, &self.outcomes.subject));
        if self.outcomes.subject.same_as(&self.outcomes.node) {
            println!("\nBoth print the same and end alike, but they call different listeners.");
        } else {
            println!("\n{}", difference.join("\n"));
        }
        let label = if cause.kind == UNKNOWN { "" } else { "Cause: " };
        println!("\n{BOLD}{label}{BOLD:#}{}", safe(&cause.sentence));
    }

    fn print_side_by_side(&self, parting: Parting) {
        let timelines = self.timelines.as_ref();
        let texts = |timeline: &Timeline, range: Range<usize>| -> Vec<String> {
            let shown = range.filter(|&index| self.both_record(&timeline.steps[index]));
            shown
                .filter_map(|index| timeline.words(index))
                .map(|(text, _)| shortened(&safe(text), COLUMN))
                .collect()
        };
        let before = timelines
            .zip(parting.point)
            .map(|(timeline, at)| texts(timeline, at.saturating_sub(STEPS_BEFORE * 4)..at));
        let here = timelines.zip(parting.point).map(|(timeline, at)| texts(timeline, at..at + 1).concat());
        let after = timelines
            .zip(parting.point)
            .map(|(timeline, at)| texts(timeline, at + 1..timeline.steps.len().min(at + STEPS_AFTER * 4)));
        let (mut before, mut after) = (aligned(before), aligned(after));
        let elision = || Both { subject: "...".to_owned(), node: "...".to_owned() };
        if before.len() > STEPS_BEFORE {
            before.splice(..before.len() - STEPS_BEFORE, [elision()]);
        }
        if after.len() > STEPS_AFTER {
            after.splice(STEPS_AFTER.., [elision()]);
        }
        let heading = Both { subject: self.subject_name.to_owned(), node: "Node".to_owned() };
        let rows = before.iter().chain([&heading, &here]).chain(&after);
        let width = rows.map(|row| row.subject.chars().count()).max().unwrap_or(0);
        let print_row = |mark: char, style: Style, row: &Both<String>| {
            println!(
                "{style}{}{style:#}",
                format!("{mark} {:width$} | {}", row.subject, row.node).trim_end()
            );
        };
        println!();
        print_row(' ', BOLD, &heading);
        before.iter().for_each(|row| print_row(' ', Style::new(), row));
        print_row('>', BAD, &here);
        after.iter().for_each(|row| print_row(' ', DIM, row));
    }

    /// A kind of step that only one side can record would look like a difference.
    fn both_record(&self, step: &Step) -> bool {
        match step {
            Step::Event(Kind::Raise { .. }) => self.stock,
            Step::Event(Kind::Emit { event, .. }) if self.stock => {
                let listened = |timeline: &Timeline| timeline.registration(event, 1).is_some();
                listened(&self.timelines.node) || listened(&self.timelines.subject)
            }
            _ => true,
        }
    }

    fn lists(&self, parting: Parting) -> Both<Lists<'_>> {
        self.timelines.as_ref().zip(parting.point).map(|(timeline, at)| timeline.lists_after(at + 1))
    }

    fn print_lists(&self, parting: Parting) {
        let lists = self.lists(parting);
        let two_sides = self.timelines.subject.has_two_sides();
        let events: BTreeSet<_> = lists.subject.keys().chain(lists.node.keys()).collect();
        if events.is_empty() {
            println!("\nNeither has a listener at that point.");
        }
        for event in events {
            println!("\n{BOLD}{} listeners at that point{BOLD:#}", safe(event));
            let names = Both { subject: self.subject_name, node: "Node" };
            let sides = names.zip(self.timelines.as_ref()).zip(lists.as_ref());
            for ((name, timeline), lists) in [sides.subject, sides.node] {
                let list = lists.get(event).map_or(&[][..], Vec::as_slice);
                println!("  {name}:{}", if list.is_empty() { " none" } else { "" });
                for entry in
                    list.iter().take(ENTRIES_SHOWN).filter_map(|&id| timeline.registration(event, id))
                {
                    let side = entry.side.as_ref().filter(|_| two_sides).map(|side| format!("[{side}]"));
                    let site = optional(", registered at ", entry.site.as_ref());
                    println!("    {}", safe(entry.label() + &optional(" ", side) + &site));
                }
                if list.len() > ENTRIES_SHOWN {
                    println!("    ... and {} more", list.len() - ENTRIES_SHOWN);
                }
            }
        }
    }

    pub fn json(&self) -> Value {
        let lists = self.parting.map(|parting| self.lists(parting));
        let side = |timeline: &Timeline, outcome: &Outcome, at: Option<usize>, lists: Option<&Lists>| {
            let steps =
                |range: Range<usize>| range.filter_map(|index| timeline.words(index)).collect::<Vec<_>>();
            let all = steps(0..timeline.steps.len()).into_iter();
            json!({
                "end": outcome.end,
                "stdout": String::from_utf8_lossy(&outcome.stdout),
                "stderr": String::from_utf8_lossy(&outcome.stderr),
                "timeline": all.map(|(text, site)| json!({"text": text.trim_start(), "site": site})).collect::<Value>(),
                "parts_at": at.map(|at| steps(0..at).len()),
                "listeners": lists.map(|lists| lists_json(timeline, lists)),
            })
        };
        let point = self.parting.map(|parting| parting.point);
        let Self { timelines, outcomes, .. } = self;
        json!({
            "format": "procstate-explain",
            "version": 1,
            "case": self.case.to_string_lossy(),
            "compared": self.subject_name,
            "verdict": if self.cause.is_some() { "diverged" } else { "match" },
            "cause": self.cause,
            "warnings": self.warnings,
            "subject": side(&timelines.subject, &outcomes.subject, point.map(|at| at.subject), lists.as_ref().map(|lists| &lists.subject)),
            "node": side(&timelines.node, &outcomes.node, point.map(|at| at.node), lists.as_ref().map(|lists| &lists.node)),
        })
    }
}

fn lists_json(timeline: &Timeline, lists: &Lists) -> Value {
    let list = |event: &str, numbers: &[u64]| -> Value {
        let entries = numbers.iter().filter_map(|&number| timeline.registration(event, number));
        entries
            .map(|entry| json!({"number": entry.id, "once": entry.once, "function": entry.function, "side": entry.side, "site": entry.site}))
            .collect()
    };
    lists.iter().map(|(event, numbers)| (*event, list(event, numbers))).collect()
}

/// Rows in which equal texts stand side by side.
fn aligned(texts: Both<Vec<String>>) -> Vec<Both<String>> {
    let mut rows = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &texts.subject, &texts.node) {
        let (_, subject, node) = operation.as_tag_tuple();
        let stretch = texts.as_ref().zip(Both { subject, node }).map(|(texts, range)| &texts[range]);
        let height = stretch.subject.len().max(stretch.node.len());
        rows.extend((0..height).map(|row| stretch.map(|texts| texts.get(row).cloned().unwrap_or_default())));
    }
    rows
}

fn print_timeline(timeline: &Timeline) {
    let mut steps = (0..timeline.steps.len()).filter_map(|index| timeline.words(index));
    for (text, site) in steps.by_ref().take(STEPS_WHEN_AGREED) {
        println!("  {}{DIM}{}{DIM:#}", safe(text), safe(optional("  at ", site)));
    }
    let rest = steps.count();
    if rest > 0 {
        println!("  ... and {rest} more steps, which --json lists");
    }
}
