//! Starts a supervisor, plays its program's script, and collects what the program prints and how it ends.

use std::mem::take;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use procstate::internal::interrupt;

use super::connection::Connection;
use super::descendants;
use super::invocation::Invocation;
use super::outcome::{End, Outcome};
use super::player::Player;

/// How long the program's descendants may take to follow it once it has ended.
const GRACE: Duration = Duration::from_secs(2);
/// A step often fails because the program is ending, and the report should say how.
const AFTER_A_FAILED_STEP: Duration = Duration::from_secs(1);

const ASKING_INTERVAL: Duration = Duration::from_millis(50);

/// Says that a run should end as it would at its time limit.
type IsOver<'a> = Option<&'a mut dyn FnMut() -> bool>;

/// `examine` is called when the run is over, and before what is left of it is killed.
pub fn capture<T>(
    new_supervisor: &dyn Fn() -> Command,
    invocation: &Invocation,
    limit: Duration,
    is_over: IsOver<'_>,
    examine: impl FnOnce(&Outcome) -> Result<T>,
) -> Result<(Outcome, T)> {
    interrupt::catch_interrupts()?;
    let mut supervisor = new_supervisor();
    let mut player = Player::new(invocation, new_supervisor)?;
    let mut run = Connection::open(&mut supervisor, invocation)?;
    player.advance(&mut run)?;
    run.start(supervisor, invocation, player.port())?;

    let end = play(&mut run, &mut player, invocation, limit, is_over)?;
    let looks_at_remains = invocation.script.is_some() && run.end.is_some();
    let has_remains = looks_at_remains && run.has_processes();
    let (record, stuck) = player.conclusion();
    let outcome = Outcome {
        end,
        stdout: take(&mut run.stdout.bytes),
        stderr: take(&mut run.stderr.bytes),
        terminal: run.terminal_state()?.filter(|_| looks_at_remains),
        left_running: if has_remains { descendants::names(run.supervisor()) } else { Vec::new() },
        stuck,
        record: Box::new(record),
    };
    let examined = examine(&outcome)?;
    Ok((outcome, examined))
}

fn play(
    run: &mut Connection,
    player: &mut Player<'_>,
    invocation: &Invocation,
    limit: Duration,
    mut is_over: IsOver<'_>,
) -> Result<End> {
    let wake = interrupt::catch_interrupts()?;
    loop {
        let (deadline, _) = deadline_of(run, player, invocation, limit);
        // What has happened by the deadline is taken in once more, however late we come to look.
        let now = Instant::now();
        let had_ended = run.end.is_some();
        let waited = player.wait(
            run,
            wake,
            if is_over.is_some() { deadline.min(now + ASKING_INTERVAL) } else { deadline },
        );
        ensure!(!interrupt::interrupted(), "interrupted");
        waited?;
        if !had_ended {
            player.record.lasted = run.started.elapsed();
        }
        player.advance(run)?;
        let (deadline, ending) = deadline_of(run, player, invocation, limit);
        let has_descendants = invocation.script.is_some() && run.has_processes();
        let is_busy = run.has_open_output() || has_descendants || player.needs_no_program();
        match run.end {
            _ if run.stdout.overflowed => return Ok(End::TooMuchOutput),
            Some(end) if !is_busy => return Ok(end),
            end if is_over.as_mut().is_some_and(|is_over| is_over()) => {
                return Ok(end.unwrap_or(End::TimedOut));
            }
            _ if now < deadline => {}
            _ => {
                let is_overdue = ending == End::TimedOut && deadline < run.started + limit;
                player.record.overdue = invocation.within.filter(|_| is_overdue);
                return Ok(ending);
            }
        }
    }
}

/// When the run is over at the latest, and how it has then ended.
fn deadline_of(
    run: &Connection,
    player: &Player<'_>,
    invocation: &Invocation,
    limit: Duration,
) -> (Instant, End) {
    let record = &player.record;
    let overdue = record.signals.first().zip(invocation.within).map(|(&(_, at), within)| at + within);
    let last_step = record.steps_done_at.last().copied().unwrap_or_default();
    match (run.end, player.failed_at()) {
        (Some(_), _) if player.is_running_a_command() => (run.started + limit, End::TimedOut),
        (Some(end), _) if invocation.ignores_descendants => (run.started, end),
        (Some(end), _) => (run.started + record.lasted.max(last_step) + GRACE, end),
        (None, Some(failed_at)) => (failed_at + AFTER_A_FAILED_STEP, End::Stopped),
        (None, None) => (run.started + overdue.map_or(limit, |overdue| overdue.min(limit)), End::TimedOut),
    }
}
