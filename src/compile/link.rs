//! The last step: the binary, with the modules that it carries.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use procstate::internal::{Installation, interrupt};
use serde_json::json;

use super::cc::{C_CURE, c_compiler};
use super::graph::Graph;
use super::library;

const SOURCE_EXTENSIONS: [&str; 9] = ["ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "jsx", "json"];

/// Where a binary finds Node, and the folder from which it calls modules by name.
pub(super) struct Locations {
    pub base: PathBuf,
    pub bridge: PathBuf,
    pub libnode: PathBuf,
    pub node: PathBuf,
}

/// Where a binary finds things. In a bundle, the paths start at the binary's folder.
pub(super) struct Places {
    pub main_file: PathBuf,
    /// For a program that may load Node.
    pub node: Option<Locations>,
}

impl Places {
    pub fn here(graph: &Graph, needs_node: bool) -> Result<Self> {
        let locate = || -> Result<_> {
            let (node, base) = (Installation::find()?, graph.entry.with_file_name(""));
            Ok(Locations { base, bridge: node.bridge()?, libnode: node.libnode, node: node.node })
        };
        Ok(Self { main_file: graph.entry.clone(), node: needs_node.then(locate).transpose()? })
    }
}

/// `out` as an absolute path in a folder that exists.
pub fn destination(out: &Path, main_file: &Path) -> Result<PathBuf> {
    let source = main_file.canonicalize().with_context(|| format!("cannot read {}", main_file.display()))?;
    let path = std::path::absolute(out)?;
    let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), path.is_dir()) else {
        bail!("{} is a folder, so the binary cannot be written there", out.display());
    };
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let path = folder.canonicalize()?.join(name);
    let is_source =
        path.extension().is_some_and(|found| SOURCE_EXTENSIONS.iter().any(|known| found == *known));
    ensure!(
        path != source && !(path.exists() && is_source),
        "{} is a source file, so the binary will not be written over it",
        out.display()
    );
    ensure!(!path.exists() || path.is_file(), "{} is not a regular file", out.display());
    Ok(path)
}

/// What a binary with the core holds about its program.
pub(super) struct Carried<'a> {
    pub graph: &'a Graph,
    pub places: &'a Places,
    pub work: &'a Path,
}

impl Carried<'_> {
    /// Compiles it, for `src/scriptc/island/carried.rs` to read.
    pub fn object(&self, is_compiled: bool) -> Result<PathBuf> {
        let mut text = format!("const char procstate_main_file[] = {};\n", c_string(&self.places.main_file));
        if let Some(Locations { base, bridge, libnode, node }) = &self.places.node {
            let length = self.write_modules(is_compiled)?;
            let places = [base, bridge, libnode, node].map(|path| c_string(path)).join(", ");
            text += &format!("#define PLACES {places}\n#define MODULES_LENGTH {length}\n");
            text += &format!(
                "#define IS_COMPILED {}\n{}",
                u8::from(is_compiled),
                include_str!("link/carried.inc")
            );
        }
        fs::write(self.work.join("carried.c"), text)?;
        c_compiler().run("compiling the program's modules", C_CURE, |cc| {
            cc.env("LC_ALL", "C").current_dir(self.work).args(["-fPIE", "-c", "carried.c", "-o", "carried.o"])
        })?;
        Ok(self.work.join("carried.o"))
    }

    /// Puts a line of settings before the modules that the graph has stored. Returns the length.
    fn write_modules(&self, is_compiled: bool) -> Result<usize> {
        let main_file = &self.places.main_file;
        let mut settings = json!({ "mainFile": main_file.to_string_lossy() });
        if main_file.is_absolute() {
            settings["watched"] = self.graph.watched.clone();
        }
        let mut bytes = serde_json::to_vec(&settings)?;
        // The stored code stays aligned.
        bytes.resize((bytes.len() + 1).next_multiple_of(8) - 1, b' ');
        bytes.push(b'\n');
        bytes.extend(fs::read(self.work.join(if is_compiled {
            "uncompiled.modules"
        } else {
            "whole.modules"
        }))?);
        fs::write(self.work.join("carried.modules"), &bytes)?;
        Ok(bytes.len())
    }
}

/// With every byte in octal, no path can end the string.
fn c_string(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    format!("\"{}\"", bytes.map(|byte| format!("\\{byte:03o}")).collect::<String>())
}

/// Links a program that runs in Node: its modules, and the core.
pub(super) fn link_in_node(carried: &Carried<'_>, out: &Path) -> Result<()> {
    let inputs = [carried.object(false)?, library::static_library()?].map(OsString::from);
    // The system's libgcc_s may be too old for libnode.
    link(&[&inputs[..], &["-static-libgcc".into(), "-Wl,--strip-debug".into()]].concat(), false, out)
}

/// The old binary stays until the new one is whole, and one that is running is not disturbed.
pub(super) fn link(arguments: &[OsString], always_has_libm: bool, out: &Path) -> Result<()> {
    let failed = || format!("cannot write {}", out.display());
    let staging = tempfile::tempdir_in(out.with_file_name("")).with_context(failed)?;
    let linked = staging.path().join("binary");
    let link = |libraries: &[&str]| {
        c_compiler().run("linking", C_CURE, |cc| {
            // In a UTF-8 locale, ld takes three times as long to match the patterns of the layout.
            cc.env("LC_ALL", "C");
            cc.args(["-pthread", "-Wl,--gc-sections"]).args(arguments).args(libraries).arg("-o").arg(&linked)
        })
    };
    // Loading libm costs about as much as the core. `--as-needed` cannot leave it out, as that
    // counts the calls of code that is dropped later.
    if always_has_libm || link(&[]).is_err() {
        link(&["-lm"])?;
    }
    ensure!(!interrupt::interrupted(), "the build was interrupted");
    fs::rename(linked, out).with_context(failed)
}
