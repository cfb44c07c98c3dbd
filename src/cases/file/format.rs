//! Version 1 of the format: its keys and what they may hold.

use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::sys::signal::Signal;
use strum::VariantArray;

use super::field::{Field, Fields, Read};
use super::names::namesakes;
use crate::cases::definition::{Definition, Target};
use crate::cases::expect::Expectation;
use crate::cases::program::{Kind, Program};
use crate::cases::runner::{End, Recipient, Script, Step, TerminalState};

const VERSION: u32 = 1;
const KEYS: [&str; 8] = ["version", "program", "command", "args", "env", "terminal", "steps", "expect"];
const ACTIONS: [&str; 7] = ["wait", "signal", "type", "close", "stall", "resume", "sleep"];
const EXPECT_KEYS: [&str; 6] = ["status", "signal", "stdout", "stderr", "terminal", "left_running"];
const DAY_IN_MILLISECONDS: u32 = 86_400_000;

/// `path` is the file's own, and absolute.
pub fn definition(document: &Field, path: &Path) -> Read<Definition> {
    let fields = document.table()?;
    // A later version may have other keys, so its number is the better complaint.
    let version = fields.read("version", |field| match field.number(0..=u32::MAX)? {
        VERSION => Ok(()),
        other => field.refuse(format_args!("this procstate reads version {VERSION}, not version {other}")),
    })?;
    fields.allow_only(&KEYS)?;
    if version.is_none() {
        return document.refuse(format_args!("the file must start with `version = {VERSION}`"));
    }
    let terminal = fields.read("terminal", Field::flag)?.unwrap_or(false);
    let steps = fields.read("steps", |field| steps(field, terminal))?.unwrap_or_default();
    let expect = fields.read("expect", |field| expectation(&field.table()?, terminal))?;
    let env = fields.read("env", variables)?.unwrap_or_default();
    let own_args = fields.read("args", words)?.unwrap_or_default();

    let folder = path.with_file_name("").components().collect::<PathBuf>();
    let (target, mut args) = match fields.one_of(&["program", "command"])? {
        Some(field) if field.key == "command" => command(field, &folder)?,
        Some(field) => (program(field, &folder.join(field.word()?))?, Vec::new()),
        None => (default_program(document, path)?, Vec::new()),
    };
    if let (Target::Program(Program { kind: Kind::Scenario, .. }), Some(field)) =
        (&target, fields.get("args"))
    {
        return field.refuse("a scenario takes no `args`");
    }
    args.extend(own_args);
    Ok(Definition {
        target,
        args,
        env,
        folder: Some(folder),
        script: Some(Script { terminal, steps }),
        expect,
        overruling_placement: None,
    })
}

fn words(field: &Field) -> Read<Vec<String>> {
    field.list()?.iter().map(Field::word).collect()
}

fn variables(field: &Field) -> Read<Vec<(String, String)>> {
    let variable = |field: &Field| {
        if field.key.is_empty() || field.key.contains(['=', '\0']) {
            return field.refuse(format_args!("`{}` cannot be the name of a variable", field.key));
        }
        Ok((field.key.clone(), field.word()?))
    };
    field.table()?.0.iter().map(variable).collect()
}

fn command(field: &Field, folder: &Path) -> Read<(Target, Vec<String>)> {
    let mut words = words(field)?.into_iter();
    let Some(first) = words.next() else { return field.refuse("`command` is empty") };
    let beside = folder.join(&first);
    Ok((Target::Command(if beside.is_file() { beside } else { first.into() }), words.collect()))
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

fn steps(field: &Field, terminal: bool) -> Read<Vec<Step>> {
    let mut steps = Vec::new();
    // On a terminal, closing stdin is Ctrl-D, after which one can type again.
    let closer = if terminal { Step::CloseStdout } else { Step::CloseStdin };
    let mut can_type = true;
    for field in field.list()? {
        let step = step(&field, terminal)?;
        if matches!(step, Step::Type(_)) && !can_type {
            return field.refuse(format_args!("nothing can be typed after `{closer}`"));
        }
        can_type &= step != closer;
        steps.push(step);
    }
    Ok(steps)
}

fn step(field: &Field, terminal: bool) -> Read<Step> {
    let fields = field.table()?;
    fields.allow_only(&[&ACTIONS[..], &["to"]].concat())?;
    let Some(action) = fields.one_of(&ACTIONS)? else {
        return field.refuse(format_args!("a step needs one of {}", ACTIONS.join(", ")));
    };
    let recipient = fields.read("to", |to| match action.key.as_str() {
        "signal" => to.choice("recipient", [("program", Recipient::Program), ("group", Recipient::Group)]),
        _ => to.refuse("`to` goes only with `signal`"),
    })?;
    match action.key.as_str() {
        "wait" => match output(action, terminal)? {
            text if text.is_empty() => action.refuse("`wait` needs some text to wait for"),
            text => Ok(Step::Wait(text)),
        },
        "signal" => Ok(Step::Signal(signal(action)?, recipient.unwrap_or(Recipient::Program))),
        "type" => action.text().map(Step::Type),
        "close" => action.choice("stream", [("stdin", Step::CloseStdin), ("stdout", Step::CloseStdout)]),
        "stall" => action.choice("stream", [("stdout", Step::Stall)]),
        "resume" => action.choice("stream", [("stdout", Step::Resume)]),
        _ => Ok(Step::Sleep(Duration::from_millis(action.number(0..=DAY_IN_MILLISECONDS)?.into()))),
    }
}

/// A terminal's line ends are read as LF, however a case spells them.
fn output(field: &Field, terminal: bool) -> Read<String> {
    field.text().map(|text| if terminal { text.replace("\r\n", "\n") } else { text })
}

fn signal(field: &Field) -> Read<Signal> {
    field.choice("signal", Signal::iterator().map(|signal| (signal.as_str(), signal)))
}

fn expectation(fields: &Fields, terminal: bool) -> Read<Expectation> {
    fields.allow_only(&EXPECT_KEYS)?;
    let end = fields.one_of(&["status", "signal"])?.map(|field| match field.key.as_str() {
        "status" => Ok(End::Exited(field.number(0..=255)?.cast_signed())),
        _ => Ok(End::Signaled(signal(field)? as i32)),
    });
    Ok(Expectation {
        end: end.transpose()?,
        stdout: fields.read("stdout", |field| output(field, terminal))?,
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
