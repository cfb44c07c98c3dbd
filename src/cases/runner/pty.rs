//! Our end of a pseudo-terminal.

use std::io;
use std::os::fd::OwnedFd;

use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{
    LocalModes, OptionalActions, OutputModes, SpecialCodeIndex, Winsize, tcgetattr, tcsetattr, tcsetwinsize,
};

use super::outcome::TerminalState;

/// What Ctrl-D types.
pub const END_OF_INPUT: &str = "\x04";

pub struct Pty(OwnedFd);

impl Pty {
    /// A new terminal, and the program's end of it.
    pub fn open() -> io::Result<(Self, OwnedFd)> {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let ours = openpt(flags)?;
        unlockpt(&ours)?;
        let theirs = ioctl_tiocgptpeer(&ours, flags)?;
        tcsetwinsize(&ours, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })?;
        // Output must not depend on timing. Translating line ends would deliver a line in two pieces,
        // with room for an echo between them, and Ctrl-C would discard what we have yet to read.
        let mut modes = tcgetattr(&ours)?;
        modes.output_modes -= OutputModes::OPOST;
        modes.local_modes |= LocalModes::NOFLSH;
        tcsetattr(&ours, OptionalActions::Now, &modes)?;
        Ok((Self(ours), theirs))
    }

    /// A descriptor to read the screen or type with.
    pub fn handle(&self) -> io::Result<OwnedFd> {
        self.0.try_clone()
    }

    pub fn state(&self) -> io::Result<TerminalState> {
        let modes = tcgetattr(&self.0)?.local_modes;
        Ok(if !modes.contains(LocalModes::ICANON | LocalModes::ISIG) {
            TerminalState::Raw
        } else if !modes.contains(LocalModes::ECHO) {
            TerminalState::NoEcho
        } else {
            TerminalState::Restored
        })
    }

    /// The echo, such as `^C`, if `text` is one key that now raises a signal.
    pub fn echo_of_signal_key(&self, text: &str) -> io::Result<Option<[u8; 2]>> {
        let modes = tcgetattr(&self.0)?;
        let echoes = modes.local_modes.contains(LocalModes::ISIG | LocalModes::ECHO | LocalModes::ECHOCTL);
        let keys = [SpecialCodeIndex::VINTR, SpecialCodeIndex::VQUIT, SpecialCodeIndex::VSUSP];
        let key = keys.map(|key| modes.special_codes[key]).into_iter().find(|&key| text.as_bytes() == [key]);
        Ok(key.filter(|_| echoes).map(|key| [b'^', key ^ 0x40]))
    }
}
