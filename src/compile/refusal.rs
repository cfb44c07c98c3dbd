//! Reads scriptc's diagnostics, and words them for the sources as the user wrote them.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use similar::{DiffOp, TextDiff};

/// Words of a diagnostic, and what usually helps. The first that fits is given.
const CURES: &[(&str, &str)] = &[
    ("(nothing installed resolves it)", "install the package, with `npm install`"),
    ("Could not find a declaration file", "install its types with `npm install --save-dev @types/NAME`"),
    (
        "module is not supported",
        "make the calls in a .mjs file, and call that file's functions through #island or as a package",
    ),
    (
        "' module (",
        "make the calls in a .mjs file, and call that file's functions through #island or as a package",
    ),
    (
        "into dynamically-executed",
        "pass plain data, a function or an instance, such as `[...items]` for a generator",
    ),
    (
        "extending classes not declared",
        "declare the class by a name of its own, as in `class Job extends Base {}`",
    ),
    ("checked cast of 'any'", "leave out the cast, and use the value as it is"),
    ("an 'any' value where", "declare what takes it as `any`, so that the value stays the package's own"),
    ("write of non-string data", "write it as text, with `${value}`"),
    ("'Error.stack'", "compiled errors have no stack, so print `String(error)`"),
    (
        "function values into 'unknown' slots",
        "give the listener's parameters the type `unknown`, `string`, `number` or `Error`, and return nothing",
    ),
    ("on type 'Emitter'", "make that call a statement of its own, on `process`"),
    ("'process' is part of", "name `process` at each use, in place of passing it as a value"),
    ("'process.on(", "listen to this event in a package or an #island module"),
    ("'process.", "use it in a package or an #island module, where all of Node's `process` is there"),
    (
        "has no scriptc lowering",
        "write it in another way, or in a package or an #island module, which run on Node",
    ),
    (
        "SC2011",
        "give the value a type, or `unknown` and a cast: only a program that imports a package can hold an `any`",
    ),
    ("SC0001", "scriptc checks types, as Node does not, so correct the type or cast the value"),
];

/// One error, as in `app.ts:3:7 - error SC0001: Type ...`.
pub struct Diagnostic<'a> {
    pub file: &'a Path,
    pub line: usize,
    pub column: usize,
    /// The code and the message's first line.
    pub message: &'a str,
}

impl<'a> Diagnostic<'a> {
    fn parse(heading: &'a str) -> Option<Self> {
        let (place, message) = heading.split_once(" - error ").filter(|_| heading.starts_with('/'))?;
        let (rest, column) = place.rsplit_once(':')?;
        let (file, line) = rest.rsplit_once(':')?;
        Some(Self { file: Path::new(file), line: line.parse().ok()?, column: column.parse().ok()?, message })
    }
}

pub fn diagnostics(report: &str) -> impl Iterator<Item = Diagnostic<'_>> {
    report.lines().filter_map(Diagnostic::parse)
}

/// scriptc's `report` with the user's own text and columns in it, and a cure after each error that has one.
pub fn reworded(report: &str) -> String {
    let mut lines = report.lines().peekable();
    let mut text = String::new();
    while let Some(line) = lines.next() {
        let Some(diagnostic) = Diagnostic::parse(line) else {
            _ = writeln!(text, "{line}");
            continue;
        };
        // The count of errors at the end is the only other line that is not indented.
        let body = std::iter::from_fn(|| lines.next_if(|line| line.is_empty() || line.starts_with(' ')));
        text += &reword(&diagnostic, &body.collect::<Vec<_>>());
    }
    text
}

/// The number and the text in a quoted line of source, `  12 | text`. The marks under one have no number.
fn quoted(line: &str) -> Option<(&str, Option<usize>, &str)> {
    let (gutter, text) = line.split_once(" | ")?;
    let number = gutter.trim().parse().ok();
    (number.is_some() || gutter.trim().is_empty()).then_some((gutter, number, text))
}

fn reword(diagnostic: &Diagnostic<'_>, body: &[&str]) -> String {
    let Diagnostic { file, line, column, message } = *diagnostic;
    let source = fs::read_to_string(file).unwrap_or_default();
    let written = |number: usize| source.trim_start_matches('\u{feff}').lines().nth(number - 1);
    let compiled = body.iter().filter_map(|row| quoted(row)).find(|(_, number, _)| *number == Some(line));
    let place = |index: usize| match (compiled, written(line)) {
        (Some((_, _, compiled)), Some(written)) => place_before_edits(compiled, written, index),
        _ => index,
    };
    let start = place(column - 1);

    let mut text = format!("{}:{line}:{} - error {message}\n", file.display(), start + 1);
    for row in body {
        _ = match quoted(row) {
            Some((gutter, Some(number), shown)) => {
                writeln!(text, "{gutter} | {}", written(number).unwrap_or(shown))
            }
            Some((gutter, None, marks)) => {
                let width = place(marks.len() - 1).saturating_sub(start);
                writeln!(text, "{gutter} | {}^{}", " ".repeat(start), "~".repeat(width))
            }
            None => writeln!(text, "{row}"),
        };
    }
    let cure = CURES.iter().find(|(words, _)| message.contains(words));
    format!("{}\n{}\n", text.trim_end(), cure.map_or(String::new(), |(_, cure)| format!("  cure: {cure}\n")))
}

/// Where the UTF-16 unit at `index` of a rewritten line was in the line as it was written.
fn place_before_edits(rewritten: &str, written: &str, index: usize) -> usize {
    let (old, new) = (words(written), words(rewritten));
    let units = |words: &[&str]| words.iter().map(|word| word.encode_utf16().count()).sum::<usize>();
    let diff = TextDiff::from_slices(&old, &new);
    let holding = diff.ops().iter().find(|change| units(&new[..change.new_range().end]) > index);
    match holding {
        Some(DiffOp::Equal { old_index, new_index, .. }) => {
            units(&old[..*old_index]) + index - units(&new[..*new_index])
        }
        Some(change) => units(&old[..change.old_range().start]),
        None => units(&old),
    }
}

fn words(line: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_alphanumeric() || "_$".contains(letter);
    let pieces = line.split_inclusive(|letter| !is_word(letter));
    pieces
        .flat_map(|piece| {
            <[_; 2]>::from(piece.split_at(piece.trim_end_matches(|letter| !is_word(letter)).len()))
        })
        .filter(|word| !word.is_empty())
        .collect()
}
