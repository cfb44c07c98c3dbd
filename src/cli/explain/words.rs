//! Steps as short texts. They still hold the program's own characters.

use super::timeline::{Step, Timeline};
use crate::observe::trace::record::Kind;
use crate::observe::trace::wording::{describe, optional, quoted};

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
