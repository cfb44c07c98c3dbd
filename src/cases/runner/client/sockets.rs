//! The kernel's table of TCP sockets. Reading it tells what connecting would, and no program notices.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use procfs::net::{TcpNetEntry, TcpState};
use procfs::process::{FDTarget, Process};

use crate::cases::runner::descendants;

pub struct Sockets(Vec<TcpNetEntry>);

impl Sockets {
    pub fn read() -> io::Result<Self> {
        let mut entries = procfs::net::tcp().map_err(io::Error::other)?;
        // A kernel without IPv6 has no second table.
        entries.extend(procfs::net::tcp6().unwrap_or_default());
        Ok(Self(entries))
    }

    pub fn uses(&self, port: u16) -> bool {
        self.0.iter().any(|entry| entry.local_address.port() == port)
    }

    /// Each listener that loopback reaches: its inode, and the address to connect to.
    pub fn listeners(&self) -> impl Iterator<Item = (u64, SocketAddr)> {
        self.0.iter().filter(|entry| entry.state == TcpState::Listen).filter_map(|entry| {
            let host = match entry.local_address.ip().to_canonical() {
                IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
                IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
                host => host,
            };
            host.is_loopback().then_some((entry.inode, SocketAddr::new(host, entry.local_address.port())))
        })
    }

    pub fn has_sent_all(&self, from: SocketAddr, to: SocketAddr) -> bool {
        self.connection(from, to).is_some_and(|entry| entry.tx_queue == 0)
    }

    /// A connection that no process has accepted has no inode.
    pub fn has_read_all(&self, reader: SocketAddr, writer: SocketAddr) -> bool {
        self.connection(reader, writer).is_some_and(|entry| entry.rx_queue == 0 && entry.inode != 0)
    }

    fn connection(&self, local: SocketAddr, remote: SocketAddr) -> Option<&TcpNetEntry> {
        let plain = |address: SocketAddr| (address.ip().to_canonical(), address.port());
        let ends = (plain(local), plain(remote));
        self.0.iter().find(|entry| (plain(entry.local_address), plain(entry.remote_address)) == ends)
    }
}

/// The addresses on which the processes below `supervisor` listen, by process and then by descriptor.
pub fn listening_below(supervisor: u32) -> io::Result<Vec<SocketAddr>> {
    let inodes: Vec<_> = descendants::below(supervisor).iter().flat_map(sockets_of).collect();
    // The table takes milliseconds to read, which a program that is starting has better use for.
    if inodes.is_empty() {
        return Ok(Vec::new());
    }
    let listeners: Vec<_> = Sockets::read()?.listeners().collect();
    let mut addresses: Vec<SocketAddr> = Vec::new();
    for (_, address) in inodes.iter().filter_map(|inode| listeners.iter().find(|(found, _)| found == inode)) {
        if addresses.iter().all(|known| known.port() != address.port()) {
            addresses.push(*address);
        }
    }
    Ok(addresses)
}

fn sockets_of(process: &Process) -> impl Iterator<Item = u64> {
    process.fd().into_iter().flatten().flatten().filter_map(|descriptor| match descriptor.target {
        FDTarget::Socket(inode) => Some(inode),
        _ => None,
    })
}
