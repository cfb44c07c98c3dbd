//! Where in the user's own files each step comes from.

use std::path::Path;

use anyhow::Result;

use super::timeline::Timeline;
use crate::cases::runner::Invocation;
use crate::cases::scenario::Scenario;
use crate::cases::scenario::format::Step;
use crate::cases::{Kind, Program};

const CANDIDATES_SHOWN: usize = 3;

/// Turns a site into one in the user's own files, from the current folder where that is shorter.
pub fn locator(program: &Program, on_node: &Invocation) -> impl Fn(&str) -> Option<String> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let entry = on_node.args.first().map(|entry| text(entry.as_ref())).unwrap_or_default();
    // Node may run a copy, which keeps the whole path of the original below another folder.
    let original = text(&program.path.canonicalize().unwrap_or_default());
    let copy = entry.strip_suffix(&original).unwrap_or_default().to_owned();
    let interpreter = (program.kind == Kind::Scenario)
        .then(|| text(Path::new(&entry).file_name().unwrap_or_default().as_ref()));
    let here = text(&std::env::current_dir().unwrap_or_default().join(""));
    move |site| {
        // Node's run knows the line of a compiled function, where a binary may know only its address.
        let is_compiled = site.contains(".rs:") || site.contains("+0x");
        let ours = is_compiled || interpreter.as_ref().is_some_and(|name| site.contains(name));
        let site = site.strip_prefix(&copy).unwrap_or(site);
        (!ours).then(|| site.strip_prefix(&here).filter(|_| here != "/").unwrap_or(site).to_owned())
    }
}

/// JavaScript runs a scenario's island steps through an interpreter, so its stack names no step. Gives each
/// such registration the steps that could have made it.
pub fn locate_in_scenario(path: &Path, timelines: [&mut Timeline; 2]) -> Result<()> {
    let mut steps = Vec::new();
    Scenario::open(path)?.visit(|step, place| {
        let once = matches!(step, Step::Once(_));
        if let Step::On(listen) | Step::Once(listen) = step {
            steps.push((listen.clone(), once, place.path.to_owned()));
        }
    });
    let file = path.file_name().unwrap_or_default().display();
    for entry in
        timelines.into_iter().flat_map(Timeline::registrations_mut).filter(|entry| entry.site.is_none())
    {
        let candidates = steps.iter().filter(|(listen, once, _)| {
            *once == entry.once
                && listen.event.0.to_string() == entry.event
                && entry.function.as_ref() == Some(&listen.function)
                && (!listen.prepend || entry.position == 0)
        });
        let places: Vec<_> = candidates.map(|(.., place)| place.as_str()).collect();
        if (1..=CANDIDATES_SHOWN).contains(&places.len()) {
            entry.site = Some(format!("{file}:{}", places.join(" or ")));
        }
    }
    Ok(())
}
