//! What the commands print: styles, progress, JSON, and program text made harmless.
//!
//! Print with `anstream::println!`, which drops the styles unless the stream is a terminal and
//! ignores a closed pipe. Pass all text from a program or a file name through [`safe`] first.

use std::fmt::Display;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();

/// Controls, the marks that reorder a line, and the two other characters that XML forbids.
fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Makes `text` one harmless line: controls and bytes that are not UTF-8 become visible escapes.
pub fn safe(text: impl AsRef<[u8]>) -> String {
    let mut shown = String::new();
    for chunk in text.as_ref().utf8_chunks() {
        for c in chunk.valid().chars() {
            if needs_escape(c) {
                shown.extend(c.escape_default());
            } else {
                shown.push(c);
            }
        }
        shown.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    shown
}

/// As [`safe`], but line breaks stay.
pub fn safe_lines(text: impl AsRef<[u8]>) -> String {
    let lines: Vec<_> = text.as_ref().split(|&byte| byte == b'\n').map(safe).collect();
    lines.join("\n")
}

/// As [`safe`], for a path.
pub fn safe_path(path: &Path) -> String {
    safe(path.as_os_str().as_encoded_bytes())
}

/// Prints `procstate: error: MESSAGE` on stderr.
pub fn error(message: impl Display) {
    notice(BAD, "error", &message);
}

/// Prints `procstate: warning: MESSAGE` on stderr.
pub fn warning(message: impl Display) {
    notice(WARN, "warning", &message);
}

fn notice(style: Style, label: &str, message: &dyn Display) {
    let message = safe_lines(message.to_string());
    anstream::eprintln!("procstate: {style}{label}:{style:#} {message}");
}

/// Prints `value` as JSON on stdout.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    anstream::println!("{}", json(value)?);
    Ok(())
}

/// JSON allows C1 controls and reordering marks in a string as they are, so escape those too.
fn json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let mut shown = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        if c != '\n' && needs_escape(c) {
            shown += &format!("\\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    Ok(shown)
}

/// A bar on stderr, drawn only on a terminal and cleared when dropped.
pub fn progress(label: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{bar:30}] {pos}/{len} {wide_msg}")
        .expect("the template is valid")
        .progress_chars("=> ");
    ProgressBar::new(length as u64).with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_broken_bytes_become_visible() {
        assert_eq!(safe(b"\x1b[2J\r\n\xff"), r"\u{1b}[2J\r\n\xff");
        assert_eq!(safe("é \u{9b}\u{202e}'"), r"é \u{9b}\u{202e}'");
        assert_eq!(safe_lines("a\x07\nb"), "a\\u{7}\nb");
    }

    #[test]
    fn json_keeps_its_value_without_raw_controls() {
        let text = "\x1b\u{7f}\u{9b}\u{202e}é";
        let shown = json(&text).unwrap();
        assert_eq!(shown, r#""\u001b\u007f\u009b\u202eé""#);
        assert_eq!(serde_json::from_str::<String>(&shown).unwrap(), text);
    }
}
