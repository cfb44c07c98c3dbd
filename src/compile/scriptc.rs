//! Finds or installs scriptc, and has `scriptc/main.mjs` compile a program to an object with it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, anyhow, ensure};
use procstate::internal::{CacheEntry, Installation, PINNED_NODE, cache_dir, cache_key};
use serde::{Deserialize, Serialize};

use super::cc::compile_c;
use super::compiled::{Compiled, imports};
use super::embedded;
use super::npm::{find_package, install};
use crate::support::files::replace;
use crate::support::package_json::Package;

/// The adapter and the patches reach into its private state, so they fit this version alone.
pub const VERSION: &str = "0.1.7";

/// The list of what is exact goes by these types, so a project's own are not used.
const NODE_TYPES: (&str, &str) = ("@types/node", "24.19.5");

/// How strict a compile is.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
pub enum Mode {
    /// Only what is on the list of what is exact.
    Exact,
    /// Whatever scriptc accepts, but for a crossing that is not exact.
    Insist,
    /// scriptc as it is, for a binary with none of procstate.
    Stock,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<'a> {
    /// The main module's real path.
    pub entry: &'a Path,
    /// The modules to compile: the main one, and those of the program's own that it imports at start-up.
    pub modules: &'a [PathBuf],
    /// Whether Node would run the main module as CommonJS.
    pub commonjs: bool,
    pub mode: Mode,
    /// The program gets the core even if it has no use for it.
    pub with_core: bool,
    /// A folder for the object and other passing files.
    pub work: &'a Path,
}

/// Something in the program that is not exact, or that scriptc refuses.
#[derive(Debug, Deserialize)]
pub struct Finding {
    pub file: PathBuf,
    pub line: usize,
    pub reason: String,
    /// All of the refusal, with the lines that it is about.
    #[serde(default)]
    pub report: String,
}

pub enum Verdict {
    Compiled { compiled: Compiled, scriptc: Scriptc, inexact: Vec<Finding> },
    Unfit(Finding),
}

/// What `main.mjs` answers.
#[derive(Deserialize)]
enum Answer {
    Compiled(Emitted),
    Unfit(Finding),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Emitted {
    has_core: bool,
    is_c: bool,
    /// Whether it holds values of Node's.
    dynamic: bool,
    runtime: SourceSet,
    inexact: Vec<Finding>,
}

#[derive(Deserialize)]
struct SourceSet {
    sources: Vec<PathBuf>,
    defines: Vec<String>,
}

pub fn compile(request: &Request<'_>) -> Result<Verdict> {
    let scriptc = Scriptc::find(request.entry.parent())?;
    Ok(match scriptc.ask(request)? {
        Answer::Unfit(finding) => Verdict::Unfit(finding),
        Answer::Compiled(emitted) => {
            let compiled = scriptc.gather(request, &emitted)?;
            Verdict::Compiled { compiled, scriptc, inexact: emitted.inexact }
        }
    })
}

pub struct Scriptc {
    node: PathBuf,
    compiler: PathBuf,
    node_types: PathBuf,
    /// The runtime's sources.
    pub runtime: PathBuf,
    /// The runtime's prebuilt objects and archives.
    artifacts: PathBuf,
}

impl Scriptc {
    /// The scriptc that is installed for programs in `folder`, or else ours.
    pub fn find(folder: Option<&Path>) -> Result<Self> {
        ensure!(cfg!(target_arch = "x86_64"), "the scriptc adapter is made for x86-64 only");
        let mut node = Installation::find()?;
        if node.version.starts_with("22.") {
            node = Installation::from_conda(PINNED_NODE)?;
        }
        let package = match folder.and_then(|folder| find_package(folder, "scriptc")) {
            Some(package) => package,
            None => install("scriptc", VERSION)?,
        };
        let package = checked(&package)?;
        let part = |from: &Path, name: &str| {
            let missing = || anyhow!("{name} is missing from {}; install scriptc again", from.display());
            checked(&find_package(from, name).ok_or_else(missing)?)
        };
        let compiler = part(&package, "@scriptc/compiler")?;
        Ok(Self {
            node_types: install(NODE_TYPES.0, NODE_TYPES.1)?,
            node: node.node,
            runtime: part(&compiler, "@scriptc/runtime")?.join("src"),
            artifacts: part(&compiler, "@scriptc/runtime-linux-x64-gnu")?.join("artifacts"),
            compiler,
        })
    }

    fn ask(&self, request: &Request<'_>) -> Result<Answer> {
        let mut question = serde_json::to_value(request)?;
        question["compiler"] = serde_json::to_value(&self.compiler)?;
        question["nodeTypes"] = serde_json::to_value(&self.node_types)?;
        let asked = request.work.join("request.json");
        replace(&asked, question.to_string().as_bytes())?;

        let mut node = Command::new(&self.node);
        node.arg("--no-warnings").arg(scripts()?.join("compile/scriptc/main.mjs")).stdin(File::open(asked)?);
        node.env("NODE_COMPILE_CACHE", cache_dir()?.join("compiled-compiler"));
        node.env_remove("SCRIPTC_TARGET").env_remove("NODE_OPTIONS");
        let output = node.output().context("cannot start scriptc")?;
        match fs::read(request.work.join("verdict.json")) {
            Ok(verdict) if output.status.success() => Ok(serde_json::from_slice(&verdict)?),
            _ => crashed(request, &output),
        }
    }

    /// The object, and the parts of the runtime that go with it.
    fn gather(&self, request: &Request<'_>, emitted: &Emitted) -> Result<Compiled> {
        let object = request.work.join("program.o");
        if emitted.is_c {
            compile_c(&object.with_extension("c"), &object, &self.runtime)?;
        }
        // A stock binary runs packages on scriptc's own engine, which has the regular expressions too.
        let has_engine = request.mode == Mode::Stock && emitted.dynamic;
        let (build, engine) = if has_engine { ("dynamic", "quickjs") } else { ("default", "libregexp") };
        let legacy_text = emitted.runtime.defines.iter().any(|name| name == "SCR_TEXT_DECODER_LEGACY");
        // scriptc names every platform's poller, and only Linux's is prebuilt.
        let units = emitted.runtime.sources.iter().map(|unit| self.unit(unit, build, legacy_text));
        let archives = [engine, "zlib", "mbedtls"]
            .map(|name| self.artifacts.join(format!("vendor/{name}/libscriptc-{name}.a")));
        Ok(Compiled {
            imports: imports(&object)?,
            object,
            runtime_objects: units.filter(|unit| unit.exists()).collect(),
            archives: archives.into(),
            has_core: emitted.has_core,
            is_commonjs: request.commonjs,
        })
    }

    /// The prebuilt object for a unit of the runtime.
    fn unit(&self, source: &Path, build: &str, legacy_text: bool) -> PathBuf {
        let variant = |name: &str| {
            let folder = self.artifacts.join("release/runtime").join(name);
            folder.join(source.file_name().unwrap_or_default()).with_extension("o")
        };
        let special = Some(variant(if build == "dynamic" {
            "dynamic-text-decoder-legacy"
        } else {
            "text-decoder-legacy"
        }))
        .filter(|path| legacy_text && path.exists());
        special.unwrap_or_else(|| variant(build))
    }
}

/// scriptc gave no verdict. That speaks against the program, unless the build was stopped or the disk is full.
fn crashed(request: &Request<'_>, output: &Output) -> Result<Answer> {
    ensure!(!procstate::internal::interrupt::interrupted(), "the build was stopped");
    replace(&request.work.join("scriptc.log"), &output.stderr)?;
    let reason = "scriptc crashed on it".to_owned();
    let report = format!("{reason} ({}):\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    Ok(Answer::Unfit(Finding { file: request.entry.to_owned(), line: 1, reason, report }))
}

/// The folder in the cache that holds our scripts for the compiler, and the modules that we supply.
fn scripts() -> Result<PathBuf> {
    const FOLDERS: [&str; 5] =
        ["compile/exact", "compile/scriptc", "compile/supplied", "compile/typed", "scriptc/island"];
    let folders = FOLDERS.map(|folder| (folder, embedded::under(&format!("src/{folder}/"))));
    let write = |staging: &Path| -> Result<()> {
        replace(&staging.join("package.json"), br#"{"type":"module"}"#)?;
        for (folder, files) in &folders {
            for (name, text) in files {
                replace(&staging.join(folder).join(name), text)?;
            }
        }
        Ok(())
    };
    CacheEntry::new(format!("compiler-{}", cache_key(&folders)))?
        .get_or_build("unpacking the compiler", write)
}

/// The real folder of one of scriptc's packages, if its version is the right one.
fn checked(package: &Path) -> Result<PathBuf> {
    let fields = Package::read(package)?.fields;
    let text = |key| fields.get(key).and_then(|value| value.as_str()).unwrap_or("unknown");
    ensure!(
        text("version") == VERSION,
        "{} holds {} {}, but procstate's adapter is made for scriptc {VERSION} only\n\
         Install scriptc@{VERSION} there, or remove that copy so that procstate installs its own.",
        package.display(),
        text("name"),
        text("version"),
    );
    Ok(package.canonicalize()?)
}
