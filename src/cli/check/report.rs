//! The result of one case, and its words.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::case::{Case, Judgement, Marks, Verdict, describe_difference};
use crate::terminal::{BAD, DIM, GOOD, WARN, safe, safe_lines, safe_path};

pub struct Report<'a> {
    pub case: &'a Case,
    pub marks: Marks,
    pub judgement: anyhow::Result<Judgement>,
    pub time: Duration,
}

/// What a result means for the exit status and for JUnit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Passed,
    Undecided,
    Failed,
    Error,
}

impl Report<'_> {
    fn classify(&self) -> (&'static str, Standing) {
        match self.judgement.as_ref().map(|judgement| judgement.verdict) {
            Ok(Verdict::Match) => ("match", Standing::Passed),
            Ok(Verdict::KnownDivergence) => ("known-divergence", Standing::Passed),
            Ok(Verdict::NodeVaries) => ("node-varies", Standing::Undecided),
            Ok(Verdict::Diverged) => ("diverged", Standing::Failed),
            Ok(Verdict::TimedOut) => ("timed-out", Standing::Failed),
            Ok(Verdict::NoLongerDiverges) => ("no-longer-diverges", Standing::Failed),
            Err(_) => ("error", Standing::Error),
        }
    }

    /// The verdict's name in every format.
    pub fn verdict(&self) -> &'static str {
        self.classify().0
    }

    pub fn standing(&self) -> Standing {
        self.classify().1
    }

    /// Styled lines that explain the verdict.
    fn details(&self) -> Vec<String> {
        let judgement = match &self.judgement {
            Ok(judgement) => judgement,
            Err(error) => return safe_lines(format!("{error:#}")).lines().map(String::from).collect(),
        };
        let Judgement { verdict, expected, differing, runs, in_node_order, .. } = judgement;
        let known = safe(self.marks.known_divergence.as_deref().unwrap_or_default());
        match (verdict, differing) {
            (Verdict::Match, _) => Vec::from_iter(self.marks.race.as_ref().map(|reason| {
                format!(
                    "a race ({}): {in_node_order} of {runs} runs gave an order that Node also gave",
                    safe(reason)
                )
            })),
            (Verdict::KnownDivergence, _) => vec![known],
            (Verdict::NoLongerDiverges, _) => {
                vec![format!("it matches now, so remove its known-divergence mark ({known})")]
            }
            (Verdict::NodeVaries, Some(other)) => {
                describe_difference(("Node", expected), ("Node's later run", other))
            }
            (_, Some(other)) => describe_difference(("Node", expected), ("procstate", other)),
            (_, None) => vec!["Node itself timed out; make the case end, or raise --timeout".to_owned()],
        }
    }

    /// The same lines as plain text.
    pub fn plain_details(&self) -> String {
        anstream::adapter::strip_str(&self.details().join("\n")).to_string()
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let style = match self.standing() {
            Standing::Passed => GOOD,
            Standing::Undecided => WARN,
            Standing::Failed | Standing::Error => BAD,
        };
        write!(f, "{style}{:<11}{style:#} {}", self.verdict(), safe_path(&self.case.name))?;
        if let Ok(Judgement { runs: runs @ 2.., matching, .. }) = self.judgement {
            write!(f, " {DIM}({matching} of {runs} runs match){DIM:#}")?;
        }
        self.details().iter().try_for_each(|line| write!(f, "\n    {line}"))
    }
}

/// How many cases got each verdict that occurred.
pub fn tally(reports: &[Report<'_>]) -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    for report in reports {
        *counts.entry(report.verdict()).or_default() += 1;
    }
    counts
}

pub fn summary(reports: &[Report<'_>]) -> String {
    let counts: Vec<_> = tally(reports).iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    let noun = if reports.len() == 1 { "case" } else { "cases" };
    format!("{} {noun}: {}", reports.len(), counts.join(", "))
}
