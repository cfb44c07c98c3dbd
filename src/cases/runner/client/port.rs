//! Which port a case means, and how a free one is chosen.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::sockets::Sockets;

/// What a case writes for its port's number.
pub const PLACEHOLDER: &str = "{port}";

/// Below the ports that the kernel hands out, so no other socket gets ours by chance before the program binds it.
const FREE_PORTS: Range<u16> = 20_000..30_000;

#[derive(Clone, Debug)]
pub enum Port {
    /// The one at this index among those that the program listens on.
    Listener(usize),
    /// The program listens on this one.
    Fixed(u16),
    /// A free one for each run, as a server may be unable to bind a port that was lately in use.
    Free,
    /// A free one for all runs, so that those which print it can be compared.
    Reserved(Arc<Reservation>),
}

impl Default for Port {
    fn default() -> Self {
        Self::Listener(0)
    }
}

/// Keeps other runs, of any procstate on this network, from choosing the same port.
#[derive(Debug)]
pub struct Reservation {
    pub number: u16,
    _claim: UnixDatagram,
}

impl Reservation {
    pub fn new() -> Result<Arc<Self>> {
        // A trial bind would not do: another thread's fork could keep that socket open for a moment.
        let sockets = Sockets::read()?;
        let first = RandomState::new().hash_one(()) as usize % FREE_PORTS.len();
        let numbers = FREE_PORTS.cycle().skip(first).take(FREE_PORTS.len());
        let reserve = |number| {
            let name = SocketAddr::from_abstract_name(format!("procstate-port-{number}")).ok()?;
            Some(Arc::new(Self { number, _claim: UnixDatagram::bind_addr(&name).ok()? }))
        };
        numbers.filter(|&number| !sockets.uses(number)).find_map(reserve).context("cannot find a free port")
    }
}
