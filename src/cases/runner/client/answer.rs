//! An HTTP answer, and how to tell that all of it has come.

use std::time::Duration;

use httparse::{EMPTY_HEADER, Status};

/// The rest of a longer body is read, but not kept.
const BODY_LIMIT: usize = 16 << 20;
const HEAD_LIMIT: usize = 1 << 20;
const MOST_HEADERS: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// When it was whole, counted from the program's start.
    pub at: Duration,
}

impl Answer {
    /// Several headers of one name count as one, joined by commas.
    pub fn header(&self, name: &str) -> Option<String> {
        let named = self.headers.iter().filter(|(found, _)| found.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.clone()).reduce(|all, value| format!("{all}, {value}"))
    }
}

/// What the next bytes are.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Part {
    #[default]
    Head,
    Body(u64),
    BodyUntilClose,
    ChunkSize,
    Chunk(u64),
    ChunkEnd,
    Trailers,
    Nothing,
}

#[derive(Default)]
pub struct Parser {
    pub answer: Answer,
    pub received: usize,
    is_for_head: bool,
    part: Part,
    pending: Vec<u8>,
}

impl Parser {
    pub fn new(method: &str) -> Self {
        Self { is_for_head: method == "HEAD", ..Self::default() }
    }

    pub fn is_whole(&self) -> bool {
        self.part == Part::Nothing
    }

    pub fn ends_with_connection(&self) -> bool {
        self.part == Part::BodyUntilClose
    }

    /// An error says how the bytes are not HTTP.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.received += bytes.len();
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend(bytes);
        let mut rest = &pending[..];
        while !rest.is_empty()
            && let Some((used, next)) = self.read_part(rest)?
        {
            (rest, self.part) = (&rest[used..], next);
        }
        self.pending = rest.to_vec();
        if self.pending.len() > HEAD_LIMIT { Err("its headers never end".to_owned()) } else { Ok(()) }
    }

    /// How many bytes the present part takes and what follows them, or `None` if it needs more.
    fn read_part(&mut self, bytes: &[u8]) -> Result<Option<(usize, Part)>, String> {
        const BAD_CHUNK: &str = "a chunk is not of the size that it states";
        Ok(match self.part {
            Part::Head => self.read_head(bytes)?,
            Part::Body(left) => Some(self.read_body(bytes, left, Part::Body, Part::Nothing)),
            Part::Chunk(left) => Some(self.read_body(bytes, left, Part::Chunk, Part::ChunkEnd)),
            Part::BodyUntilClose => {
                Some(self.read_body(bytes, u64::MAX, |_| Part::BodyUntilClose, Part::Nothing))
            }
            Part::ChunkSize => match httparse::parse_chunk_size(bytes).map_err(|_| BAD_CHUNK)? {
                Status::Complete((used, 0)) => Some((used, Part::Trailers)),
                Status::Complete((used, size)) => Some((used, Part::Chunk(size))),
                Status::Partial => None,
            },
            Part::ChunkEnd => match bytes {
                [b'\r', b'\n', ..] => Some((2, Part::ChunkSize)),
                [b'\r'] => None,
                _ => return Err(BAD_CHUNK.to_owned()),
            },
            Part::Trailers => {
                match httparse::parse_headers(bytes, &mut [EMPTY_HEADER; MOST_HEADERS]).map_err(text)? {
                    Status::Complete((used, _)) => Some((used, Part::Nothing)),
                    Status::Partial => None,
                }
            }
            Part::Nothing => Some((bytes.len(), Part::Nothing)),
        })
    }

    fn read_head(&mut self, bytes: &[u8]) -> Result<Option<(usize, Part)>, String> {
        let mut headers = [EMPTY_HEADER; MOST_HEADERS];
        let mut head = httparse::Response::new(&mut headers);
        let Status::Complete(used) = head.parse(bytes).map_err(text)? else { return Ok(None) };
        let header = |header: &httparse::Header<'_>| {
            (header.name.to_owned(), String::from_utf8_lossy(header.value).into_owned())
        };
        self.answer.status = head.code.unwrap_or_default();
        self.answer.headers = head.headers.iter().map(header).collect();
        let next = match (self.answer.status, self.answer.header("Transfer-Encoding")) {
            (100 | 102..200, _) => Part::Head,
            (101 | 204 | 304, _) => Part::Nothing,
            _ if self.is_for_head => Part::Nothing,
            (_, Some(codings)) if codings.to_ascii_lowercase().ends_with("chunked") => Part::ChunkSize,
            (_, Some(_)) => Part::BodyUntilClose,
            (_, None) => match self.answer.header("Content-Length").map(|length| length.parse()) {
                Some(Ok(0)) => Part::Nothing,
                Some(Ok(length)) => Part::Body(length),
                Some(Err(_)) => return Err("its Content-Length is not a number".to_owned()),
                None => Part::BodyUntilClose,
            },
        };
        Ok(Some((used, next)))
    }

    fn read_body(&mut self, bytes: &[u8], left: u64, more: fn(u64) -> Part, after: Part) -> (usize, Part) {
        let used = bytes.len().min(left.try_into().unwrap_or(usize::MAX));
        let room = BODY_LIMIT - self.answer.body.len();
        self.answer.body.extend(&bytes[..used.min(room)]);
        (used, if left == used as u64 { after } else { more(left - used as u64) })
    }
}

fn text(error: httparse::Error) -> String {
    error.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_whole_at_its_last_byte_however_it_arrives() {
        let chunks = "2;x=y\r\ndo\r\n2\r\nne\r\n0\r\nSum: 1\r\n\r\n";
        for (method, text, status, body) in [
            ("GET", "HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\ndone", 200, "done"),
            ("GET", &format!("HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\n\r\n{chunks}"), 200, "done"),
            ("PUT", "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n", 204, ""),
            ("HEAD", "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n", 200, ""),
            ("GET", "HTTP/1.0 503\r\nContent-Length: 0\r\n\r\n", 503, ""),
        ] {
            for size in 1..=text.len() {
                let mut parser = Parser::new(method);
                for piece in text.as_bytes().chunks(size) {
                    assert!(!parser.is_whole(), "{text:?} in pieces of {size}");
                    parser.feed(piece).unwrap();
                }
                assert!(parser.is_whole(), "{text:?} in pieces of {size}");
                assert_eq!((parser.answer.status, &parser.answer.body[..]), (status, body.as_bytes()));
            }
        }
    }

    #[test]
    fn other_bytes_are_an_error() {
        for text in [
            "+OK ready\r\n",
            "HTTP/1.1 200 OK\r\nContent-Length: many\r\n\r\n",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nlonger\r\n",
        ] {
            assert!(Parser::new("GET").feed(text.as_bytes()).is_err(), "{text:?}");
        }
    }
}
