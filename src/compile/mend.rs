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
use super::stage::{Reader, Repair, Source};
use crate::support::files::replace;

const NODE_TYPES: (&str, &str) = ("@types/node", "24.19.5");

/// scriptc's code for a `tsconfig.json` without `strictNullChecks`.
const LAX_SETTINGS: &str = "SC0002";
const IMPLICIT_ANY: &str = "implicitly has an '";

// The repairs after which some values have lost their types.
const KEEP_IN_NODE: &str = "keepInNode";
const ITERATE_IN_NODE: &str = "iterateInNode";

pub fn compile(source: &mut Source, scriptc: &Scriptc, work: &Path) -> Result<Compiled> {
    loop {
        let Refusal(report) = match scriptc.compile(source, work) {
            Ok(compiled) => return Ok(compiled),
            Err(error) => error.downcast()?,
        };
        let report = reworded(&report);
        let errors: Vec<_> = diagnostics(&report).collect();
        // A rewritten file has an import, which CommonJS does not allow.
        let is_commonjs = report.contains("classifies this file as CommonJS");
        let is_mended = source.reader == Reader::Scriptc
            && ((is_commonjs && source.make_module()?)
                || ask_for_repairs(source, &errors)
                || supply_defaults(source, &errors)?);
        if !is_mended {
            return Err(Refusal(report).into());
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
    } else if settings.exists() && any_says(IMPLICIT_ANY) {
        // This comes last, as without that check an empty array or a bare `let` gets no type from its uses.
        changed |= write(false)?;
    }
    Ok(changed)
}

/// Notes each error that the rewriting can remove. Says whether any is new.
fn ask_for_repairs(source: &mut Source, errors: &[Diagnostic<'_>]) -> bool {
    let known = source.repairs.len();
    let has_lost_types =
        source.repairs.iter().any(|repair| [KEEP_IN_NODE, ITERATE_IN_NODE].contains(&repair.kind));
    for &Diagnostic { file, line, column, message } in errors {
        let kind =
            if message.contains("using an 'any' value where") || message.contains("checked cast of 'any'") {
                KEEP_IN_NODE
            } else if has_lost_types && message.contains(": Parameter '") && message.contains(IMPLICIT_ANY) {
                "typeParameter"
            } else if message.contains("'for await' over this value") {
                ITERATE_IN_NODE
            } else if message.contains(": 'readonly [") {
                "copyTuple"
            } else {
                continue;
            };
        source.repairs.insert(Repair { kind, file: file.to_owned(), line, column });
    }
    source.repairs.len() > known
}
