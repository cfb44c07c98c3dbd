//! Reading and editing a `package.json`, with all else in it kept.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::support::files::replace;

/// Where the files of `#island` are, beside `package.json`.
pub const FOLDER: &str = ".procstate";
pub const SPECIFIER: &str = "#island";

/// A `package.json`, which need not exist yet.
#[derive(Default)]
pub struct Package {
    text: String,
    pub fields: Map<String, Value>,
    edited: bool,
}

impl Package {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("package.json");
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let fields = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .with_context(|| format!("{} is not a JSON object", path.display()))?;
        Ok(Self { text, fields, edited: false })
    }

    pub fn is_module(&self) -> bool {
        self.fields.get("type").is_some_and(|kind| kind == "module")
    }

    /// The keys of a field such as `dependencies`.
    pub fn names_in(&self, field: &str) -> impl Iterator<Item = &String> {
        self.fields.get(field).and_then(Value::as_object).into_iter().flat_map(Map::keys)
    }

    pub fn make_module(&mut self) {
        self.fields.insert("type".into(), "module".into());
        self.edited = true;
    }

    pub fn add_island(&mut self) -> Result<()> {
        let (compiled, stock) = (format!("./{FOLDER}/island.ts"), format!("./{FOLDER}/island.mjs"));
        let ours = json!({ "types": compiled, "node": stock, "default": compiled });
        let Value::Object(imports) = self.fields.entry("imports").or_insert(json!({})) else {
            bail!("\"imports\" in package.json is not an object");
        };
        match imports.get(SPECIFIER) {
            Some(present) if *present == ours => {}
            Some(other) => {
                bail!("package.json already maps {SPECIFIER} to {other}; remove that entry first")
            }
            None => {
                imports.insert(SPECIFIER.into(), ours);
                self.edited = true;
            }
        }
        Ok(())
    }

    /// Saves any edits with the indent, line ends and byte order mark that the file had.
    pub fn write(&self, folder: &Path) -> Result<bool> {
        if !self.edited {
            return Ok(false);
        }
        let indent = self.text.lines().find_map(|line| {
            let rest = line.trim_start();
            rest.starts_with('"').then(|| &line[..line.len() - rest.len()])
        });
        let formatter = serde_json::ser::PrettyFormatter::with_indent(indent.unwrap_or("  ").as_bytes());
        let mut json = Vec::new();
        self.fields.serialize(&mut serde_json::Serializer::with_formatter(&mut json, formatter))?;
        let mark = if self.text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let text = format!("{mark}{}\n", String::from_utf8(json)?).replace('\n', line_end);
        replace(&folder.join("package.json"), text.as_bytes())
    }
}
