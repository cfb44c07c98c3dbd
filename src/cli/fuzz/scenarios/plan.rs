//! What one generated scenario is about. Each leaves most things out, so that the rest meet often.

use procstate::{Event, Signal};

use crate::cli::fuzz::dice::Dice;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Native,
    Island,
}

/// How a scenario keeps time and I/O from deciding its order.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Any amount of work is pending, and each timer is due before the next step runs.
    Queues,
    /// As `Queues`, with the deferred callbacks of one side.
    Deferred(Side),
    /// As `Queues`, with children of both sides, each dead before the next step.
    Children,
    /// As `Queues`, from the moment that one socket of one side is open.
    Socket(Side),
    /// Real waits of every kind and both sides, each started by the one before.
    Chain,
}

/// A family of steps.
#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    Cross,
    Show,
    Chdir,
    Context,
    QueueJob,
    Promise,
    Immediate,
    Timer,
    Io,
    Control,
    Listen,
    Unlisten,
    Emit,
    Signal,
    Throw,
    Try,
    ExitCode,
    Exit,
}

pub struct Plan {
    pub style: Style,
    /// How many callbacks deep a step must be to call the island, which places the switch.
    pub crossing_depth: u32,
    pub events: Vec<Event>,
    pub functions: &'static [&'static str],
    pub moves: Vec<(Move, u32)>,
}

impl Plan {
    pub fn new(dice: &mut Dice) -> Self {
        let side = dice.pick(&[Side::Native, Side::Native, Side::Island]);
        let style = dice.weighted(&[
            (Style::Queues, 12),
            (Style::Deferred(side), 2),
            (Style::Children, 2),
            (Style::Socket(side), 1),
            (Style::Chain, 3),
        ]);
        let crossing_depth = dice.weighted(&[(0, 3), (1, 4), (2, 1), (u32::MAX, 3)]);
        let functions = &["f", "g", "h"][..dice.between(1, 3) as usize];

        let mut events = Vec::new();
        for _ in 0..dice.between(1, 4) {
            let signal = Event::Signal(dice.pick(&[
                Signal::USR2,
                Signal::USR2,
                Signal::HUP,
                Signal::INT,
                Signal::TERM,
            ]));
            let event = dice.weighted(&[
                (signal, 4),
                (Event::Exit, 2),
                (Event::BeforeExit, 2),
                // A handled throw queues an immediate, which would race with the chain.
                (Event::UncaughtException, if style == Style::Chain { 0 } else { 2 }),
                (Event::UnhandledRejection, 1),
            ]);
            if !events.contains(&event) {
                events.push(event);
            }
        }

        let queues = style != Style::Chain;
        let has_io = queues && style != Style::Queues;
        let handles_throws = events.contains(&Event::UncaughtException);
        let signal_chance = if handles_throws { 60 } else { 90 };
        // Each family has its weight, and the chance that it takes part.
        let families = [
            (Move::Cross, 10, 100),
            (Move::Show, 2, 100),
            (Move::Chdir, 2, 8),
            (Move::Context, 6, 15),
            (Move::QueueJob, 9, 85),
            (Move::Promise, 8, 55),
            (Move::Immediate, 8, if queues { 70 } else { 0 }),
            (Move::Timer, 9, if queues { 60 } else { 0 }),
            (Move::Io, 8, if has_io { 100 } else { 0 }),
            (Move::Control, 9, if queues { 65 } else { 0 }),
            (Move::Listen, 8, 80),
            (Move::Unlisten, 4, 55),
            (Move::Emit, 4, 45),
            (Move::Signal, 8, if queues { signal_chance } else { 0 }),
            (Move::Throw, if handles_throws { 6 } else { 1 }, if handles_throws { 95 } else { 30 }),
            (Move::Try, 2, 30),
            (Move::ExitCode, 2, 50),
            (Move::Exit, 1, 35),
        ];
        let moves =
            families.into_iter().filter(|family| dice.percent(family.2)).map(|(m, weight, _)| (m, weight));
        Self { style, crossing_depth, functions, moves: moves.collect(), events }
    }

    pub fn signals(&self) -> Vec<Signal> {
        let signal = |event: &Event| if let Event::Signal(signal) = event { Some(*signal) } else { None };
        self.events.iter().filter_map(signal).collect()
    }

    /// Whether a throw may leave ticks queued as the loop enters its poll phase. They would run before
    /// or after its first callback, by whether V8 has posted a task to collect garbage.
    pub fn may_strand_ticks(&self) -> bool {
        let polls = self.has(Move::Io) || (self.has(Move::Signal) && !self.signals().is_empty());
        !(polls && self.listens_to(Event::UncaughtException))
    }

    pub fn listens_to(&self, event: Event) -> bool {
        self.events.contains(&event)
    }

    pub fn has(&self, family: Move) -> bool {
        self.moves.iter().any(|&(known, _)| known == family)
    }
}
