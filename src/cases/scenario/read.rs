//! Reads a scenario, and refuses a malformed one with the place of its fault.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use super::format::{End, MAX_TIMES, Scenario, Spawn, Step, VERSION};

const MAX_BYTES: u64 = 1 << 20;
const MAX_DEPTH: usize = 32;
const MAX_MS: u32 = 3_600_000;

impl Scenario {
    pub fn open(path: &Path) -> Result<Self> {
        let mut text = String::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text))
            .with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(&text).with_context(|| path.display().to_string())
    }

    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(expecting = "a scenario object")]
        struct Header {
            version: u64,
        }

        ensure!(text.len() as u64 <= MAX_BYTES, "a scenario may have at most {MAX_BYTES} bytes");
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let Header { version } = serde_json::from_str(text)?;
        ensure!(
            version == VERSION,
            "this is a version {version} scenario, and this procstate reads version {VERSION}"
        );
        let mut scenario: Self = serde_json::from_str(text).map_err(reword)?;
        // serde also takes an array for an object, and `{"load": null}`; the oracle reads neither.
        if let Some(path) = first_other_shape(&serde_json::from_str(text)?, &serde_json::to_value(&scenario)?)
        {
            bail!("scenario{path}: this is not the form that the value takes");
        }
        scenario.validate()?;
        Ok(scenario)
    }

    /// Checks the limits, and that each name stands for something that allows its use.
    pub fn validate(&mut self) -> Result<()> {
        ensure!(
            self.race.as_deref().map(str::trim) != Some(""),
            "race: give the reason why the order is open"
        );
        for (name, function) in &self.functions {
            check_times(function.times).with_context(|| format!("functions.{name}"))?;
        }
        let mut names =
            Names { functions: self.functions.keys().cloned().collect(), handles: HashMap::new() };
        self.visit(|step, _| {
            if let Some(name) = step.handle_made() {
                names.handles.entry(name.to_owned()).or_insert(step.kind());
            }
        });
        let mut first_fault = Ok(());
        self.visit(|step, place| {
            if first_fault.is_ok() {
                first_fault = check_limits(step, place.depth)
                    .and(names.check(step))
                    .with_context(|| place.path.to_owned());
            }
        });
        first_fault
    }
}

/// Puts the two messages of serde_json that say little about a scenario in its terms.
fn reword(error: serde_json::Error) -> anyhow::Error {
    let place = format!("at line {} column {}", error.line(), error.column());
    let message = error.to_string();
    if message.starts_with("recursion limit") {
        anyhow!("steps may nest at most {MAX_DEPTH} deep {place}")
    } else if error.is_syntax() {
        // The text is known to be JSON, so what failed is the form of a step.
        anyhow!("a step is \"load\" or an object with exactly one key {place}")
    } else {
        anyhow!(message.replacen("unknown variant", "unknown word", 1))
    }
}

/// The path of the first value that has one JSON type in the file and another when written out.
fn first_other_shape(given: &serde_json::Value, written: &serde_json::Value) -> Option<String> {
    use serde_json::Value::{Array, Null, Object};
    match (given, written) {
        (Array(given), Array(written)) => {
            (given.iter().zip(written).enumerate()).find_map(|(index, (given, written))| {
                Some(format!("[{index}]{}", first_other_shape(given, written)?))
            })
        }
        (Object(given), Object(written)) => given.iter().find_map(|(key, given)| match written.get(key) {
            Some(written) => Some(format!(".{key}{}", first_other_shape(given, written)?)),
            None => (*given == Null).then(|| format!(".{key}")),
        }),
        _ => (given != written).then(String::new),
    }
}

fn check_times(times: Option<u32>) -> Result<()> {
    ensure!(
        times.is_none_or(|times| (1..=MAX_TIMES).contains(&times)),
        "`times` must be from 1 to {MAX_TIMES}"
    );
    Ok(())
}

fn check_limits(step: &Step, depth: usize) -> Result<()> {
    ensure!(depth <= MAX_DEPTH, "steps may nest at most {MAX_DEPTH} deep");
    match step {
        Step::Wait(ms) => ensure!(*ms <= MAX_MS, "a wait may last at most {MAX_MS} ms"),
        Step::Timeout(timer) | Step::Interval(timer) => {
            ensure!((1..=MAX_MS).contains(&timer.ms), "`ms` must be from 1 to {MAX_MS}");
            check_times(timer.times)?;
        }
        Step::Spawn(Spawn { end: End::Never, due: true, .. }) => {
            bail!("a child that never ends cannot be due")
        }
        _ => {}
    }
    Ok(())
}

struct Names {
    functions: std::collections::HashSet<String>,
    /// The kind of step that makes each handle.
    handles: HashMap<String, &'static str>,
}

impl Names {
    fn check(&self, step: &Step) -> Result<()> {
        let kind = step.kind();
        if let Some(name) = step.function_used() {
            ensure!(self.functions.contains(name), "`functions` has no `{name}`");
        }
        if let Some(name) = step.handle_made() {
            let first = self.handles[name];
            ensure!(first == kind, "`{name}` already names a step of the kind `{first}`");
        }
        if let Some((name, allowed)) = step.handle_used() {
            let maker = self.handles.get(name).with_context(|| format!("no step has the name `{name}`"))?;
            ensure!(allowed.contains(maker), "`{kind}` does not apply to the {maker} `{name}`");
        }
        Ok(())
    }
}
