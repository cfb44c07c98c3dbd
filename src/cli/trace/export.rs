//! A trace as one JSON document, written as it is read: as it stands, or for Perfetto.

use std::collections::HashMap;
use std::io::{BufRead, Write};

use anyhow::Result;
use serde_json::{Value, json};

use super::filter::Filter;
use crate::observe::trace::reader::{FORMAT, Reader, VERSION};
use crate::observe::trace::record::{Kind, Record};
use crate::observe::trace::wording::{Labels, optional};

/// Real traces have fewer event names than this. Any more share the track of the process.
const MAX_TRACKS: usize = 128;

/// Writes JSON text in printable ASCII, which no terminal acts on.
fn write_ascii(out: &mut impl Write, json: &str) -> Result<()> {
    for run in json.split_inclusive(|c| !matches!(c, ' '..='~')) {
        let plain = run.trim_end_matches(|c| !matches!(c, ' '..='~'));
        out.write_all(plain.as_bytes())?;
        // Raw controls can only be white space between tokens.
        for unit in run[plain.len()..].encode_utf16().filter(|&unit| unit >= 0x7f) {
            write!(out, "\\u{unit:04x}")?;
        }
    }
    Ok(())
}

pub fn json(reader: &mut Reader<impl BufRead>, filter: &mut Filter, out: &mut impl Write) -> Result<()> {
    let (pid, program) = (reader.header.pid, json!(reader.header.program));
    write_ascii(
        out,
        &format!(r#"{{"format":"{FORMAT}","version":{VERSION},"pid":{pid},"program":{program},"events":["#),
    )?;
    let mut separator = "\n";
    while let Some(record) = reader.read()? {
        if !filter.passes(&record.kind) {
            continue;
        }
        out.write_all(std::mem::replace(&mut separator, ",\n").as_bytes())?;
        write_ascii(out, &reader.line())?;
    }
    Ok(writeln!(out, "\n],\"cut_at_line\":{}}}", json!(reader.cut()))?)
}

/// The Trace Event format: a track of instants for each event name, and a span for each registration and child.
pub fn perfetto(reader: &mut Reader<impl BufRead>, filter: &mut Filter, out: &mut impl Write) -> Result<()> {
    let pid = reader.header.pid;
    let mut separator = "{\"traceEvents\":[\n";
    let mut put = |mut event: Value| {
        event["pid"] = pid.into();
        out.write_all(std::mem::replace(&mut separator, ",\n").as_bytes())?;
        write_ascii(out, &event.to_string())
    };
    let track_name = |tid: usize, name: &str| json!({"ph": "M", "name": "thread_name", "tid": tid, "args": {"name": name}});
    put(json!({"ph": "M", "name": "process_name", "args": {"name": reader.header.program}}))?;
    put(track_name(1, "process"))?;
    let mut labels = Labels::default();
    let mut tracks = HashMap::new();
    while let Some(Record { t, kind }) = reader.read()? {
        let text = labels.describe(&kind);
        if !filter.passes(&kind) {
            continue;
        }
        let name = kind.event_name().filter(|name| name.len() < 64);
        if let Some(name) = name.filter(|name| tracks.len() < MAX_TRACKS && !tracks.contains_key(*name)) {
            let tid = tracks.len() + 2;
            tracks.insert(name.to_owned(), tid);
            put(track_name(tid, name))?;
        }
        let tid = name.and_then(|name| tracks.get(name)).unwrap_or(&1);
        put(json!({"ph": "i", "s": "t", "ts": t, "tid": tid, "name": text.trim_start()}))?;
        if let Some(mut edge) = span_edge(&kind) {
            edge["ts"] = t.into();
            edge["tid"] = (*tid).into();
            put(edge)?;
        }
    }
    Ok(writeln!(out, "\n]}}")?)
}

/// Both edges of a span need the same category, id and name.
fn span_edge(kind: &Kind) -> Option<Value> {
    let listener = |phase, event: &str, id: u64| json!({"ph": phase, "cat": "listener", "id": id, "name": format!("{event} #{id}")});
    let child =
        |phase, pid: u32| json!({"ph": phase, "cat": "child", "id": pid, "name": format!("child {pid}")});
    let (mut edge, detail) = match kind {
        Kind::Add(added) => {
            (listener("b", &added.event, added.id), added.label() + &optional(" from ", added.site.as_ref()))
        }
        Kind::Spawn { pid, program, .. } => (child("b", *pid), optional("", program.as_ref())),
        Kind::Remove { event, id, .. } => return Some(listener("e", event, *id)),
        Kind::Reap { pid, .. } => return Some(child("e", *pid)),
        _ => return None,
    };
    edge["args"] = json!({"detail": detail});
    Some(edge)
}
