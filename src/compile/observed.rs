//! Stock binaries for `explain --stock`: one as it is, and one with an observer linked in.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::adapter::wrap_flags;
use super::program::Runtime;
use super::{Program, compile_c};

/// The unit of the runtime that an observer includes, and so stands in for.
const INCLUDED_UNIT: &str = "scr_events.o";

/// Compiles `file` once and links it twice, in the folder `work`. `observer` is C source, whose
/// `__wrap_` functions take over their namesakes. Returns the plain binary and the observed one.
pub fn binaries(file: &Path, observer: &str, work: &Path) -> Result<(PathBuf, PathBuf)> {
    let mut program = Program::compile(file, Runtime::Stock, false, work)?;
    let (plain, observed) = (work.join("plain"), work.join("observed"));
    program.link_here(&plain, Runtime::Stock)?;

    let (source, object) = (work.join("observer.c"), work.join("observer.o"));
    fs::write(&source, observer)?;
    compile_c(&source, &object, &program.scriptc.runtime)?;
    let inputs = &mut program.compiled.runtime_objects;
    inputs.retain(|unit| !unit.ends_with(INCLUDED_UNIT));
    inputs.push(object);
    inputs.extend(wrap_flags(observer).map(PathBuf::from));
    program.link_here(&observed, Runtime::Stock)?;
    Ok((plain, observed))
}
