//! The scripts in `js` as one file for stock Node, and the words that make Node load it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;
use serde_json::{Map, Value, json};

macro_rules! scripts {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("js/", $name)))),*] };
}

const LOADER: &str = include_str!("js/observe_preload.cjs");
const SCRIPTS: [(&str, &str); 15] = scripts![
    "observe_census.cjs",
    "observe_endings.cjs",
    "observe_holders.cjs",
    "observe_intercept.cjs",
    "observe_internals.cjs",
    "observe_listeners.cjs",
    "observe_process.cjs",
    "observe_record.cjs",
    "observe_scripts.cjs",
    "observe_session.cjs",
    "observe_spies.cjs",
    "observe_stock.cjs",
    "observe_visit.cjs",
    "observe_workers.cjs",
    "places.cjs"
];

pub const OLDEST_NODE: u32 = 20;
pub const VARIABLE: &str = "NODE_OPTIONS";
/// Calls what `observe_census.cjs` leaves for a debugger.
pub(super) const ANSWER: &str = "process._linkedBinding[Symbol.for('procstate.answer')]?.()";

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// A trace of each thread, named by its pid, with all that a cause needs.
    Cause,
    /// `timeline.jsonl`, with what `explain` compares.
    Timeline,
}

#[derive(Clone)]
pub struct Observer {
    pub(super) file: PathBuf,
    option: String,
}

fn sources() -> Value {
    SCRIPTS.into_iter().map(|(name, text)| (name.to_owned(), text.into())).collect::<Map<_, _>>().into()
}

impl Observer {
    /// One that writes its traces in `folder`.
    pub fn at(folder: &Path) -> Self {
        let file = folder.join("observer.cjs");
        let quoted = file.to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
        Self { file, option: format!("--require \"{quoted}\"") }
    }

    /// With `is_inherited` it stays in NODE_OPTIONS. Otherwise neither the program nor its children see it there.
    pub fn write(&self, purpose: Purpose, is_inherited: bool) -> io::Result<()> {
        let folder = self.file.parent().map(Path::to_string_lossy);
        let settings = json!({ "folder": folder, "option": self.option, "isInherited": is_inherited, "purpose": purpose });
        fs::write(&self.file, format!("{LOADER}\nmodule.exports.preload({}, {settings});\n", sources()))
    }

    /// NODE_OPTIONS with the observer before the program's `own`.
    pub fn options(&self, own: Option<&OsStr>) -> OsString {
        let words: Vec<_> = [OsStr::new(&self.option)].into_iter().chain(own).collect();
        words.join(OsStr::new(" "))
    }
}

/// Node's permission model refuses to read the observer, and may end the program for that.
pub(super) fn is_refused_by<'a>(mut options: impl Iterator<Item = &'a str>) -> bool {
    options.any(|option| matches!(option, "--permission" | "--experimental-permission"))
}

/// An expression for a debugger, after which [`ANSWER`] gives a trace.
pub(super) fn visit() -> String {
    format!("((module, require) => {{ {LOADER}\nmodule.exports.visit({}); }})({{}}, require)", sources())
}
