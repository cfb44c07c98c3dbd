//! Reads a trace one line at a time, in constant memory.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::record::{Header, Record};

pub const FORMAT: &str = "procstate-trace";
pub const VERSION: u64 = 1;
const MAX_LINE: usize = 4 << 20;

/// The part of the first line that every version has.
#[derive(Deserialize)]
struct Signature {
    format: String,
    version: u64,
}

pub struct Reader<R> {
    pub header: Header,
    lines: Lines<R>,
    cut: Option<u64>,
}

impl Reader<BufReader<File>> {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(BufReader::new(File::open(path)?))
    }
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Result<Self> {
        let mut lines = Lines { input, text: Vec::new(), number: 0, ended: false };
        ensure!(lines.advance()?, "it is empty");
        let text = lines.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&lines.text);
        let signature = serde_json::from_slice::<Signature>(text).ok();
        let Some(Signature { version, .. }) = signature.filter(|signature| signature.format == FORMAT) else {
            bail!("it does not start with the header of a procstate trace");
        };
        ensure!(
            version <= VERSION,
            "its format, version {version}, is newer than this procstate reads (version {VERSION}); upgrade procstate"
        );
        let header = serde_json::from_slice(text).context("its header is damaged")?;
        Ok(Self { header, lines, cut: None })
    }

    /// The next record, or `None` at the end or at a cut.
    pub fn read(&mut self) -> Result<Option<Record>> {
        if !self.lines.advance()? {
            return Ok(None);
        }
        match serde_json::from_str(&self.line()) {
            Ok(record) => Ok(Some(record)),
            Err(_) if self.lines.ended => {
                self.cut = Some(self.lines.number);
                Ok(None)
            }
            Err(error) => {
                let problem = error.to_string();
                let problem = problem.rsplit_once(" at line ").map_or(&*problem, |(problem, _)| problem);
                bail!("line {} is not a trace event: {problem}", self.lines.number)
            }
        }
    }

    /// The JSON text of the record last read, with the fields that [`Record`] does not know.
    pub fn line(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.lines.text.trim_ascii())
    }

    /// The number of the unfinished last line, once reading has reached it.
    pub fn cut(&self) -> Option<u64> {
        self.cut
    }
}

struct Lines<R> {
    input: R,
    text: Vec<u8>,
    number: u64,
    /// `text` has no line break, so nothing follows it.
    ended: bool,
}

impl<R: BufRead> Lines<R> {
    /// Moves to the next line that is not blank.
    fn advance(&mut self) -> Result<bool> {
        while !self.ended {
            self.text.clear();
            self.number += 1;
            self.input.by_ref().take(MAX_LINE as u64 + 1).read_until(b'\n', &mut self.text)?;
            // A writer that was killed leaves the room that it had reserved as zero bytes.
            if let Some(padding) = self.text.iter().position(|&byte| byte == 0) {
                self.text.truncate(padding);
            }
            ensure!(
                self.text.len() <= MAX_LINE,
                "line {} is longer than {} MiB",
                self.number,
                MAX_LINE >> 20
            );
            self.ended = !self.text.ends_with(b"\n");
            if !self.text.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &[u8] = include_bytes!("../../../tests/fixtures/trace-v1.jsonl");

    fn read_all(bytes: &[u8]) -> Result<(Vec<Record>, Option<u64>)> {
        let mut reader = Reader::new(bytes)?;
        let records = std::iter::from_fn(|| reader.read().transpose()).collect::<Result<_>>()?;
        Ok((records, reader.cut()))
    }

    #[test]
    fn a_cut_at_any_byte_keeps_the_whole_lines_before_it() {
        let (all, _) = read_all(STORED).unwrap();
        let header = STORED.iter().position(|&byte| byte == b'\n').unwrap();
        for end in header..STORED.len() {
            let whole = STORED[..=end].iter().filter(|&&byte| byte == b'\n').count() - 1;
            let between_lines = STORED[end - 1..=end].contains(&b'\n');
            let expected = (all[..whole].to_vec(), (!between_lines).then_some(whole as u64 + 2));
            assert_eq!(read_all(&STORED[..end]).unwrap(), expected, "cut at {end}");
            assert_eq!(read_all(&[&STORED[..end], &[0; 9]].concat()).unwrap(), expected, "padded at {end}");
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = Reader::new(BufReader::new(std::io::repeat(b'x'))).err().unwrap();
        assert_eq!(error.to_string(), "line 1 is longer than 4 MiB");
    }
}
