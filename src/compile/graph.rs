//! The first step: a program's modules and what they import, as the scripts in `graph` find them.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use procstate::internal::Installation;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::scriptc::Finding;
use super::{embedded, npm};
use crate::support::files::{normalized, replace};

/// A parser, and the two packages with which tsx transforms a module.
const TOOLS: [(&str, &str); 3] =
    [("oxc-parser", "0.165.1"), ("esbuild", "0.28.2"), ("get-tsconfig", "4.14.8")];

/// With a fixed seed, V8 saves the same bytes for the same module.
const NODE_FLAGS: [&str; 4] =
    ["--random-seed=1", "--no-warnings", "--experimental-vm-modules", "--experimental-import-meta-resolve"];

/// The folders of the scripts that run in a built binary. The graph compiles them, and uses some.
const BINARYS_SCRIPTS: [&str; 2] = ["bootstrap-js/", "src/compile/in_binary/"];

/// What the graph is read for.
pub enum Purpose {
    /// Only to learn how stock Node can run the program.
    Comparing,
    Binary(Option<ForBundle>),
}

#[derive(Serialize)]
pub struct ForBundle {
    folder: PathBuf,
    include: Vec<PathBuf>,
}

impl ForBundle {
    /// `include` has the further files and folders that the user asks for.
    pub fn new(binary: &Path, include: &[PathBuf]) -> Result<Self> {
        let found = |path: &PathBuf| {
            path.metadata().with_context(|| format!("cannot include {}", path.display()))?;
            Ok(normalized(&std::path::absolute(path)?))
        };
        let folder = binary.parent().unwrap_or(binary).to_owned();
        Ok(Self { folder, include: include.iter().map(found).collect::<Result<_>>()? })
    }
}

/// All paths are real and absolute.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Graph {
    #[serde(skip)]
    pub(super) entry: PathBuf,
    /// The program's own modules.
    pub(super) own: Vec<PathBuf>,
    /// Those of them that run whenever the program does.
    pub(super) start_up: Vec<PathBuf>,
    /// The first reason why the program cannot be compiled.
    pub(super) obstacle: Option<Finding>,
    /// Each `import()` of a module that would run twice in a compiled program.
    pub(super) shared: Vec<Finding>,
    /// What is wrong in modules that the program may never load.
    pub warnings: Vec<Finding>,
    /// Whether it imports `#island` or `@scriptc/node`.
    pub(super) calls_by_name: bool,
    /// Whether Node runs the main module as CommonJS.
    pub(super) is_commonjs: bool,
    /// Whether it has an ES module that neither its name nor a `package.json` shows to be one.
    pub(super) has_undeclared_module: bool,
    pub(super) uses_tsx: bool,
    pub(super) tsconfig: Option<PathBuf>,
    /// The paths whose change makes stored answers about packages doubtful, each with its stamp.
    pub(super) watched: serde_json::Value,
    pub(super) bundled: Option<Bundled>,
}

/// What a bundle needs.
#[derive(Deserialize)]
pub(super) struct Bundled {
    pub files: Vec<PathBuf>,
    /// Each where Node looks for it.
    pub packages: Vec<PathBuf>,
    /// The hidden files that the program names, which stay out.
    pub hidden: Vec<PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Answer {
    Graph(Box<Graph>),
    Error(Finding),
}

/// Installs the tools, where the user can see the progress.
pub fn set_up() -> Result<PathBuf> {
    Installation::find()?.bridge()?;
    npm::install_all("module-tools", &TOOLS)
}

/// Where reading a graph leaves its scripts.
pub fn scripts_in(work: &Path) -> PathBuf {
    work.join("graph")
}

/// Returns the names of those that run in a built binary.
fn write_scripts(folder: &Path) -> Result<Vec<&'static str>> {
    let in_binary = BINARYS_SCRIPTS.map(embedded::under).concat();
    for (name, text) in in_binary.iter().chain(&embedded::under("src/compile/graph/")) {
        replace(&folder.join(name), text)?;
    }
    Ok(in_binary.into_iter().map(|(name, _)| name).collect())
}

impl Graph {
    /// A syntax error or a missing import in the start-up part is an error. The modules for a binary
    /// are left in the folder `work`.
    pub fn read(file: &Path, purpose: Purpose, work: &Path) -> Result<Self> {
        let entry = file.canonicalize().with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(entry.is_file(), "{} is not a file", file.display());
        ensure!(entry.to_str().is_some(), "Node cannot run {}, as its path is not UTF-8", entry.display());
        let (stores, bundle) = match purpose {
            Purpose::Comparing => (false, None),
            Purpose::Binary(bundle) => (true, bundle),
        };
        let scripts = scripts_in(work);
        let (names, tools) = (write_scripts(&scripts)?, set_up()?);
        let request = json!({ "entry": entry, "tools": tools, "scripts": names, "work": work, "stores": stores, "bundle": bundle });
        replace(&scripts.join("request.json"), request.to_string().as_bytes())?;

        // V8 takes compiled code only from a Node that started from the same snapshot as the binary's will.
        let mut node = Command::new(std::env::current_exe()?);
        node.arg("run").args(NODE_FLAGS).arg(scripts.join("main.cjs")).arg(scripts.join("request.json"));
        let is_for_the_program =
            |name: &str| name.starts_with("NODE_") && name != "NODE_PATH" || name.starts_with("PROCSTATE_");
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_for_the_program(&name.to_string_lossy())) {
            node.env_remove(name);
        }
        // Node 22 lacks some of what the scripts use.
        let chosen = Installation::find()?;
        if Installation::chosen_prefix().is_some() && !chosen.version.starts_with("22.") {
            node.env("PROCSTATE_NODE", chosen.prefix);
        }
        let output = node.stdin(Stdio::null()).output().context("cannot start Node")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "reading the program's modules failed ({}):\n{}",
            output.status,
            complaint.trim_end()
        );
        match serde_json::from_slice(&fs::read(work.join("graph.json"))?)? {
            Answer::Graph(graph) => Ok(Self { entry, ..*graph }),
            Answer::Error(finding) => bail!("{finding}"),
        }
    }
}

/// `FILE:LINE REASON`, with the path from the working directory if the file is below it.
impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let here = std::env::current_dir().unwrap_or_default();
        let file = self.file.strip_prefix(here).unwrap_or(&self.file);
        write!(formatter, "{}:{} {}", file.display(), self.line, self.reason)
    }
}
