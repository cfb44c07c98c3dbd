//! A case as the client of a service: its port, and its HTTP requests.

mod answer;
mod exchange;
mod port;
mod request;
mod sockets;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use rustix::event::PollFd;

pub use answer::Answer;
pub use exchange::{Exchange, Loss};
pub use port::{PLACEHOLDER, Port, Reservation};
pub use request::{Request, header};
use sockets::Sockets;

#[derive(Default)]
pub struct Client {
    /// `None` until the program is seen to listen, unless it was given its port.
    pub port: Option<u16>,
    /// In the order of their steps.
    pub exchanges: Vec<Exchange>,
    listener: usize,
    reservation: Option<Arc<Reservation>>,
}

impl Client {
    pub fn new(port: &Port) -> Result<Self> {
        let reservation = match port {
            Port::Listener(index) => return Ok(Self { listener: *index, ..Self::default() }),
            Port::Fixed(number) => return Ok(Self { port: Some(*number), ..Self::default() }),
            Port::Free => Reservation::new()?,
            Port::Reserved(reservation) => reservation.clone(),
        };
        Ok(Self { port: Some(reservation.number), reservation: Some(reservation), ..Self::default() })
    }

    /// The ports that the program and its descendants listen on.
    pub fn ports(supervisor: u32) -> io::Result<Vec<u16>> {
        Ok(sockets::listening_below(supervisor)?.iter().map(SocketAddr::port).collect())
    }

    /// Where to connect, or `None` if the port is not open.
    pub fn address(&mut self, supervisor: u32) -> io::Result<Option<SocketAddr>> {
        // A port that we chose may be opened on the program's behalf, as Docker does. Any other must be its own.
        let open = match self.reservation {
            Some(_) => Sockets::read()?.listeners().map(|(_, address)| address).collect(),
            None => sockets::listening_below(supervisor)?,
        };
        self.port = self.port.or(open.get(self.listener).map(SocketAddr::port));
        Ok(open.into_iter().find(|address| Some(address.port()) == self.port))
    }

    pub fn named(&mut self, name: &str) -> Option<&mut Exchange> {
        self.exchanges.iter_mut().find(|exchange| exchange.name.as_deref() == Some(name))
    }

    pub fn awaited(&self) -> impl Iterator<Item = PollFd<'_>> {
        self.exchanges.iter().filter_map(Exchange::awaited)
    }

    pub fn pump(&mut self, started: Instant) {
        self.exchanges.iter_mut().for_each(|exchange| exchange.pump(started));
    }
}
