//! Plays a script's steps, without ever blocking.

use std::io;
use std::time::Instant;

use super::connection::Connection;
use super::outcome::Stuck;
use super::pty::END_OF_INPUT;
use super::script::Step;

pub struct Player<'a> {
    steps: &'a [Step],
    next: usize,
    /// How much of the present step's text is written, if it has begun to type.
    typed: Option<usize>,
    /// When the present step's sleep is over.
    wakes_at: Option<Instant>,
}

impl<'a> Player<'a> {
    pub fn new(steps: &'a [Step]) -> Self {
        Self { steps, next: 0, typed: None, wakes_at: None }
    }

    pub fn is_typing(&self) -> bool {
        self.typed.is_some()
    }

    pub fn wakes_at(&self) -> Option<Instant> {
        self.wakes_at
    }

    /// The step that is not done, unless all are.
    pub fn stuck(&self) -> Option<Stuck> {
        Some(Stuck { number: self.next + 1, step: self.steps.get(self.next)?.clone() })
    }

    /// Plays each step that can be finished now.
    pub fn advance(&mut self, run: &mut Connection) -> io::Result<()> {
        while let Some(step) = self.steps.get(self.next) {
            // What only concerns our end of stdout is done first, so that it cannot race with the start.
            let only_ours = run.terminal.is_none() && matches!(step, Step::CloseStdout | Step::Stall);
            if !(run.has_started() || only_ours) || !self.play(step, run)? {
                return Ok(());
            }
            (self.next, self.typed, self.wakes_at) = (self.next + 1, None, None);
        }
        if run.has_started() && run.terminal.is_none() {
            run.stdin = None;
        }
        Ok(())
    }

    /// Says whether the step is done.
    fn play(&mut self, step: &Step, run: &mut Connection) -> io::Result<bool> {
        match step {
            Step::Wait(text) => {
                if !run.stdout.take(text) && !run.stderr.take(text) {
                    return Ok(false);
                }
                run.stdout.end_search();
                run.stderr.end_search();
            }
            Step::Signal(signal, recipient) => run.signal(*signal, *recipient),
            Step::Type(text) => return self.type_text(text, run),
            Step::CloseStdin if run.terminal.is_some() => return self.type_text(END_OF_INPUT, run),
            Step::CloseStdin => run.stdin = None,
            Step::CloseStdout => {
                if matches!(self.steps[..self.next], [.., Step::Wait(_)]) {
                    run.stdout.cut_after_wait();
                }
                run.close_stdout();
            }
            Step::Stall => run.stalled = true,
            Step::Resume => run.stalled = false,
            Step::Sleep(time) => {
                let wakes_at = *self.wakes_at.get_or_insert_with(|| Instant::now() + *time);
                return Ok(run.end.is_some() || wakes_at <= Instant::now());
            }
        }
        Ok(true)
    }

    fn type_text(&mut self, text: &str, run: &mut Connection) -> io::Result<bool> {
        if let (None, Some(terminal)) = (self.typed, &run.terminal)
            && let Some(echo) = terminal.echo_of_signal_key(text)?
        {
            run.stdout.echo_early(echo);
        }
        let typed = self.typed.get_or_insert(0);
        *typed += run.write(&text.as_bytes()[*typed..])?;
        Ok(*typed == text.len())
    }
}
