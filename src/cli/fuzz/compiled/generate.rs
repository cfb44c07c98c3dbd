//! Makes programs that end, and whose output no clock decides.
//!
//! It leaves out where procstate differs on purpose, or Node's result is not fixed:
//! - Exiting, or starting a child that shares stdout, while output waits for a slow reader.
//! - An uncaught error on a terminal, where its report would be compared.
//! - Expecting the loop to outlast a stalled reader on a terminal, or once a child has shared stdout.
//!   Node blocks there.
//! - A slow reader on a terminal that a child has shared, where the kernel may interrupt Node's write.

use super::program::{Program, Stage, Statement};
use super::statements::{Effect, FORMS, Form, Side};
use super::waits::{Need, START, WAITS, Wait};
use crate::cli::fuzz::dice::Dice;

/// No chain of jobs is longer than this, so a stage knows when its queues are empty.
pub const MAX_NESTING: u32 = 4;

pub fn generate(seed: u64, case: u64) -> Program {
    let mut dice = Dice::new(seed, case);
    let count = dice.between(2, 5);
    let mut generator = Generator {
        terminal: dice.percent(30),
        shares_stdout: dice.percent(55),
        heats_left: if dice.percent(20) { 2 } else { 0 },
        stages_before_island: dice.weighted(&[(0, 5), (1, 2), (2, 1), (count, 2)]),
        has_crossed: false,
        budget: 0,
        numbers: 0,
        dice,
    };
    let stages = (0..count).map(|index| generator.stage(index, index + 1 == count)).collect();
    Program { terminal: generator.terminal, stages }
}

struct Generator {
    dice: Dice,
    terminal: bool,
    /// Whether children may inherit stdout.
    shares_stdout: bool,
    /// How many more long repetitions there may be.
    heats_left: u32,
    stages_before_island: u32,
    /// Whether a call of the island has been made, so that Node is likely to be loaded from here on.
    has_crossed: bool,
    /// How many more statements the stage may have.
    budget: u32,
    numbers: u32,
}

/// Where the statement being made will stand.
#[derive(Clone, Copy)]
struct Spot {
    side: Side,
    nesting: u32,
    may_cross: bool,
    /// Whether it may run while output waits for a slow reader.
    output_may_wait: bool,
    in_listener: bool,
    is_last_stage: bool,
}

impl Generator {
    fn stage(&mut self, index: u32, is_last_stage: bool) -> Stage {
        let waits = WAITS.iter().filter(|wait| self.allows_wait(wait, is_last_stage));
        let waits: Vec<_> = waits.map(|wait| (wait, wait.weight)).collect();
        let wait = if index == 0 { &START } else { self.dice.weighted(&waits) };
        self.heats_left -= u32::from(wait.need == Need::Heat);
        self.budget = 9;
        let spot = Spot {
            side: Side::Compiled,
            nesting: 0,
            may_cross: index >= self.stages_before_island,
            output_may_wait: matches!(wait.need, Need::QueuedOutput | Need::NonBlockingStdout),
            in_listener: false,
            is_last_stage,
        };
        Stage { number: self.number(), wait, body: self.body(spot, 2, 5) }
    }

    fn allows_wait(&self, wait: &Wait, is_last_stage: bool) -> bool {
        match wait.need {
            Need::Nothing => true,
            // For some milliseconds after `spawnSync`, the kernel may cut short a write of Node's that waits for
            // a terminal. Node then queues the rest, and stderr overtakes it.
            Need::QueuedOutput => !(self.terminal && self.shares_stdout),
            Need::Terminal => self.terminal,
            Need::SharedStdout => self.shares_stdout,
            Need::NonBlockingStdout => !self.terminal && !self.shares_stdout,
            Need::LastOnPipes => is_last_stage && !self.terminal,
            Need::Heat => self.may_heat(),
        }
    }

    fn body(&mut self, spot: Spot, fewest: u32, most: u32) -> Vec<Statement> {
        (0..self.dice.between(fewest, most)).map_while(|_| self.statement(spot)).collect()
    }

    fn statement(&mut self, spot: Spot) -> Option<Statement> {
        self.budget = self.budget.checked_sub(1)?;
        let forms = FORMS.iter().filter(|form| self.allows(form, spot));
        let forms: Vec<_> = forms.map(|form| (form, form.weight)).collect();
        let form = self.dice.weighted(&forms);
        self.heats_left -= u32::from(form.effect == Effect::Heats);
        let inner = Spot {
            side: form.inner_side(spot.side),
            nesting: spot.nesting + 1,
            in_listener: spot.in_listener || form.effect == Effect::Listens,
            ..spot
        };
        let number = self.number();
        let fewest = u32::from(form.effect == Effect::Crosses);
        let body = if form.has_body() { self.body(inner, fewest, fewest + 2) } else { Vec::new() };
        self.has_crossed |= form.effect == Effect::Crosses && !spot.in_listener;
        Some(Statement { number, form, body })
    }

    fn allows(&self, form: &Form, spot: Spot) -> bool {
        let output_is_written = !spot.output_may_wait && !spot.in_listener;
        let may_end = spot.is_last_stage && output_is_written;
        let fits = match form.effect {
            Effect::Plain => true,
            Effect::Crosses => spot.may_cross,
            Effect::Listens => !spot.in_listener,
            Effect::SharesStdout => self.shares_stdout && output_is_written,
            Effect::Heats => self.may_heat() && spot.side == Side::Compiled && !spot.in_listener,
            Effect::Ends => may_end,
            Effect::Crashes => may_end && !self.terminal,
        };
        fits && form.suits(spot.side) && !(form.has_body() && spot.nesting + 1 >= MAX_NESTING)
    }

    /// Only code that runs on V8 on behalf of compiled code has anything to fear from its optimiser.
    fn may_heat(&self) -> bool {
        self.heats_left > 0 && self.has_crossed
    }

    fn number(&mut self) -> u32 {
        self.numbers += 1;
        self.numbers
    }
}
