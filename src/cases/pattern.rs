//! Expected text, in which `[..]` stands for any characters within a line, and a line of `...` for any lines.

use std::time::{Duration, Instant};

use similar::DiffOp;
use similar::algorithms::{Capture, myers};

const ANY_CHARACTERS: &str = "[..]";
const ANY_LINES: &str = "...";

/// After this long, the search for the lines that still match settles for fewer.
const ALIGNING_TIME: Duration = Duration::from_secs(1);

pub fn matches(pattern: &str, text: &[u8]) -> bool {
    let pattern = pattern_lines(pattern);
    let runs: Vec<_> = pattern.split(Line::is_any_lines).collect();
    fits(&runs, &lines(text))
}

/// A pattern that matches `text`, with each line of `pattern` that still does.
pub fn updated(pattern: &str, text: &[u8]) -> String {
    if matches(pattern, text) {
        return pattern.to_owned();
    }
    let (old, new) = (pattern_lines(pattern), lines(text));
    let mut alignment = Capture::new();
    let deadline = Some(Instant::now() + ALIGNING_TIME);
    let Ok(()) = myers::diff_deadline(&mut alignment, &new, 0..new.len(), &old, 0..old.len(), deadline);
    let (mut result, mut old_done, mut new_done) = (String::new(), 0, 0);
    for operation in alignment.ops() {
        if let DiffOp::Equal { old_index: new_at, new_index: old_at, len } = *operation {
            result += &rewritten(&old[old_done..old_at], &new[new_done..new_at]);
            result.extend(old[old_at..old_at + len].iter().map(|line| line.0));
            (old_done, new_done) = (old_at + len, new_at + len);
        }
    }
    result + &rewritten(&old[old_done..], &new[new_done..])
}

/// Replaces pattern lines that match nothing. A `...` among them goes on standing for what its
/// neighbours do not account for.
fn rewritten(old: &[Line<'_>], new: &[&[u8]]) -> String {
    let literal = |lines: &[&[u8]]| literal(&lines.concat());
    let (Some(first), Some(last)) =
        (old.iter().position(Line::is_any_lines), old.iter().rposition(Line::is_any_lines))
    else {
        return literal(new);
    };
    let (before, rest) = new.split_at(first.min(new.len()));
    let (between, after) = rest.split_at(rest.len().saturating_sub(old.len() - 1 - last));
    let up_to_any_lines = |lines: &[&[u8]], any_lines: &Line<'_>| match lines.last() {
        Some(unended) if !unended.ends_with(b"\n") => literal(lines),
        _ => literal(lines) + any_lines.0,
    };
    let mut result = up_to_any_lines(before, &old[first]);
    // Nothing tells which lines took the place of those between two `...`, so all are kept.
    if first < last && !between.is_empty() {
        result += &up_to_any_lines(between, &old[last]);
    }
    result + &literal(after)
}

/// A case file holds only UTF-8, so other bytes become wildcards.
fn literal(text: &[u8]) -> String {
    let wildcard = |invalid: &[u8]| if invalid.is_empty() { "" } else { ANY_CHARACTERS };
    text.utf8_chunks().flat_map(|chunk| [chunk.valid(), wildcard(chunk.invalid())]).collect()
}

/// A line of a pattern, with its line end.
struct Line<'a>(&'a str);

impl Line<'_> {
    fn is_any_lines(&self) -> bool {
        self.0.trim_end_matches('\n') == ANY_LINES
    }
}

impl PartialEq<&[u8]> for Line<'_> {
    fn eq(&self, line: &&[u8]) -> bool {
        let runs: Vec<_> = self.0.split(ANY_CHARACTERS).map(str::as_bytes).collect();
        !self.is_any_lines() && self.0.ends_with('\n') == line.ends_with(b"\n") && fits(&runs, line)
    }
}

fn pattern_lines(pattern: &str) -> Vec<Line<'_>> {
    pattern.split_inclusive('\n').map(Line).collect()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Whether `items` is these runs in order, with anything between each two.
fn fits<P: PartialEq<T>, T>(runs: &[&[P]], items: &[T]) -> bool {
    let [first, middle @ .., last] = runs else { return runs == [items] };
    let Some(inner_end) = items.len().checked_sub(last.len()).filter(|&end| end >= first.len()) else {
        return false;
    };
    let mut rest = &items[first.len()..inner_end];
    let mut occurs = |run: &[P]| {
        let found = rest.windows(run.len()).position(|window| run == window);
        found.map(|at| rest = &rest[at + run.len()..]).is_some()
    };
    *first == &items[..first.len()]
        && *last == &items[inner_end..]
        && middle.iter().all(|run| run.is_empty() || occurs(run))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn wildcards_match_what_they_stand_for() {
        for (pattern, text, expected) in [
            ("port [..]\n", "port 8080\n", true),
            ("port [..]\n", "port \n", true),
            ("port [..]\n", "port 1\nmore\n", false),
            ("port [..]", "port 1\n", false),
            ("a[..]b[..]a\n", "abba\n", true),
            ("ab[..]ba\n", "aba\n", false),
            ("a\n...\nz\n", "a\nz\n", true),
            ("a\n...\nz\n", "a\nz\nb\nz\n", true),
            ("a\n...\nz\n", "a\nz\nb\n", false),
            ("...\nb\n...", "a\nb\nno line end", true),
            ("wait...\n", "waiting\n", false),
            ("a\n", "a", false),
            ("", "\n", false),
        ] {
            assert_eq!(matches(pattern, text.as_bytes()), expected, "{pattern:?} on {text:?}");
        }
    }

    #[test]
    fn an_update_keeps_the_wildcards_that_still_match() {
        assert_eq!(updated("pid [..]\nold [..]\n", b"new\npid 7\nbye \xff\n"), "new\npid [..]\nbye [..]\n");
        assert_eq!(updated("up\n...\nbye\n", b"up\n1\n2\nciao\n"), "up\n...\nciao\n");
        assert_eq!(updated("...\nbye\n...\n", b"1\n2\n"), "...\n1\n2\n...\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn an_updated_pattern_always_matches(
            pattern in r"(a|b|\n|\[\.\.\]|\.\.\.\n|\.\.\.){0,10}",
            text in r"(a|b|\n|\n|\.\.\.){0,10}",
        ) {
            prop_assert!(matches(&updated(&pattern, text.as_bytes()), text.as_bytes()));
        }
    }
}
