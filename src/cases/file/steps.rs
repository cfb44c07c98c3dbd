//! What the steps of a case file may hold.

use super::field::{Field, Fields, Read, unknown};
use super::keys::{Table, Version};
use crate::cases::runner::{Recipient, Request, Response, Step, header};

/// Each key that says what a step does, and the keys that may go with it.
const ACTIONS: [(&str, &[&str]); 13] = [
    ("wait", &[]),
    ("signal", &["to", "optional"]),
    ("type", &[]),
    ("close", &[]),
    ("stall", &[]),
    ("resume", &[]),
    ("sleep", &[]),
    ("idle", &["at_most"]),
    ("port", &[]),
    ("request", &["name", "headers", "body", "hold", "keep_alive"]),
    ("release", &[]),
    ("response", &["status", "headers", "body"]),
    ("run", &[]),
];

pub fn read(field: &Field, version: Version, terminal: bool) -> Read<Vec<Step>> {
    let mut steps = Vec::new();
    // On a terminal, closing stdin is Ctrl-D, after which one can type again.
    let closer = if terminal { Step::CloseStdout } else { Step::CloseStdin };
    for field in field.list()? {
        let step = step(&field, version, terminal)?;
        let fault = match &step {
            Step::Type(_) if steps.contains(&closer) => {
                Some(format!("nothing can be typed after `{closer}`"))
            }
            _ => fault_in_names(&step, &steps),
        };
        fault.map_or(Ok(()), |fault| field.refuse(fault))?;
        steps.push(step);
    }
    Ok(steps)
}

/// An executable and its arguments.
pub fn command(field: &Field) -> Read<Vec<String>> {
    match field.words()? {
        words if words.is_empty() => field.refuse(format_args!("`{}` is empty", field.key)),
        words => Ok(words),
    }
}

fn step(field: &Field, version: Version, terminal: bool) -> Read<Step> {
    let fields = field.table()?;
    version.allow(&fields, Table::Step)?;
    let actions = ACTIONS.map(|(action, _)| action);
    let action = fields.one_of(&actions)?;
    for other in fields.0.iter().filter(|other| !actions.contains(&other.key.as_str())) {
        let takers = ACTIONS.iter().filter(|(_, others)| others.contains(&other.key.as_str()));
        let takers: Vec<_> = takers.map(|&(taker, _)| taker).collect();
        if action.is_none_or(|action| !takers.contains(&action.key.as_str())) {
            let also = if other.key == "status" { ", or under [expect]" } else { "" };
            return other.refuse(format_args!(
                "`{}` goes only with `{}`{also}",
                other.key,
                takers.join("` or `")
            ));
        }
    }
    let Some(action) = action else {
        return field.refuse(format_args!("a step needs one of {}", actions.join(", ")));
    };
    match action.key.as_str() {
        "wait" => match action.output(terminal)? {
            text if text.is_empty() => action.refuse("`wait` needs some text to wait for"),
            text => Ok(Step::Wait(text)),
        },
        "signal" => signal(action, &fields),
        "type" => action.text().map(Step::Type),
        "close" => action.choice("stream", [("stdin", Step::CloseStdin), ("stdout", Step::CloseStdout)]),
        "stall" => action.choice("stream", [("stdout", Step::Stall)]),
        "resume" => action.choice("stream", [("stdout", Step::Resume)]),
        "sleep" if action.is_list() => version.allow_list(action).and_then(|()| range_of_sleeps(action)),
        "sleep" => action.milliseconds().map(Step::Sleep),
        "idle" => Ok(Step::Idle(action.milliseconds()?, fields.read("at_most", Field::milliseconds)?)),
        "port" => action.choice("state", [("open", Step::PortOpen), ("closed", Step::PortClosed)]),
        "request" => request(action, &fields).map(Step::Request),
        "release" => action.text().map(Step::Release),
        "response" => response(action, &fields).map(Step::Response),
        _ => command(action).map(Step::Run),
    }
}

fn signal(action: &Field, fields: &Fields) -> Read<Step> {
    let recipients = [("program", Recipient::Program), ("group", Recipient::Group)];
    let to = fields.read("to", |to| to.choice("recipient", recipients))?.unwrap_or(Recipient::Program);
    let step = if flag(fields, "optional")? { Step::OptionalSignal } else { Step::Signal };
    Ok(step(action.signal()?, to))
}

fn range_of_sleeps(action: &Field) -> Read<Step> {
    match action.list()?.iter().map(Field::milliseconds).collect::<Read<Vec<_>>>()?[..] {
        [low, high] if low <= high => Ok(Step::SleepBetween(low, high)),
        _ => action.refuse("a range of sleeps is the shortest and then the longest, as in [0, 1200]"),
    }
}

fn request(action: &Field, fields: &Fields) -> Read<Request> {
    Ok(Request {
        name: fields.read("name", Field::text)?,
        headers: headers(fields)?,
        body: fields.read("body", Field::text)?,
        hold: flag(fields, "hold")?,
        keep_alive: flag(fields, "keep_alive")?,
        ..Request::from_line(&action.text()?).or_else(|fault| action.refuse(fault))?
    })
}

fn response(action: &Field, fields: &Fields) -> Read<Response> {
    let statuses = fields.read("status", |field| field.numbers(100..=999))?.unwrap_or_default();
    Ok(Response {
        name: action.text()?,
        statuses: statuses.into_iter().map(|status| status as u16).collect(),
        headers: headers(fields)?,
        body: fields.read("body", Field::text)?,
    })
}

fn headers(fields: &Fields) -> Read<Vec<(String, String)>> {
    let one = |field: &Field| header(&field.key, &field.text()?).or_else(|fault| field.refuse(fault));
    Ok(fields.read("headers", |field| field.table()?.0.iter().map(one).collect())?.unwrap_or_default())
}

fn flag(fields: &Fields, key: &str) -> Read<bool> {
    Ok(fields.read(key, Field::flag)?.unwrap_or(false))
}

/// What is wrong with the request that `step` names, given the steps before it.
fn fault_in_names(step: &Step, earlier: &[Step]) -> Option<String> {
    let named = earlier.iter().filter_map(|step| match step {
        Step::Request(request) => Some((request.name.as_deref()?, request)),
        _ => None,
    });
    let (Step::Request(Request { name: Some(name), .. })
    | Step::Release(name)
    | Step::Response(Response { name, .. })) = step
    else {
        return None;
    };
    match (step, named.clone().find(|(known, _)| known == name)) {
        (Step::Request(_), found) => found.map(|_| format!("two requests have the name `{name}`")),
        (Step::Release(_), Some((_, request))) if !request.hold => {
            Some(format!("the request `{name}` needs `hold = true` to be released"))
        }
        (_, Some(_)) => None,
        (_, None) => {
            let names: Vec<_> = named.map(|(known, _)| known).collect();
            Some(unknown("request", name, &names) + " An earlier `request` step must have it as its `name`.")
        }
    }
}
