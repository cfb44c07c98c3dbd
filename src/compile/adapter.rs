//! Builds the adapter's objects, and picks those that a program is linked with.

use std::ffi::OsString;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use procstate::internal::{CacheEntry, cache_key};

use super::cc::{C_FLAGS, compile_c};
use super::compiled::{CHILDREN, Compiled, STDIN};
use super::embedded;
use super::scriptc::{self, Scriptc};

/// The adapter's sources and objects, in the cache.
pub struct Adapter {
    folder: PathBuf,
    runtime: PathBuf,
}

fn units() -> impl Iterator<Item = (&'static Path, &'static [u8])> {
    let files = embedded::adapter().into_iter().map(|(path, text)| (Path::new(path), text));
    files.filter(|(path, _)| path.extension().is_some_and(|extension| extension == "c"))
}

fn object_name(source: &Path) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension("o")
}

/// A linker flag for each function that this C source wraps.
pub fn wrap_flags(source: &str) -> impl Iterator<Item = OsString> {
    let names = source.split(" __wrap_").skip(1).filter_map(|rest| Some(rest.split_once('(')?.0));
    names.map(|name| format!("-Wl,--wrap={name}").into())
}

impl Adapter {
    pub fn build(scriptc: &Scriptc) -> Result<Self> {
        let files = embedded::adapter();
        let key = cache_key((&files, C_FLAGS, scriptc::VERSION));
        let build = |staging: &Path| -> Result<()> {
            let place = |path: &Path| staging.join(path.file_name().unwrap_or_default());
            for (path, text) in &files {
                fs::write(place(Path::new(path)), text)?;
            }
            let compile = |source: &Path| {
                compile_c(&place(source), &staging.join(object_name(source)), &scriptc.runtime)
            };
            std::thread::scope(|scope| {
                let jobs: Vec<_> = units().map(|(source, _)| scope.spawn(|| compile(source))).collect();
                jobs.into_iter().try_for_each(|job| job.join().expect("compiling does not panic"))
            })
        };
        let folder =
            CacheEntry::new(format!("adapter-{key}"))?.get_or_build("building the scriptc adapter", build)?;
        Ok(Self { folder, runtime: scriptc.runtime.clone() })
    }

    /// The runtime's objects with ours in place of those that it includes, and then the rest of ours.
    pub fn objects(&self, program: &Compiled) -> Vec<PathBuf> {
        let runtime = program.runtime_objects.iter().map(|stock| {
            Some(self.folder.join(object_name(stock))).filter(|ours| ours.exists()).unwrap_or(stock.clone())
        });
        let names = units().map(|(source, _)| object_name(source));
        let own = names.filter(|name| !name.to_string_lossy().starts_with("scr_"));
        runtime.chain(own.map(|name| self.folder.join(name))).collect()
    }

    pub fn link_flags(&self) -> Vec<OsString> {
        let wraps = embedded::adapter()
            .into_iter()
            .flat_map(|(_, text)| wrap_flags(str::from_utf8(text).unwrap_or_default()));
        let layout = ["-T".into(), self.folder.join("seldom.ld").into()];
        // The system's libgcc_s may be too old for libnode, and would be a fifth of a small program's start-up.
        // The program has no debugging information, and that of its libraries would double the binary.
        wraps.chain(layout).chain(["-static-libgcc".into(), "-Wl,--strip-debug".into()]).collect()
    }

    /// Compiles what the adapter must know about this one program.
    pub fn describe(&self, program: &Compiled, has_island: bool, work: &Path) -> Result<PathBuf> {
        let mut text = String::from("#include \"adapter.h\"\nconst AdapterProgram adapter_program = {\n");
        writeln!(text, "  .reads_stdin = {},", program.uses(STDIN) || program.uses(&["adapter_stdin_*"]))?;
        writeln!(text, "  .is_commonjs = {},", program.is_commonjs)?;
        if program.uses(&["scr_jsval_*"]) {
            text += "  .start_seam = adapter_start_seam,\n";
        }
        if program.uses(CHILDREN) {
            text += "  .start_children = adapter_start_children,\n";
        }
        if program.uses(&["adapter_start_on_thread"]) {
            text += "  .start_file_threads = adapter_start_file_threads,\n";
        }
        if has_island {
            text += "  .start_island = adapter_start_island,\n";
        }
        let (source, object) = (work.join("description.c"), work.join("description.o"));
        for (path, header) in embedded::adapter().iter().filter(|(path, _)| path.ends_with(".h")) {
            fs::write(work.join(Path::new(path).file_name().unwrap_or_default()), header)?;
        }
        fs::write(&source, text + "};\n")?;
        compile_c(&source, &object, &self.runtime)?;
        Ok(object)
    }
}
