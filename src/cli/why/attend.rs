//! Runs the command on our own streams and terminal, and leaves nothing of it behind.
//!
//! It has a process group of its own, so Ctrl-C reaches it once: from the terminal if stdin is one, and
//! otherwise through us.

use std::fs::File;
use std::io::{self, BufRead, BufReader, stdin};
use std::path::Path;
use std::process::{Child, Command};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use nix::sys::signal::{SigSet, Signal, kill, killpg, raise};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::unistd::{Pid, getpgrp, tcgetpgrp, tcsetpgrp};
use procstate::internal::interrupt;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{CWD, Mode, OFlags};
use rustix::io::retry_on_intr;
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};

use super::keeper::{self, News};
use super::patience::{Patience, TICK};
use crate::cases::runner::{Invocation, Runner};
use crate::observe::{End, Occasion, Report, Watch, asks_to_stop};

const RELAYED: [Signal; 7] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
    Signal::SIGUSR1,
    Signal::SIGUSR2,
    Signal::SIGWINCH,
];

/// However we leave, its processes are gone and the terminal is ours again, as it was.
struct Job {
    keeper: Child,
    /// Closing this dismisses the keeper.
    news: Option<BufReader<File>>,
    is_empty: bool,
    terminal: Option<Termios>,
    leader: Option<Pid>,
    end: Option<End>,
}

/// With `keep_stdout`, the command prints on our stderr. The folder `scratch` goes even if we are killed.
pub fn attend(
    runner: &Runner,
    scratch: &Path,
    name: &str,
    command: &Invocation,
    mut patience: Patience,
    keep_stdout: bool,
) -> Result<Report> {
    // This comes before any thread, which inherits it. SIGTTOU would stop us when we take the terminal back.
    let relayed: SigSet = RELAYED.into_iter().collect();
    (relayed | Signal::SIGTTOU).thread_block()?;
    ensure!(!interrupt::interrupted(), "interrupted");
    let signals = SignalFd::with_flags(&relayed, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;
    let watch = Watch::start()?;
    let mut job =
        Job::start(runner, scratch, &watch, command, keep_stdout).context("cannot start a process")?;

    let mut is_wanted_now = false;
    while let Some(news) =
        job.news.as_ref().filter(|_| !job.is_empty && !is_wanted_now && !patience.is_over(&watch))
    {
        let mut polled = [PollFd::new(news.get_ref(), PollFlags::IN), PollFd::new(&signals, PollFlags::IN)];
        let (count, tick) = (if job.leader.is_some() { 2 } else { 1 }, TICK.try_into()?);
        retry_on_intr(|| poll(&mut polled[..count], Some(&tick)))?;
        if !polled[0].revents().is_empty() {
            job.read_news(&mut patience)?;
        }
        // Ctrl-C must reach someone, though only processes outside the job are left.
        if job.end.is_some() && job.is_terminal_deserted() {
            _ = tcsetpgrp(stdin(), getpgrp());
        }
        ensure!(job.leader.is_some() || job.keeper.try_wait()?.is_none(), "cannot start {name}");
        while let Some(leader) = job.leader
            && let Some(info) = signals.read_signal()?
        {
            let (signal, sender) = (
                Signal::try_from(info.ssi_signo.cast_signed())?,
                (info.ssi_code != libc::SI_KERNEL).then_some(info.ssi_pid),
            );
            if job.end.is_some() {
                is_wanted_now |= asks_to_stop(signal.as_str());
                continue;
            }
            watch.note_relay(signal as i32, sender);
            // A terminal signals the whole job.
            _ = if sender.is_none() { killpg(leader, signal) } else { kill(leader, signal) };
        }
    }
    watch.examine(&Occasion { name, end: job.end, waited: Some(patience.waited()), sent: &[] })
}

fn is_in_foreground() -> bool {
    tcgetpgrp(stdin()) == Ok(getpgrp())
}

impl Job {
    fn start(
        runner: &Runner,
        scratch: &Path,
        watch: &Watch,
        command: &Invocation,
        keep_stdout: bool,
    ) -> io::Result<Self> {
        let pipe = keeper::pipe_in(watch.folder());
        rustix::fs::mkfifoat(CWD, &pipe, Mode::RUSR | Mode::WUSR)?;
        let news = File::from(rustix::fs::open(&pipe, OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?);
        let terminal = tcgetattr(stdin()).ok().filter(|_| is_in_foreground());

        let mut keeper = Command::new(runner.procstate().program);
        let flag = format!("--{}", keeper::FLAG);
        keeper.args(["why", &flag]).arg(watch.folder()).arg(&flag).arg(scratch).arg("--").args(watch.gate());
        keeper.arg(&command.program).args(&command.args).envs(command.env.iter().cloned());
        if keep_stdout {
            keeper.stdout(io::stderr());
        }
        Ok(Self {
            keeper: keeper.spawn()?,
            news: Some(BufReader::new(news)),
            terminal,
            is_empty: false,
            leader: None,
            end: None,
        })
    }

    fn read_news(&mut self, patience: &mut Patience) -> Result<()> {
        while let Some(news) = &mut self.news {
            let mut line = String::new();
            match news.read_line(&mut line) {
                Ok(0) => bail!("the command's parent process was killed, so its status is lost"),
                Ok(_) => match serde_json::from_str(&line)? {
                    News::Started(pid) => self.leader = Some(Pid::from_raw(pid)),
                    News::NoneLeft => self.is_empty = true,
                    News::Suspended => self.stop_too(patience),
                    News::Ended(end) => {
                        self.end = Some(end);
                        patience.note_end();
                    }
                },
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    fn is_terminal_deserted(&self) -> bool {
        self.terminal.is_some()
            && tcgetpgrp(stdin()).is_ok_and(|group| killpg(group, None) == Err(nix::Error::ESRCH))
    }

    /// After Ctrl-Z the shell must see us stop, and `fg` must reach the command.
    fn stop_too(&self, patience: &mut Patience) {
        let Some(leader) = self.leader.filter(|_| self.terminal.is_some()) else { return };
        let stopped_at = Instant::now();
        _ = tcsetpgrp(stdin(), getpgrp());
        _ = raise(Signal::SIGTSTP);
        if is_in_foreground() {
            _ = tcsetpgrp(stdin(), leader);
        }
        _ = killpg(leader, Signal::SIGCONT);
        patience.note_pause(stopped_at.elapsed());
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.news = None;
        _ = self.keeper.wait();
        // After `bg`, the terminal is the shell's.
        if let Some(settings) =
            self.terminal.as_ref().filter(|_| is_in_foreground() || self.is_terminal_deserted())
        {
            _ = tcsetpgrp(stdin(), getpgrp());
            _ = tcsetattr(stdin(), OptionalActions::Now, settings);
        }
    }
}
