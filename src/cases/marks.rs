//! What a case says about how it should be judged.

use std::path::Path;

use anyhow::{Context, bail, ensure};

use crate::cases::runner::Outcome;

/// Each mark holds its reason.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// The case is expected to diverge, and fails once it stops.
    pub known_divergence: Option<String>,
    /// Timing decides the order of its lines, so the same lines in any order match.
    pub race: Option<String>,
    /// It is meant to die of an uncaught error, so that draws no warning.
    pub uncaught: Option<String>,
    /// It is built with `--compiled`.
    pub compiled: Option<String>,
}

impl Marks {
    /// Whether two runs of the case give the same result.
    pub fn agree(&self, one: &Outcome, other: &Outcome) -> bool {
        if self.race.is_some() { one.same_in_any_order(other) } else { one.same_as(other) }
    }

    /// Reads each `// procstate: MARK REASON` among the comments that open a JavaScript or TypeScript file.
    pub fn from_header(path: &Path) -> anyhow::Result<Self> {
        let source = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(&String::from_utf8_lossy(&source))
    }

    fn parse(source: &str) -> anyhow::Result<Self> {
        let mut marks = Self::default();
        let lines = source.trim_start_matches('\u{feff}').lines().map(str::trim);
        let header =
            lines.take_while(|line| line.is_empty() || line.starts_with("//") || line.starts_with("#!"));
        for (line, number) in header.zip(1..) {
            let Some(directive) = line.trim_start_matches('/').trim_start().strip_prefix("procstate:") else {
                continue;
            };
            let directive = directive.trim_start();
            let (name, reason) = directive.split_once(char::is_whitespace).unwrap_or((directive, ""));
            let mark = match name {
                "known-divergence" => &mut marks.known_divergence,
                "race" => &mut marks.race,
                "uncaught" => &mut marks.uncaught,
                "compiled" => &mut marks.compiled,
                _ => bail!(
                    "line {number}: unknown directive `{name}`; expected compiled, known-divergence, race or uncaught"
                ),
            };
            ensure!(!reason.is_empty(), "line {number}: `{name}` needs a reason after it");
            *mark = Some(reason.trim_start().to_owned());
        }
        Ok(marks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_header_counts() {
        let source =
            "#!/usr/bin/env node\n\n//procstate:  race  two timers\nrun();\n// procstate: nonsense\n";
        assert_eq!(
            Marks::parse(source).unwrap(),
            Marks { race: Some("two timers".into()), ..Marks::default() }
        );
    }

    #[test]
    fn a_bad_directive_names_its_line() {
        let error = |source| Marks::parse(source).unwrap_err().to_string();
        assert!(error("// a\n// procstate: flaky x").starts_with("line 2: unknown directive `flaky`"));
        assert_eq!(error("// procstate: race \r\n"), "line 1: `race` needs a reason after it");
    }
}
