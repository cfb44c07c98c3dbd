//! A case file's text, and how its editor saved it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::support::files;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Saved {
    /// With no byte order mark, and with LF for CR LF, in strings of several lines too.
    pub text: String,
    mark: &'static str,
    line_end: &'static str,
}

impl Saved {
    pub fn read(path: &Path) -> Result<Self> {
        let raw = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            text: raw.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n"),
            mark: if raw.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" },
            line_end: if raw.contains("\r\n") { "\r\n" } else { "\n" },
        })
    }

    /// Saves `text` as the file was saved.
    pub fn replace(&self, path: &Path, text: &str) -> Result<()> {
        files::replace(path, format!("{}{}", self.mark, text.replace('\n', self.line_end)).as_bytes())
            .map(drop)
    }
}
