//! Writes `[expect]`, and keeps the rest of the file as it is.

use std::path::Path;

use anyhow::{Context, Result};
use nix::sys::signal::Signal;
use toml_edit::{DocumentMut, Item, Key, TableLike, Value};

use super::saved::Saved;
use crate::cases::expect::{Ending, Expectation};
use crate::cases::runner::{End, quoted};

pub fn write_expectation(path: &Path, expect: &Expectation) -> Result<()> {
    let saved = Saved::read(path)?;
    let mut document: DocumentMut = saved.text.parse()?;
    if !document.contains_key("expect") {
        // As text, so that a closing comment stays where it is.
        document = format!("{}\n\n[expect]\n", saved.text.trim_end()).parse()?;
    }
    let table = document["expect"].as_table_like_mut().context("`expect` is no longer a table")?;
    for (key, value) in values(expect)? {
        match key {
            "status" => rename(table, "signal", key),
            "signal" => rename(table, "status", key),
            _ => {}
        }
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => replace(old, value)?,
            None => drop(table.insert(key, value.into())),
        }
    }
    saved.replace(path, &document.to_string())
}

fn values(expect: &Expectation) -> Result<Vec<(&'static str, Value)>> {
    let mut values = Vec::new();
    match expect.end {
        Some(Ending::Exactly(End::Exited(status))) => values.push(("status", i64::from(status).into())),
        Some(Ending::Exactly(End::Signaled(number))) => {
            let signal = Signal::try_from(number).ok();
            let signal = signal.with_context(|| format!("a case file has no name for signal {number}"))?;
            values.push(("signal", signal.as_str().into()));
        }
        _ => {}
    }
    values.extend(expect.stdout.as_ref().map(|text| ("stdout", text.into())));
    values.extend(expect.stderr.as_ref().map(|text| ("stderr", text.into())));
    values.extend(expect.terminal.map(|state| ("terminal", <&str>::from(state).into())));
    values.extend(expect.left_running.map(|count| ("left_running", (count as i64).into())));
    Ok(values)
}

/// Keeps the key's place and comments.
fn rename(table: &mut dyn TableLike, from: &str, to: &str) {
    let entry = |(name, item): (&str, &Item)| Some((table.key(name)?.clone(), item.clone()));
    let entries: Vec<_> = table.iter().filter_map(entry).collect();
    table.clear();
    for (mut key, item) in entries {
        if key.get() == from {
            key = Key::new(to).with_leaf_decor(key.leaf_decor().clone());
        }
        table.entry_format(&key).or_insert(item);
    }
}

/// A value that stays the same keeps its spelling, and text that stood on one line still does.
fn replace(old: &mut Value, mut new: Value) -> Result<()> {
    if (old.as_str(), old.as_integer()) == (new.as_str(), new.as_integer()) {
        return Ok(());
    }
    if let Some(text) = new.as_str()
        && !old.clone().decorated("", "").to_string().contains('\n')
    {
        new = quoted(text).parse()?;
    }
    *new.decor_mut() = old.decor().clone();
    *old = new;
    Ok(())
}
