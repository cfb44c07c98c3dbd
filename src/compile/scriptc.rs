//! Finds or installs scriptc, and compiles a program to an object with it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use procstate::internal::{CacheEntry, Installation, PINNED_NODE, Tool};
use serde::Deserialize;

use super::cc::compile_c;
pub use super::compiled::Compiled;
use super::compiled::{add_adapter_hooks, imports};
use super::embedded;
use super::sources::find_package;
use super::stage::Source;
use crate::support::files::replace;
use crate::support::package_json::Package;

/// The adapter reaches into the runtime's private state, so it fits this version alone.
pub const VERSION: &str = "0.1.7";

/// scriptc's codes for a manifest that names an undeclared function, and for a construct that only
/// its C back end compiles.
const UNDECLARED: &str = "SC5002";
const NEEDS_C: &str = "SC3001";

/// Its code for an error of the type checker.
pub const TYPE_ERROR: &str = "SC0001";

/// What it says of a package's import, and of `import()`, outside its `--dynamic` mode.
const NEEDS_DYNAMIC: [&str; 2] = ["SC2013", "'import()' runs in"];
/// scriptc's code for a built-in module that it lacks.
const UNKNOWN_MODULE: &str = "SC1010";

/// How scriptc is to compile a program.
#[derive(Clone, Copy)]
struct Options<'a> {
    /// The native functions behind `#island`.
    manifest: Option<&'a Path>,
    /// Whether scriptc runs in its `--dynamic` mode, in which packages are left to Node.
    dynamic: bool,
}

/// What scriptc printed when it refused a program.
#[derive(Debug)]
pub struct Refusal(pub String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "scriptc cannot compile the program:\n{}", self.0.trim_end())
    }
}

impl std::error::Error for Refusal {}

/// How strict a compile is.
#[derive(Clone, Copy, PartialEq, Eq, Debug, serde::Serialize)]
pub enum Mode {
    /// Only what is on the list of what is exact.
    Exact,
    /// Whatever scriptc accepts, but for a crossing that is not exact.
    Insist,
    /// scriptc as it is, for a binary with none of procstate.
    Stock,
}

pub struct Request<'a> {
    /// The main module's real path.
    pub entry: &'a Path,
    /// The program's own modules that an `import()` names. They run in Node.
    pub lazy: &'a [PathBuf],
    /// Whether it imports `#island` or `@scriptc/node`.
    pub calls_by_name: bool,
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

pub fn compile(request: &Request<'_>) -> Result<Verdict> {
    use super::stage::Reader;
    let reader = if request.mode == Mode::Stock { Reader::StockScriptc } else { Reader::Scriptc };
    let mut source = Source::prepare(request.entry, reader, request.work)?;
    let mut scriptc = Scriptc::find(source.original.parent())?;
    scriptc.is_stock = request.mode == Mode::Stock;
    scriptc.with_core = request.with_core;
    let _ = (request.lazy, request.calls_by_name);
    let mut compiled = match super::mend::compile(&mut source, &scriptc, request.work) {
        Ok(compiled) => compiled,
        Err(error) => {
            let Refusal(report) = error.downcast()?;
            let (file, reason) = (request.entry.to_owned(), "scriptc refuses it".to_owned());
            return Ok(Verdict::Unfit(Finding { file, line: 1, reason, report }));
        }
    };
    if request.with_core {
        compiled.require_adapter();
    }
    Ok(Verdict::Compiled { compiled, scriptc, inexact: Vec::new() })
}

pub struct Scriptc {
    node: PathBuf,
    command: PathBuf,
    compiler: PathBuf,
    /// The runtime's sources.
    pub runtime: PathBuf,
    /// The runtime's prebuilt objects and archives.
    artifacts: PathBuf,
    /// Whether the programs that it compiles will be linked with none of procstate.
    pub is_stock: bool,
    /// The program gets the adapter even if it has no use for it.
    pub with_core: bool,
}

#[derive(Deserialize)]
struct SourceSet {
    sources: Vec<PathBuf>,
    defines: Vec<String>,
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
            None => install(&node, "scriptc", VERSION)?,
        };
        let package = checked(&package)?;
        let part = |from: &Path, name: &str| {
            let missing = || anyhow!("{name} is missing from {}; install scriptc again", from.display());
            checked(&find_package(from, name).ok_or_else(missing)?)
        };
        let compiler = part(&package, "@scriptc/compiler")?;
        Ok(Self {
            node: node.node,
            command: package.join("dist/bootstrap.js"),
            runtime: part(&compiler, "@scriptc/runtime")?.join("src"),
            artifacts: part(&compiler, "@scriptc/runtime-linux-x64-gnu")?.join("artifacts"),
            compiler,
            is_stock: false,
            with_core: false,
        })
    }

    /// Compiles `source`, leaving the object in the folder `work`.
    ///
    /// Only a program that imports a package is compiled in scriptc's dynamic mode, which leaves
    /// more to Node than the packages.
    pub fn compile(&self, source: &Source, work: &Path) -> Result<Compiled> {
        let manifest = work.join("ffi.json");
        fs::write(&manifest, embedded::file("src/scriptc/island/ffi.json"))?;
        let manifest = source.mentions_island.then_some(manifest.as_path());
        let compile = |dynamic| self.compile_with(source, Options { manifest, dynamic }, work);

        let guessed = match seems_to_import_packages(&source.original).then(|| compile(true)) {
            Some(Ok(compiled)) if compiled.imports_packages() => return Ok(compiled),
            // The other mode has the same types, and holds no `any`.
            Some(Err(error))
                if [TYPE_ERROR, "'any'"].iter().any(|words| error.to_string().contains(words)) =>
            {
                return Err(error);
            }
            other => other.and_then(Result::err),
        };
        let error = match compile(false) {
            Ok(compiled) => return Ok(compiled),
            Err(error) => error,
        };
        let says = |words: &&str| error.downcast_ref().is_some_and(|Refusal(text)| text.contains(words));
        match guessed {
            Some(refusal) => Err(refusal),
            None if NEEDS_DYNAMIC.iter().any(says) => compile(true),
            // A program with packages may use Node's own module, and one without must not load Node.
            None if says(&UNKNOWN_MODULE) => {
                compile(true).ok().filter(Compiled::imports_packages).ok_or(error)
            }
            None => Err(error),
        }
    }

    fn compile_with(&self, source: &Source, mut options: Options<'_>, work: &Path) -> Result<Compiled> {
        let object = work.join("program.o");
        let refused = |output: &Output, code| {
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(code)
        };

        let mut output = self.run(source, options, "--print=native-link-info", &object)?;
        if refused(&output, UNDECLARED) && options.manifest.take().is_some() {
            output = self.run(source, options, "--print=native-link-info", &object)?;
        }
        // A stock binary runs packages on scriptc's own engine, which has the regular expressions too.
        let (build, engine) =
            if self.is_stock && options.dynamic { ("dynamic", "quickjs") } else { ("default", "libregexp") };
        let runtime_objects = if refused(&output, NEEDS_C) {
            let text = work.join("program.c");
            accepted(self.run(source, options, "--emit=c", &text)?)?;
            if options.dynamic {
                fs::write(&text, [&b"#define SCR_DYNAMIC\n"[..], &fs::read(&text)?].concat())?;
            }
            compile_c(&text, &object, &self.runtime)?;
            // There is no recipe for C output, so offer every unit. The linker drops the unused.
            list(&self.artifacts.join("release/runtime").join(build))?
                .into_iter()
                .map(|unit| self.unit(&unit, build, true))
                .collect()
        } else {
            let recipe: serde_json::Value = serde_json::from_slice(&accepted(output)?)?;
            let set = SourceSet::deserialize(&recipe["runtime_pack"]["source_sets"][0])?;
            let legacy_text = set.defines.iter().any(|name| name == "SCR_TEXT_DECODER_LEGACY");
            // The recipe names every platform's poller, and only Linux's is prebuilt.
            set.sources
                .iter()
                .map(|unit| self.unit(unit, build, legacy_text))
                .filter(|unit| unit.exists())
                .collect()
        };
        let archives = [engine, "zlib", "mbedtls"]
            .map(|name| self.artifacts.join(format!("vendor/{name}/libscriptc-{name}.a")));
        Ok(Compiled { imports: imports(&object)?, object, runtime_objects, archives: archives.into() })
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

    /// Has scriptc's Node load the modules of `src/scriptc/compiler` that this program needs.
    fn adjust_compiler(
        &self,
        node: &mut Command,
        source: &Source,
        options: Options<'_>,
        folder: &Path,
    ) -> Result<()> {
        for (name, contents) in embedded::compiler_modules() {
            replace(&folder.join(name), contents)?;
        }
        for (name, is_needed) in
            [("packages.mjs", options.dynamic), ("json_arguments.mjs", options.manifest.is_some())]
        {
            if is_needed {
                node.arg("--import").arg(folder.join(name));
            }
        }
        node.env("PROCSTATE_COMPILER", &self.compiler).env("PROCSTATE_ENTRY", &source.entry);
        Ok(())
    }

    fn run(&self, source: &Source, options: Options<'_>, mode: &str, output: &Path) -> Result<Output> {
        let mut command = Command::new(&self.node);
        if !self.is_stock {
            self.adjust_compiler(&mut command, source, options, &output.with_file_name("compiler"))?;
            add_adapter_hooks(&mut command, &output.with_file_name(""), self.with_core)?;
        }
        source.present_to(&mut command);
        command.arg(&self.command).arg("build").arg(&source.entry).args([mode, "-o"]).arg(output);
        command.args(options.dynamic.then_some("--dynamic"));
        if let Some(manifest) = options.manifest {
            command.arg("--ffi").arg(manifest);
        }
        command.env_remove("SCRIPTC_TARGET").stdin(Stdio::null()).output().context("cannot start scriptc")
    }
}

/// A guess from the main module's text. It only decides which mode is tried first.
fn seems_to_import_packages(entry: &Path) -> bool {
    let text = fs::read_to_string(entry).unwrap_or_default();
    let imports = text.lines().filter(|line| line.contains(" from ") && !line.starts_with("import type"));
    let specifiers = imports.filter_map(|line| line.split(['"', '\'']).nth(1));
    let mut bare =
        specifiers.filter(|name| name.starts_with(|first: char| first == '@' || first.is_alphabetic()));
    bare.any(|name| name.split('/').next().and_then(|first| find_package(entry, first)).is_some())
}

/// Returns scriptc's stdout, having passed on any notes, or else its diagnostics.
fn accepted(output: Output) -> Result<Vec<u8>> {
    let diagnostics = String::from_utf8_lossy(&output.stderr).into_owned();
    ensure!(output.status.success(), Refusal(diagnostics));
    anstream::eprint!("{diagnostics}");
    Ok(output.stdout)
}

fn list(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    fs::read_dir(folder)?.map(|item| Ok(item?.path())).collect()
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

/// The folder of an npm package in the cache.
pub fn install(node: &Installation, name: &str, version: &str) -> Result<PathBuf> {
    const CURE: &str = "Check that `npm install` works on this machine, then try again.";
    let entry = CacheEntry::new(format!("{}-{version}", name.replace('/', "-")))?;
    let folder = entry.get_or_build(&format!("installing {name} {version} from npm"), |staging| {
        Tool::new("npm to install its tools", &node.node, CURE)
            .run(&format!("installing {name}"), CURE, |npm| {
                npm.arg(node.prefix.join("bin/npm"))
                    .args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix=."])
                    .args(["--include=optional", &format!("{name}@{version}")])
                    .current_dir(staging)
            })
            .map(drop)
    })?;
    Ok(folder.join("node_modules").join(name))
}
