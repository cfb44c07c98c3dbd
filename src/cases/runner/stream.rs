//! What has been read from one of a run's descriptors.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::io::Errno;

/// A descriptor that is read to its end, of which only the first `limit` bytes are kept.
#[derive(Default)]
pub struct Stream {
    fd: Option<OwnedFd>,
    pub bytes: Vec<u8>,
    limit: usize,
    pub overflowed: bool,
    /// On a terminal, a line may end in CR LF. We keep the LF alone.
    is_terminal: bool,
    /// The end of the last text that a wait found.
    taken: usize,
    /// No match for the present wait starts before this.
    searched: usize,
    /// Echoes that are in `bytes` already, each with the place after which the terminal's own will come.
    early_echoes: VecDeque<([u8; 2], usize)>,
}

impl Stream {
    pub fn new(fd: impl Into<OwnedFd>, limit: usize) -> Self {
        Self { fd: Some(fd.into()), limit, ..Self::default() }
    }

    pub fn of_terminal(fd: OwnedFd, limit: usize) -> Self {
        Self { is_terminal: true, ..Self::new(fd, limit) }
    }

    /// `None` once either end has closed it.
    pub fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.fd.as_ref().map(AsFd::as_fd)
    }

    pub fn is_open(&self) -> bool {
        self.fd.is_some()
    }

    pub fn close(&mut self) {
        self.fd = None;
    }

    pub fn read(&mut self) -> io::Result<()> {
        let Some(fd) = &self.fd else { return Ok(()) };
        let mut buffer = [0; 64 << 10];
        match rustix::io::read(fd, &mut buffer) {
            // A terminal gives EIO where a pipe gives its end.
            Ok(0) | Err(Errno::IO) => self.close(),
            Ok(count) => self.keep(&buffer[..count]),
            Err(Errno::AGAIN | Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn keep(&mut self, bytes: &[u8]) {
        let room = self.limit.saturating_sub(self.bytes.len());
        self.overflowed |= room < bytes.len();
        let bytes = &bytes[..bytes.len().min(room)];
        if !self.is_terminal {
            return self.bytes.extend_from_slice(bytes);
        }
        for &byte in bytes {
            while byte == b'\n' && self.bytes.ends_with(b"\r") {
                self.take_back(1);
            }
            self.bytes.push(byte);
            if let Some((echo, after)) = self.early_echoes.front()
                && self.bytes.len() >= after + echo.len()
                && self.bytes.ends_with(echo)
            {
                self.take_back(echo.len());
                self.early_echoes.pop_front();
            }
        }
    }

    fn take_back(&mut self, count: usize) {
        self.bytes.truncate(self.bytes.len() - count);
        self.taken = self.taken.min(self.bytes.len());
        self.searched = self.searched.saturating_sub(count).max(self.taken);
    }

    /// Linux raises a key's signal before it echoes the key, so the program's answer may overtake the
    /// echo. This records the echo now, and drops the terminal's own when it comes.
    pub fn echo_early(&mut self, echo: [u8; 2]) {
        self.bytes.extend(echo);
        self.early_echoes.push_back((echo, self.bytes.len()));
    }

    /// Whether `text` has come since the last wait. If so, the next wait starts after it.
    pub fn take(&mut self, text: &str) -> bool {
        let found = self.bytes[self.searched..].windows(text.len()).position(|part| part == text.as_bytes());
        if let Some(offset) = found {
            self.taken = self.searched + offset + text.len();
        }
        self.searched = self.bytes.len().saturating_sub(text.len()).max(self.taken);
        found.is_some()
    }

    /// Makes ready to look for another text.
    pub fn end_search(&mut self) {
        self.searched = self.taken;
    }

    /// Forgets what follows the line on which the last wait ended. How much of it we read is chance.
    pub fn cut_after_wait(&mut self) {
        let Some(last) = self.taken.checked_sub(1) else { return };
        if let Some(offset) = self.bytes[last..].iter().position(|&byte| byte == b'\n') {
            self.bytes.truncate(last + offset + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn screen() -> Stream {
        Stream { is_terminal: true, limit: 100, ..Stream::default() }
    }

    #[test]
    fn a_wait_finds_text_that_comes_in_pieces_and_takes_it_once() {
        let mut stream = screen();
        stream.keep(b"... rea");
        assert!(!stream.take("ready\n"));
        stream.keep(b"dy\r\r");
        assert!(!stream.take("ready\n"));
        stream.keep(b"\nsteady");
        assert!(stream.take("ready\n"));
        stream.end_search();
        assert!(!stream.take("ready\n"));
        stream.end_search();
        assert!(stream.take("s"));
    }

    #[test]
    fn an_overtaken_echo_stands_where_its_key_was_typed() {
        let mut stream = screen();
        stream.keep(b"ready\n");
        stream.echo_early(*b"^C");
        stream.keep(b"bye\n^");
        stream.keep(b"Cown ^C");
        assert_eq!(stream.bytes, b"ready\n^Cbye\nown ^C");
    }
}
