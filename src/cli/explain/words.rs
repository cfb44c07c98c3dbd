//! Steps as short texts. They still hold the program's own characters.

use super::timeline::{Step, Timeline};
use crate::cli::trace::record::Kind;
use crate::cli::trace::wording::{describe, optional};

const QUOTED_CHARACTERS: usize = 80;

pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some(_) => text.chars().take(characters - 3).chain("...".chars()).collect(),
        None => text.to_owned(),
    }
}

/// A printed line, without its line break.
pub fn quoted(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(line));
    format!("\"{}\"", shortened(&text, QUOTED_CHARACTERS))
}

impl Timeline {
    /// A step's text and its site, or nothing for a step that only says again what its neighbour does.
    pub fn words(&self, index: usize) -> Option<(String, Option<String>)> {
        let mut event = match &self.steps[index] {
            Step::Line { text, site } => {
                let unfinished = (!text.ends_with(b"\n")).then_some("(no newline)");
                return Some((format!("print {}{}", quoted(text), optional(" ", unfinished)), site.clone()));
            }
            Step::End(end) => return Some((end.to_string(), None)),
            Step::Event(Kind::Delivery { .. } | Kind::Emitted { .. }) => return None,
            Step::Event(event) => event.clone(),
        };
        let mut site = event.site_mut().and_then(Option::take);
        let name = event.event_name().unwrap_or_default();
        if let Kind::Add(added) = &event {
            site = self.registration(name, added.id)?.site.clone();
        }
        let label = |number| self.registration(name, number).map_or("#?".to_owned(), |entry| entry.label());
        Some((describe(&event, label), site))
    }
}
