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
    // Node may run a copy, which keeps the whole path of the original below another folder.
    let original = text(&program.path.canonicalize().unwrap_or_default());
    let copy = on_node
        .args
        .iter()
        .find_map(|arg| arg.to_str()?.strip_suffix(&original))
        .unwrap_or_default()
        .to_owned();
    let before_program = on_node.args.iter().take_while(|&arg| *arg != program.path).last();
    let interpreter = before_program
        .filter(|_| program.kind == Kind::Scenario)
        .and_then(|path| Path::new(path).file_name())
        .map(|name| text(name.as_ref()));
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
