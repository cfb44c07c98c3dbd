//! One request and its answer, on a connection of their own.

use std::fmt;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};

use super::answer::{Answer, Parser};
use super::request::Request;
use super::sockets::Sockets;

/// On loopback, only a listener whose queue is full keeps a client waiting.
const CONNECT_LIMIT: Duration = Duration::from_secs(5);
/// The empty line that ends the headers, or the end of the body.
const HELD_BYTES: usize = 2;
/// So that an endless answer leaves time for the other steps.
const READS_AT_ONCE: usize = 16;

/// What a client saw in place of a whole answer. The numbers count the bytes that came.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Loss {
    Refused,
    Reset(usize),
    CutOff(usize),
    Silence(usize),
    NotHttp(String),
    Unreachable(String),
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused => write!(f, "the connection was refused"),
            Self::Reset(0) => write!(f, "the connection was reset, with no answer"),
            Self::Reset(count) => write!(f, "the connection was reset after {count} bytes of the answer"),
            Self::CutOff(0) => write!(f, "the connection was cut off after 0 bytes, with no answer"),
            Self::CutOff(count) => write!(f, "the answer was cut off after {count} bytes"),
            Self::Silence(0) => write!(f, "no answer came"),
            Self::Silence(count) => write!(f, "no answer came whole, only {count} bytes of one"),
            Self::NotHttp(fault) => write!(f, "the answer is not HTTP: {fault}"),
            Self::Unreachable(error) => write!(f, "no answer came, as connecting failed: {error}"),
        }
    }
}

pub struct Exchange {
    pub name: Option<String>,
    pub result: Option<Result<Answer, Loss>>,
    /// `None` once we have closed it.
    stream: Option<TcpStream>,
    ends: (SocketAddr, SocketAddr),
    keep_alive: bool,
    request: Vec<u8>,
    sent: usize,
    held: usize,
    /// The other end's kernel has all that was sent.
    arrived: bool,
    /// A write learnt of a reset, of which reads then know nothing.
    was_reset: bool,
    parser: Parser,
}

impl Exchange {
    pub fn start(request: &Request, address: SocketAddr) -> Result<Self, Loss> {
        let connect = || {
            let stream = match TcpStream::connect_timeout(&address, CONNECT_LIMIT) {
                // A container may let a program listen on `::`, and have no `::1`.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::AddrNotAvailable | ErrorKind::NetworkUnreachable
                    ) =>
                {
                    TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, address.port()).into(), CONNECT_LIMIT)
                }
                connected => connected,
            }?;
            stream.set_nonblocking(true)?;
            stream.set_nodelay(true)?;
            io::Result::Ok(((stream.local_addr()?, stream.peer_addr()?), stream))
        };
        let (ends, stream) = connect().map_err(|error| match error.kind() {
            ErrorKind::ConnectionRefused => Loss::Refused,
            ErrorKind::ConnectionReset | ErrorKind::NotConnected => Loss::Reset(0),
            _ => Loss::Unreachable(error.to_string()),
        })?;
        Ok(Self {
            name: request.name.clone(),
            result: None,
            stream: Some(stream),
            ends,
            keep_alive: request.keep_alive,
            request: request.bytes(address.port()),
            sent: 0,
            held: if request.hold { HELD_BYTES } else { 0 },
            arrived: false,
            was_reset: false,
            parser: Parser::new(&request.method),
        })
    }

    pub fn release(&mut self) {
        self.held = 0;
    }

    fn unsent(&self) -> &[u8] {
        &self.request[self.sent..self.request.len() - self.held]
    }

    fn has_more_to_send(&self) -> bool {
        !self.was_reset && !self.unsent().is_empty()
    }

    pub fn awaited(&self) -> Option<PollFd<'_>> {
        let writing = if self.has_more_to_send() { PollFlags::OUT } else { PollFlags::empty() };
        Some(PollFd::new(self.stream.as_ref()?, PollFlags::IN | writing))
    }

    /// Writes and reads what can be without waiting. `started` is when the program did.
    pub fn pump(&mut self, started: Instant) {
        let Some(mut stream) = self.stream.take() else { return };
        if self.has_more_to_send() {
            match stream.write(self.unsent()) {
                Ok(count) => self.sent += count,
                Err(error) => self.was_reset = !must_try_again(&error),
            }
        }
        let mut buffer = [0; 64 << 10];
        for _ in 0..READS_AT_ONCE {
            let received = self.parser.received;
            let loss = match stream.read(&mut buffer) {
                Err(error) if must_try_again(&error) => break,
                Ok(0) if !self.was_reset && self.parser.ends_with_connection() => {
                    return self.finish(started);
                }
                Ok(0) if !self.was_reset => Some(Loss::CutOff(received)),
                Ok(0) | Err(_) => Some(Loss::Reset(received)),
                Ok(count) => self.parser.feed(&buffer[..count]).err().map(Loss::NotHttp),
            };
            if let Some(loss) = loss {
                self.result.get_or_insert(Err(loss));
                return;
            }
            if self.parser.is_whole() {
                self.finish(started);
                if !self.keep_alive {
                    return;
                }
            }
        }
        self.stream = Some(stream);
    }

    fn finish(&mut self, started: Instant) {
        let answer = std::mem::take(&mut self.parser.answer);
        self.result.get_or_insert(Ok(Answer { at: started.elapsed(), ..answer }));
    }

    /// Whether the server has read all that was sent, or has begun to answer.
    pub fn is_read(&mut self) -> io::Result<bool> {
        if self.result.is_some() || self.parser.received > 0 {
            return Ok(true);
        }
        if self.has_more_to_send() {
            return Ok(false);
        }
        // The table is no snapshot, so an empty queue counts only in a reading after that of the arrival.
        let (ours, theirs) = self.ends;
        self.arrived = self.arrived || Sockets::read()?.has_sent_all(ours, theirs);
        Ok(self.arrived && Sockets::read()?.has_read_all(theirs, ours))
    }

    pub fn silence(&self) -> Loss {
        Loss::Silence(self.parser.received)
    }
}

fn must_try_again(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
