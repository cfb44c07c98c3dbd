//! What the keys of a case file may hold, but for its steps.

use std::path::{Path, PathBuf};

use strum::VariantArray;

use super::field::{Field, Fields, Read};
use super::keys::{Table, Version};
use super::names::namesakes;
use super::steps;
use crate::cases::definition::{Definition, Target};
use crate::cases::expect::{Ending, Expectation};
use crate::cases::program::{Kind, Program};
use crate::cases::runner::{End, PLACEHOLDER, Port, Reservation, Script, Step, TerminalState, executable_in};

/// `path` is the file's own, and absolute.
pub fn definition(document: &Field, path: &Path) -> Read<Definition> {
    let fields = document.table()?;
    // A later version may have other keys, so its number is the better complaint.
    let version = fields.read("version", Version::read)?;
    version.unwrap_or(Version::LATEST).allow(&fields, Table::Top)?;
    let Some(version) = version else {
        return document.refuse(format_args!("the file must start with `version = {}`", Version::LATEST));
    };
    let beside = path.with_file_name("").components().collect::<PathBuf>();
    let folder = fields.read("folder", |field| folder(field, &beside))?.unwrap_or(beside);
    let terminal = fields.read("terminal", Field::flag)?.unwrap_or(false);
    let steps = fields.read("steps", |field| steps::read(field, version, terminal))?.unwrap_or_default();
    let script = Script { terminal, steps };
    let expect = fields.read("expect", |field| expectation(&field.table()?, version, &script))?;
    let env = fields.read("env", variables)?.unwrap_or_default();
    let pid1 = fields.read("pid1", Field::flag)?.unwrap_or(false);
    let timeout = fields.read("timeout", Field::seconds)?;
    let own_args = fields.read("args", Field::words)?.unwrap_or_default();

    let (target, mut args) = match fields.one_of(&["program", "command"])? {
        Some(field) if field.key == "command" => {
            let mut words = steps::command(field)?;
            (Target::Command(executable_in(&folder, &words.remove(0))), words)
        }
        Some(field) => (program(field, &folder.join(field.word()?))?, Vec::new()),
        None => (default_program(document, path)?, Vec::new()),
    };
    if let (Target::Program(Program { kind: Kind::Scenario, .. }), Some(field)) =
        (&target, fields.get("args"))
    {
        return field.refuse("a scenario takes no `args`");
    }
    args.extend(own_args);
    let port = match fields.one_of(&["port", "listener"])? {
        Some(field) if field.key == "port" => Port::Fixed(field.number(1..=u16::MAX.into())? as u16),
        Some(field) if is_given_a_port(&args, &env) => {
            return field.refuse(format_args!("`listener` cannot stand together with {PLACEHOLDER}"));
        }
        Some(field) => Port::Listener(field.number(1..=u16::MAX.into())? as usize - 1),
        None if version == Version::FIRST
            || !(is_given_a_port(&args, &env) || only_commands_use_one(&script)) =>
        {
            Port::default()
        }
        None if expect.is_some() => Port::Free,
        None => Port::Reserved(Reservation::new().or_else(|error| document.refuse(error))?),
    };
    Ok(Definition {
        target,
        args,
        env,
        folder: Some(folder),
        script: Some(script),
        port,
        pid1,
        timeout,
        expect,
        overruling_placement: None,
    })
}

fn is_given_a_port(args: &[String], env: &[(String, String)]) -> bool {
    args.iter().chain(env.iter().map(|(_, value)| value)).any(|word| word.contains(PLACEHOLDER))
}

/// Then the program is not the one that listens, unless a step waits for that.
fn only_commands_use_one(script: &Script) -> bool {
    let uses_one = |step: &Step| matches!(step, Step::Run(words) if is_given_a_port(words, &[]));
    script.steps.iter().find(|step| uses_one(step) || **step == Step::PortOpen).is_some_and(uses_one)
}

fn folder(field: &Field, beside: &Path) -> Read<PathBuf> {
    let path = beside.join(field.word()?);
    let found = path.canonicalize().ok().filter(|folder| folder.is_dir());
    found.map_or_else(|| field.refuse(format_args!("there is no folder {}", path.display())), Ok)
}

fn variables(field: &Field) -> Read<Vec<(String, String)>> {
    let variable = |field: &Field| {
        if field.key.is_empty() || field.key.contains(['=', '\0']) {
            return field.refuse(format_args!("`{}` cannot be the name of a variable", field.key));
        }
        let misplaced = |refusal| Table::misplaced(field).map_or(Err(refusal), |advice| field.refuse(advice));
        Ok((field.key.clone(), field.word().or_else(misplaced)?))
    };
    field.table()?.0.iter().map(variable).collect()
}

fn program(field: &Field, path: &Path) -> Read<Target> {
    let (shown, endings) = (path.display(), Kind::listed());
    match Program::at(path) {
        Some(_) if !path.is_file() => field.refuse(format_args!("there is no program {shown}")),
        Some(program) => Ok(Target::Program(program)),
        None => {
            field.refuse(format_args!("a `program` ends in one of {endings}; use `command` for any other"))
        }
    }
}

fn default_program(document: &Field, path: &Path) -> Read<Target> {
    match &namesakes(path)[..] {
        [only] => program(document, only),
        [] => document.refuse("no program of the same name is beside this file; give `program` or `command`"),
        _ => document.refuse("several programs have this file's name; choose one with `program`"),
    }
}

fn expectation(fields: &Fields, version: Version, script: &Script) -> Read<Expectation> {
    version.allow(fields, Table::Expect)?;
    let terminal = script.terminal;
    let end = fields.one_of(&["status", "signal"])?.map(|field| match field.key.as_str() {
        "status" if field.is_list() => {
            version.allow_list(field)?;
            Ok(Ending::AnyStatus(field.numbers(0..=255)?.into_iter().map(u32::cast_signed).collect()))
        }
        "status" => Ok(Ending::Exactly(End::Exited(field.number(0..=255)?.cast_signed()))),
        _ => Ok(Ending::Exactly(End::Signaled(field.signal()? as i32))),
    });
    let has_signal = script.steps.iter().any(|step| step.signal(terminal).is_some());
    Ok(Expectation {
        end: end.transpose()?,
        within: fields.read("within", |field| match has_signal {
            true => field.milliseconds(),
            false => field.refuse("`within` counts from the first signal, and no step sends one"),
        })?,
        stdout: fields.read("stdout", |field| field.output(terminal))?,
        stderr: fields.read("stderr", |field| match terminal {
            true => field.refuse("on a terminal all output is in `stdout`, so there is no `stderr`"),
            false => field.text(),
        })?,
        terminal: fields.read("terminal", |field| match terminal {
            true => field.choice("state", TerminalState::VARIANTS.iter().map(|&state| (state.into(), state))),
            false => field.refuse("a terminal's state needs `terminal = true` above [expect]"),
        })?,
        left_running: fields.read("left_running", |field| Ok(field.number(0..=u32::MAX)? as usize))?,
    })
}
