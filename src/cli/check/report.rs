//! The result of one case, and its words.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::cases::{
    Case, Diagnosis, Expected, Judgement, Marks, OtherRuntime, Place, Verdict, describe_difference,
    describe_shortfall, describe_unfinished, listed_sleeps,
};
use crate::cli::junit::TestCase;
use crate::cli::standing::Standing;
use crate::support::terminal::{DIM, WARN, safe, safe_lines, safe_path};

pub struct Report<'a> {
    pub case: &'a Case,
    pub runtime: Option<&'a OtherRuntime>,
    /// Whether the case runs a `command`, which no runtime has a part in.
    pub is_command: bool,
    pub marks: Marks,
    /// `None` if the case was skipped.
    pub judgement: anyhow::Result<Option<Judgement>>,
    /// Of a time-out.
    pub diagnosis: Option<Diagnosis>,
    pub time: Duration,
}

impl Report<'_> {
    pub fn judged(&self) -> Option<&Judgement> {
        self.judgement.as_ref().ok()?.as_ref()
    }

    pub fn place(&self) -> Option<&Place> {
        self.judged()?.place.as_ref()
    }

    fn classify(&self) -> (&'static str, Standing) {
        match self.judged().map(|judgement| judgement.verdict) {
            Some(Verdict::Match) => ("match", Standing::Passed),
            Some(Verdict::Blessed) => ("blessed", Standing::Passed),
            Some(Verdict::KnownDivergence) => ("known-divergence", Standing::Passed),
            Some(Verdict::NodeVaries) => ("node-varies", Standing::Undecided),
            Some(Verdict::Diverged) => ("diverged", Standing::Failed),
            Some(Verdict::TimedOut) => ("timed-out", Standing::Failed),
            Some(Verdict::WaitFailed) => ("wait-failed", Standing::Failed),
            Some(Verdict::StepFailed) => ("step-failed", Standing::Failed),
            Some(Verdict::NoLongerDiverges) => ("no-longer-diverges", Standing::Failed),
            None if self.judgement.is_ok() => ("skipped", Standing::Undecided),
            None => ("error", Standing::Error),
        }
    }

    /// The verdict's name in every format.
    pub fn verdict(&self) -> &'static str {
        self.classify().0
    }

    pub fn standing(&self) -> Standing {
        self.classify().1
    }

    /// The name of what was under test.
    pub fn subject(&self) -> String {
        let own = if self.is_command { "the command" } else { "procstate" };
        safe(self.runtime.map_or(own, |runtime| &runtime.name))
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.judged().into_iter().flat_map(|judgement| &judgement.warnings).map(safe)
    }

    /// Styled lines that explain the verdict.
    fn details(&self) -> Vec<String> {
        let failed_at =
            self.judged().map(|judgement| &judgement.failed_at).filter(|sleeps| !sleeps.is_empty());
        let sleeps = failed_at
            .map(|sleeps| format!("it failed with a sleep of {}; the first time:", listed_sleeps(sleeps)));
        sleeps
            .into_iter()
            .chain(self.fault())
            .chain(self.diagnosis.iter().flat_map(Diagnosis::lines))
            .collect()
    }

    fn fault(&self) -> Vec<String> {
        let Judgement { verdict, expected, differing, runs, in_node_order, .. } = match &self.judgement {
            Ok(Some(judgement)) => judgement,
            Ok(None) => return vec!["it runs a command, in which no runtime has a part".to_owned()],
            Err(error) => return safe_lines(format!("{error:#}")).lines().map(String::from).collect(),
        };
        let known = safe(self.marks.known_divergence.as_deref().unwrap_or_default());
        match (verdict, expected, differing) {
            (Verdict::Match, Expected::Node(_), _) => {
                Vec::from_iter(self.marks.race.as_ref().map(|reason| {
                    format!(
                        "a race ({}): {in_node_order} of {runs} runs gave an order that Node also gave",
                        safe(reason)
                    )
                }))
            }
            (Verdict::KnownDivergence, ..) => vec![known],
            (Verdict::NoLongerDiverges, ..) => {
                vec![format!("it matches now, so remove its known-divergence mark ({known})")]
            }
            (Verdict::NodeVaries, Expected::Node(node), Some(other)) => {
                describe_difference(("Node", node), ("Node's later run", other))
            }
            (_, Expected::Node(node), Some(other)) => {
                describe_difference(("Node", node), (&self.subject(), other))
            }
            (_, Expected::Node(node), None) if node.stuck.is_some() => describe_unfinished("Node", node),
            (_, Expected::Node(_), None) => {
                vec!["Node itself timed out; make the case end, or raise --timeout".to_owned()]
            }
            (Verdict::Blessed, Expected::Stated(stated), _) if stated.states_nothing() => Vec::new(),
            (_, Expected::Stated(stated), Some(other)) => describe_shortfall(stated, &self.subject(), other),
            (_, Expected::Stated(_), None) => Vec::new(),
        }
    }

    pub fn test_case(&self) -> TestCase {
        TestCase {
            name: safe_path(&self.case.name),
            time: self.time,
            standing: self.standing(),
            verdict: self.verdict().to_owned(),
            details: self.plain_details(),
            warnings: self.warnings().collect(),
        }
    }

    /// The details as plain text.
    pub fn plain_details(&self) -> String {
        anstream::adapter::strip_str(&self.details().join("\n")).to_string()
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let style = self.standing().style();
        write!(f, "{style}{:<11}{style:#} {}", self.verdict(), safe_path(&self.case.name))?;
        if let Some(Judgement { runs: runs @ 2.., matching, .. }) = self.judged() {
            write!(f, " {DIM}({matching} of {runs} runs match){DIM:#}")?;
        }
        if let Some(place) = self.place() {
            write!(f, " {DIM}({}){DIM:#}", safe(place.to_string()))?;
        }
        self.details().iter().try_for_each(|line| write!(f, "\n    {line}"))?;
        self.warnings().try_for_each(|warning| write!(f, "\n    {WARN}warning:{WARN:#} {warning}"))
    }
}

/// How many reports got each verdict that occurred.
pub fn tally<'a>(reports: impl IntoIterator<Item = &'a Report<'a>>) -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    for report in reports {
        *counts.entry(report.verdict()).or_default() += 1;
    }
    counts
}

/// How many of the built cases were compiled, and how many ran in Node.
pub fn places<'a>(reports: impl IntoIterator<Item = &'a Report<'a>>) -> (usize, usize) {
    let built = reports.into_iter().filter_map(Report::place);
    let (compiled, in_node): (Vec<_>, Vec<_>) = built.partition(|place| **place == Place::Compiled);
    (compiled.len(), in_node.len())
}

pub fn summary(reports: &[Report<'_>]) -> String {
    let counts: Vec<_> = tally(reports).iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    match reports.len() {
        0 => "no case falls in this shard".to_owned(),
        1 => format!("1 case: {}", counts.join(", ")),
        many => format!("{many} cases: {}", counts.join(", ")),
    }
}
