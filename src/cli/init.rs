//! `procstate init`: sets up `#island` in a folder.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::build::embedded;
use crate::{Status, terminal};

const FOLDER: &str = ".procstate";
pub const SPECIFIER: &str = "#island";

/// Each file of `#island`, and the embedded source that it is a copy of.
const FILES: [(&str, &str); 3] = [
    ("island.ts", "src/scriptc/island/island.ts"),
    ("island.mjs", "src/scriptc/island/island.mjs"),
    ("island_calls.cjs", "bootstrap-js/island_calls.cjs"),
];

/// How `island.mjs` finds the folder that specifiers resolve from.
const PROGRAM_FOLDER: &str = "dirname(realpathSync(process.argv[1]))";

/// Set up `#island` in the current folder, so that one .ts file runs in Node and compiles with scriptc
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  procstate init
  node app.ts
  procstate build app.ts -o app")]
pub struct Args {}

pub fn main(_: Args) -> Result<Status> {
    let folder = Path::new(".");
    let mut package = Package::read(folder)?;
    package.add_island()?;
    // The field decides how Node reads .js files too, so it is not ours to set beside any.
    if !package.fields.contains_key("type") && !has_scripts(folder) {
        package.make_module();
    }
    let changed = write_island(folder, None)? | package.write(folder)?;
    if !package.is_module() {
        terminal::warning(
            "package.json does not say \"type\": \"module\", so Node may run a .ts file as CommonJS.\n\
             Set that field, or name your programs .mts.",
        );
    }
    let done = if changed { "is set up" } else { "was already set up" };
    anstream::println!("{SPECIFIER} {done} in package.json and {FOLDER}/");
    Ok(Status::Success)
}

fn has_scripts(folder: &Path) -> bool {
    let own = |name: &[u8]| name != b"node_modules" && !name.starts_with(b".");
    walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_entry(|item| item.depth() == 0 || own(item.file_name().as_encoded_bytes()))
        .flatten()
        .any(|item| item.path().extension().is_some_and(|extension| extension == "js"))
}

/// Writes the files of `#island`, and says whether any changed. With `base`, Node resolves
/// specifiers from there instead of from the running program's folder.
pub fn write_island(folder: &Path, base: Option<&Path>) -> Result<bool> {
    let mut changed = false;
    for (name, source) in FILES {
        let mut text = String::from_utf8_lossy(embedded::file(source)).into_owned();
        if let Some(base) = base {
            text = text.replace(PROGRAM_FOLDER, &serde_json::to_string(base)?);
        }
        changed |= replace(&folder.join(FOLDER).join(name), text.as_bytes())?;
    }
    Ok(changed)
}

/// Gives `path` these contents in one step, unless it has them. Says whether it changed.
pub fn replace(path: &Path, contents: &[u8]) -> Result<bool> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(false);
    }
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let Ok(target) = path.canonicalize() else {
            return fs::write(path, contents);
        };
        let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(path))?;
        file.write_all(contents)?;
        file.as_file().set_permissions(target.metadata()?.permissions())?;
        file.persist(target)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))?;
    Ok(true)
}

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

    pub fn has_island(&self) -> bool {
        self.fields.get("imports").is_some_and(|imports| imports.get(SPECIFIER).is_some())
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
