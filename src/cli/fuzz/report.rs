//! What a run of the fuzzer found, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::trial::Divergence;
use crate::cases::describe_difference;
use crate::support::terminal::{BAD, GOOD, WARN, safe_path};

const KINDS_PER_LINE: usize = 5;

pub struct Saved {
    pub case: u64,
    pub path: PathBuf,
    pub generated_steps: usize,
    pub divergence: Divergence,
}

impl Saved {
    fn saved_steps(&self) -> usize {
        self.divergence.sample.kinds.len()
    }

    fn document(&self) -> Value {
        json!({
            "case": self.case,
            "path": self.path.to_string_lossy(),
            "generated_steps": self.generated_steps,
            "saved_steps": self.saved_steps(),
            "steady": self.divergence.steady,
            "node": self.divergence.node.document(),
            "procstate": self.divergence.procstate.document(),
        })
    }
}

impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Divergence { node, procstate, steady, .. } = &self.divergence;
        let how_often = if *steady { "" } else { " in some runs" };
        writeln!(f, "{BAD}Case {} diverged{how_often}{BAD:#}", self.case)?;
        writeln!(f, "{}", describe_difference(("node", node), ("procstate", procstate)).join("\n"))?;
        write!(
            f,
            "Saved {} of its {} steps as {}",
            self.saved_steps(),
            self.generated_steps,
            safe_path(&self.path)
        )
    }
}

pub struct Report {
    pub matched: u64,
    pub compiled: u64,
    pub node_varies: Vec<u64>,
    pub divergences: Vec<Saved>,
    seed: u64,
    node_version: String,
    cases: u64,
    /// How many steps of each kind were generated.
    steps: BTreeMap<&'static str, u64>,
    time: Duration,
}

impl Report {
    pub fn new(seed: u64, node_version: &str, kinds: &[&'static str]) -> Self {
        Self {
            matched: 0,
            compiled: 0,
            node_varies: Vec::new(),
            divergences: Vec::new(),
            seed,
            node_version: node_version.to_owned(),
            cases: 0,
            steps: kinds.iter().map(|&kind| (kind, 0)).collect(),
            time: Duration::ZERO,
        }
    }

    /// Counts one case, which has steps of these kinds.
    pub fn count(&mut self, kinds: &[&'static str]) {
        self.cases += 1;
        kinds.iter().for_each(|kind| *self.steps.entry(kind).or_default() += 1);
    }

    pub fn finish(&mut self, time: Duration) {
        self.time = time;
        self.node_varies.sort_unstable();
        self.divergences.sort_by_key(|saved| saved.case);
    }

    fn cases_per_second(&self) -> f64 {
        self.cases as f64 / self.time.as_secs_f64()
    }

    pub fn document(&self) -> Value {
        json!({
            "format": "procstate-fuzz",
            "version": 1,
            "node": self.node_version,
            "seed": self.seed,
            "cases": self.cases,
            "matched": self.matched,
            "compiled": self.compiled,
            "node_varies": self.node_varies,
            "divergences": self.divergences.iter().map(Saved::document).collect::<Value>(),
            "steps": self.steps,
            "seconds": self.time.as_secs_f64(),
            "cases_per_second": self.cases_per_second(),
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let covered = self.steps.values().filter(|&&count| count > 0).count();
        writeln!(f, "Covered {covered} of {} kinds of step:", self.steps.len())?;
        let width = self.steps.keys().map(|kind| kind.len()).max().unwrap_or(0);
        let cells: Vec<_> =
            self.steps.iter().map(|(kind, count)| format!("  {count:>7} {kind:<width$}")).collect();
        for line in cells.chunks(KINDS_PER_LINE) {
            writeln!(f, "{}", line.concat().trim_end())?;
        }
        if !self.node_varies.is_empty() {
            writeln!(f, "{WARN}Node varied or timed out{WARN:#} on the cases {:?}", self.node_varies)?;
        }
        let Self { seed, cases, matched, node_version, .. } = self;
        let (diverged, varied) = (self.divergences.len(), self.node_varies.len());
        let style = if diverged == 0 { GOOD } else { BAD };
        writeln!(
            f,
            "\n{style}{matched} matched, {diverged} diverged, {varied} on which Node varies{style:#}"
        )?;
        if self.compiled > 0 {
            writeln!(f, "{} of the {cases} programs were compiled", self.compiled)?;
        }
        let (seconds, rate) = (self.time.as_secs_f64(), self.cases_per_second());
        write!(
            f,
            "Seed {seed}, Node {node_version}: {cases} run in {seconds:.1} s, {rate:.1} cases per second"
        )
    }
}
