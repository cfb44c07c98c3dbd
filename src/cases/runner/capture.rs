//! Starts a supervisor, plays its program's script, and collects what the program prints and how it ends.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use procstate::internal::interrupt;

use super::connection::Connection;
use super::descendants;
use super::invocation::Invocation;
use super::outcome::{End, Outcome};
use super::player::Player;

/// How long the program's descendants may take to follow it once it has ended.
const GRACE: Duration = Duration::from_secs(2);

pub fn capture(mut supervisor: Command, invocation: &Invocation, limit: Duration) -> Result<Outcome> {
    interrupt::catch_interrupts()?;
    let script = invocation.script.as_ref();
    let mut run = Connection::open(&mut supervisor, script)?;
    let mut player = Player::new(script.map_or(&[], |script| &script.steps));
    player.advance(&mut run)?;
    invocation.append_to(&mut supervisor);
    let mut child = supervisor.spawn().context("cannot start a process")?;
    // It holds the write ends, whose closing we wait for.
    drop(supervisor);

    let end = watch(&mut run, &mut player, script.is_some(), Instant::now() + limit);
    let looks_at_remains = script.is_some() && run.end.is_some();
    let terminal = run.terminal_state();
    let left_running =
        if looks_at_remains && run.has_processes() { descendants::names(child.id()) } else { Vec::new() };
    run.dismiss_supervisor();
    child.wait()?;
    Ok(Outcome {
        end: end?,
        stdout: run.stdout.bytes,
        stderr: run.stderr.bytes,
        terminal: terminal?.filter(|_| looks_at_remains),
        left_running,
        stuck: player.stuck(),
    })
}

fn watch(
    run: &mut Connection,
    player: &mut Player<'_>,
    awaits_descendants: bool,
    mut deadline: Instant,
) -> Result<End> {
    let wake = interrupt::catch_interrupts()?;
    loop {
        let (now, had_ended) = (Instant::now(), run.end.is_some());
        let until = player.wakes_at().map_or(deadline, |wakes_at| wakes_at.min(deadline));
        let polled = run.poll(wake, player.is_typing(), until.saturating_duration_since(now));
        ensure!(!interrupt::interrupted(), "interrupted");
        polled?;
        player.advance(run)?;
        if run.end.is_some() && !had_ended {
            deadline = Instant::now() + GRACE;
        }
        let is_busy = run.has_open_output() || (awaits_descendants && run.has_processes());
        match run.end {
            _ if run.stdout.overflowed => return Ok(End::TooMuchOutput),
            Some(end) if !is_busy => return Ok(end),
            end if deadline <= now => return Ok(end.unwrap_or(End::TimedOut)),
            _ => {}
        }
    }
}
