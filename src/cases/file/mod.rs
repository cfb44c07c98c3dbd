//! `NAME.case.toml`, which says how to drive a program from outside.

mod field;
mod format;
mod keys;
mod names;
mod saved;
mod steps;
mod write;

use std::path::Path;

use anyhow::{Result, anyhow};
use toml_edit::Document;

use super::definition::Definition;
use field::{Field, Refusal};
pub use names::{EXTENSION, driver_of, files_named_by, is_case_file};
use saved::Saved;
pub use write::write_expectation;

/// An error starts with the file and the line.
pub fn read(name: &Path) -> Result<Definition> {
    parse(&Saved::read(name)?.text, name)
}

/// As [`read`], for a file that need not exist.
pub fn parse(text: &str, name: &Path) -> Result<Definition> {
    let path = std::path::absolute(name)?;
    let document = Document::parse(text).map_err(|error| Refusal {
        at: error.span().map_or(0, |span| span.start),
        reason: format!("this is not TOML: {}", error.message()),
    });
    let definition =
        document.and_then(|document| format::definition(&Field::document(document.into_item()), &path));
    definition.map_err(|Refusal { at, reason }| {
        let line = text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
        anyhow!("{}:{line}: {reason}", name.display())
    })
}
