//! Compiles a program as Node would run it, supplying what scriptc asks for and Node does not need.
//!
//! Nothing is supplied until scriptc has refused the program without it, so a program that compiles
//! as it is keeps the types that it has.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::Result;
use procstate::internal::Installation;
use serde_json::json;

use super::refusal::{Diagnostic, diagnostics, reworded};
use super::scriptc::{self, Compiled, Refusal, Scriptc, TYPE_ERROR};
use super::sources::find_package;
use super::stage::{Reader, Source};
use crate::files::replace;

const NODE_TYPES: (&str, &str) = ("@types/node", "24.19.5");

/// scriptc's code for a `tsconfig.json` without `strictNullChecks`.
const LAX_SETTINGS: &str = "SC0002";

pub fn compile(source: &mut Source, scriptc: &Scriptc, work: &Path) -> Result<Compiled> {
    loop {
        let Refusal(report) = match scriptc.compile(source, work) {
            Ok(compiled) => return Ok(compiled),
            Err(error) => error.downcast()?,
        };
        let errors: Vec<_> = diagnostics(&report).collect();
        if source.reader != Reader::Scriptc
            || !(supply_defaults(source, &errors)? | log_through_node(source, &errors))
        {
            return Err(Refusal(reworded(&report)).into());
        }
    }
}

/// Gives the program a `tsconfig.json` and Node's types, if it lacks them. Says whether anything changed.
fn supply_defaults(source: &Source, errors: &[Diagnostic<'_>]) -> Result<bool> {
    let any_says = |words| errors.iter().any(|error| error.message.contains(words));
    if !any_says(TYPE_ERROR) && !any_says(LAX_SETTINGS) {
        return Ok(false);
    }
    let folder = source.original.with_file_name("");
    let mut changed = false;

    // At the root it is found last, so any other copy wins.
    let types = source.staged(&Path::new("/node_modules").join(NODE_TYPES.0));
    if find_package(&folder, NODE_TYPES.0).is_none() && !types.exists() {
        fs::create_dir_all(types.with_file_name(""))?;
        symlink(scriptc::install(&Installation::find()?, NODE_TYPES.0, NODE_TYPES.1)?, types)?;
        changed = true;
    }

    let settings = source.staged(&folder.join("tsconfig.json"));
    let write = |no_implicit_any: bool| {
        let options = json!({ "strict": true, "noImplicitAny": no_implicit_any, "module": "nodenext" });
        replace(&settings, json!({ "compilerOptions": options }).to_string().as_bytes())
    };
    let has_own = folder.ancestors().any(|above| above.join("tsconfig.json").is_file());
    if !settings.exists() && (!has_own || any_says(LAX_SETTINGS)) {
        changed |= write(true)?;
    } else if settings.exists() && any_says("implicitly has an '") {
        // This comes last, as without that check an empty array or a bare `let` gets no type from its uses.
        changed |= write(false)?;
    }
    Ok(changed)
}

/// Has the lines that print a package's value rewritten. Says whether any is new.
fn log_through_node(source: &mut Source, errors: &[Diagnostic<'_>]) -> bool {
    let lines = errors.iter().filter(|error| error.message.contains(" of 'any' values"));
    let known = source.logs_through_node.len();
    source.logs_through_node.extend(lines.map(|error| format!("{}:{}", error.file.display(), error.line)));
    source.logs_through_node.len() > known
}
