//! Judges an answer by what its `response` step states.

use super::client::Answer;
use super::script::{Response, quoted};
use crate::cases::pattern;

const SHOWN_BYTES: usize = 80;

/// The first way in which `answer` is not as stated.
pub fn shortfall(stated: &Response, answer: &Answer) -> Option<String> {
    if !stated.statuses.is_empty() && !stated.statuses.contains(&answer.status) {
        let statuses: Vec<_> = stated.statuses.iter().map(u16::to_string).collect();
        return Some(format!("the answer's status is {}, not {}", answer.status, statuses.join(" or ")));
    }
    for (name, wanted) in &stated.headers {
        match answer.header(name) {
            Some(value) if pattern::matches(wanted, value.as_bytes()) => {}
            Some(value) => return Some(contrast(&format!("header {name}"), value.as_bytes(), wanted)),
            None => return Some(format!("the answer has no header {name}")),
        }
    }
    let wanted = stated.body.as_ref().filter(|wanted| !pattern::matches(wanted, &answer.body))?;
    Some(contrast("body", &answer.body, wanted))
}

fn contrast(part: &str, actual: &[u8], wanted: &str) -> String {
    format!("the answer's {part} is {}, not {}", excerpt(actual), excerpt(wanted.as_bytes()))
}

fn excerpt(text: &[u8]) -> String {
    let start = quoted(&String::from_utf8_lossy(&text[..text.len().min(SHOWN_BYTES)]));
    if text.len() > SHOWN_BYTES { format!("{start}... ({} bytes)", text.len()) } else { start }
}
