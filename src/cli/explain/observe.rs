//! Runs each side with a trace.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::cases::runner::{Invocation, Outcome, Runner};
use crate::observe::observer::{self, Observer, Purpose};
use crate::observe::trace::reader::Reader;
use crate::observe::trace::record::Kind;

/// A program that varies gets this many tries to repeat its unobserved run.
const TRIES: usize = 3;
pub const MAX_EVENTS: usize = 500_000;

/// A command that writes a trace, and where to.
pub struct Observed {
    pub invocation: Invocation,
    pub trace: PathBuf,
}

pub struct Observation {
    pub outcome: Outcome,
    pub events: Vec<Kind>,
    /// Whether it printed and ended as the unobserved run did.
    pub faithful: bool,
    /// Whether `events` is only the start of a longer trace.
    pub cut_short: bool,
}

impl Observation {
    /// Leaves out a list that the other side's observer cannot see.
    pub fn forget_list(&mut self, name: &str) {
        self.events.retain(|step| match step {
            Kind::Add(added) => added.event != name,
            Kind::Remove { event, .. }
            | Kind::Emit { event, .. }
            | Kind::Call { event, .. }
            | Kind::Emitted { event } => event != name,
            _ => true,
        });
    }
}

impl Observed {
    pub fn procstate(plain: &Invocation, scratch: &Path) -> Self {
        let trace = scratch.join("procstate.jsonl");
        Self { invocation: plain.clone().env("PROCSTATE_TRACE", &trace), trace }
    }

    /// A stock binary that was linked with the observer.
    pub fn stock(invocation: Invocation) -> Self {
        Self { trace: invocation.program.with_added_extension("jsonl"), invocation }
    }

    /// A variable, unlike a flag, can be taken back before the program or its children see it.
    pub fn node(plain: &Invocation, scratch: &Path) -> Result<Self> {
        let observer = Observer::at(scratch);
        observer.write(Purpose::Timeline, false).context("cannot write the observer")?;
        let stated =
            plain.env.iter().rfind(|(name, _)| name == observer::VARIABLE).map(|(_, value)| value.clone());
        let own = stated.or_else(|| std::env::var_os(observer::VARIABLE));
        let invocation = plain.clone().env(observer::VARIABLE, observer.options(own.as_deref()));
        Ok(Self { invocation, trace: scratch.join("timeline.jsonl") })
    }

    pub fn run(&self, runner: &Runner, is_faithful: impl Fn(&Outcome) -> bool) -> Result<Observation> {
        let mut outcome = runner.run(&self.invocation)?;
        for _ in 1..TRIES {
            if !is_faithful(&outcome) {
                outcome = runner.run(&self.invocation)?;
            }
        }
        let mut events = self.events()?;
        let cut_short = events.len() > MAX_EVENTS;
        events.truncate(MAX_EVENTS);
        Ok(Observation { faithful: is_faithful(&outcome), outcome, events, cut_short })
    }

    fn events(&self) -> Result<Vec<Kind>> {
        // A binary with no use for procstate links none of it, and one that dies early writes nothing.
        if !self.trace.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(Vec::new());
        }
        let mut reader = Reader::open(&self.trace)?;
        let mut events = Vec::new();
        while events.len() <= MAX_EVENTS
            && let Some(record) = reader.read()?
        {
            events.push(record.kind);
        }
        Ok(events)
    }
}
