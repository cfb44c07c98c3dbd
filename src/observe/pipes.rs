//! Finds who holds the other end of a pipe.

use procfs::process::{FDPermissions, FDTarget};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

use super::kernel;

/// Those of `others` that could write what `reader` would read from `fd`.
pub fn writers(reader: u32, fd: i32, others: &[u32]) -> Vec<u32> {
    let end = kernel::process(reader).and_then(|process| process.fd_from_fd(fd));
    // What Node calls a pipe to a child is a pair of sockets.
    let other_end = match end.map(|end| end.target) {
        Ok(FDTarget::Pipe(inode)) => Some(inode),
        Ok(FDTarget::Socket(inode)) => peer_of(inode),
        _ => None,
    };
    let is_other_end = |fd: procfs::process::FDInfo| {
        matches!(fd.target, FDTarget::Pipe(inode) | FDTarget::Socket(inode) if Some(inode) == other_end)
            && fd.mode().contains(FDPermissions::WRITE)
    };
    let holds =
        |pid: &u32| other_end.is_some() && *pid != reader && kernel::descriptors(*pid).any(is_other_end);
    others.iter().copied().filter(holds).collect()
}

/// Asks the kernel as sock_diag(7) describes, since `/proc` does not tell.
fn peer_of(inode: u64) -> Option<u64> {
    const BY_FAMILY: u16 = 20;
    const SHOW_PEER: u32 = 4;
    const PEER: u16 = 2;
    const ANY: u32 = !0;
    /// The header, and `unix_diag_msg`.
    const BEFORE_ATTRIBUTES: usize = 32;
    let header = [
        &40u32.to_ne_bytes()[..],
        &BY_FAMILY.to_ne_bytes(),
        &(libc::NLM_F_REQUEST as u16).to_ne_bytes(),
        &[0; 8],
    ];
    let fields = [ANY, inode.try_into().ok()?, SHOW_PEER, ANY, ANY].map(u32::to_ne_bytes);
    let request = [header.concat(), vec![libc::AF_UNIX as u8, 0, 0, 0], fields.concat()].concat();

    let (family, protocol) = (AddressFamily::NETLINK, Some(netlink::SOCK_DIAG));
    let socket = rustix::net::socket_with(family, SocketType::DGRAM, SocketFlags::CLOEXEC, protocol).ok()?;
    rustix::net::send(&socket, &request, SendFlags::empty()).ok()?;
    let mut reply = [0; 256];
    rustix::net::recv(&socket, &mut reply, RecvFlags::DONTWAIT).ok()?;
    let first = &reply[BEFORE_ATTRIBUTES..];
    let is_peer = reply[4..6] == BY_FAMILY.to_ne_bytes() && first[2..4] == PEER.to_ne_bytes();
    is_peer.then_some(u32::from_ne_bytes(*first[4..].first_chunk()?).into())
}
