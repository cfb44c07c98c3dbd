//! Makes scenarios that end, and whose order the queues alone decide.
//!
//! It leaves out what they do not decide, or Node cannot run:
//! - Two kinds of I/O ready in one poll phase, apart from signals.
//! - A handled throw that leaves ticks queued as the loop starts to poll, when a signal or I/O may be ready.
//!   Node runs them before that callback if V8 has posted a garbage-collection task, and after it otherwise.
//! - Clearing an immediate beside a listener for uncaught exceptions. If the cleared immediate is next in
//!   line after a throw, Node itself throws for ever.

use procstate::{Event, Signal};

use super::plan::{Move, Plan, Side, Style};
use crate::cases::scenario::format::{
    Attempt, Context, End, Fact, Function, Immediate, Listen, Named, Position, Reaction, Scenario, Socket,
    Spawn, Step, Steps, Timer, Unlisten, VERSION,
};
use crate::cli::fuzz::dice::Dice;

const MAX_NESTING: u32 = 5;
const SOCKET: &str = "socket";

pub fn generate(seed: u64, case: u64) -> Scenario {
    let mut dice = Dice::new(seed, case);
    let plan = Plan::new(&mut dice);
    let mut generator = Generator { dice, plan, budget: 0, labels: 0, handles: Vec::new() };
    let steps = generator.main_body();
    let functions =
        generator.plan.functions.iter().map(|&name| (name.to_owned(), generator.function())).collect();
    Scenario {
        version: VERSION,
        about: Some(format!("Case {case} of seed {seed}.")),
        race: None,
        functions,
        steps,
    }
}

/// Where the step being made will stand.
#[derive(Clone, Copy)]
struct Spot {
    /// None in a function, which either side may run.
    side: Option<Side>,
    callbacks: u32,
    nesting: u32,
    /// False where the step could run in the poll phase that reports such I/O, or feed itself for ever.
    starts_io: bool,
    /// Whether a handled throw from here would skip the checkpoint until the next callback.
    strands_ticks: bool,
}

impl Spot {
    fn inner(self) -> Self {
        Self { nesting: self.nesting + 1, ..self }
    }

    fn on(self, side: Side) -> Self {
        Self { side: Some(side), ..self }
    }

    fn without_io(self) -> Self {
        Self { starts_io: false, ..self }
    }

    /// `step`, as carried out by `side`.
    fn hand_to(self, side: Side, step: Step) -> Step {
        if self.side == Some(side) { step } else { block(side, vec![step]) }
    }
}

fn block(side: Side, steps: Steps) -> Step {
    if side == Side::Native { Step::Native(steps) } else { Step::Island(steps) }
}

type Control = fn(String) -> Step;

struct Generator {
    dice: Dice,
    plan: Plan,
    /// How many more steps may be made.
    budget: u32,
    labels: u32,
    handles: Vec<(String, Option<Side>, Vec<Control>)>,
}

impl Generator {
    fn main_body(&mut self) -> Steps {
        let spot =
            Spot { side: Some(Side::Native), callbacks: 0, nesting: 0, starts_io: true, strands_ticks: true };
        self.budget = self.dice.between(15, 60);
        let mut steps = Vec::new();
        for event in self.plan.events.clone() {
            for _ in 0..self.dice.weighted(&[(0, 1), (1, 6), (2, 5), (3, 3)]) {
                let (side, listen) = (self.any_side(spot), self.listen(event));
                steps.push(spot.hand_to(side, listen));
            }
        }
        match self.plan.style {
            Style::Chain => {
                let links = self.dice.between(2, 5);
                steps.extend(self.chain(spot, links));
            }
            Style::Socket(side) => {
                let inside = Spot { callbacks: 1, ..spot.on(side) };
                let data = self.callback(inside.without_io(), "data");
                let open = [vec![Step::Unref(SOCKET.into())], self.steps(inside, 4, 10)].concat();
                steps.push(spot.hand_to(side, Step::Socket(Socket { name: SOCKET.into(), open, data })));
            }
            _ => steps.extend(self.steps(spot, 4, 12)),
        }
        steps
    }

    fn function(&mut self) -> Function {
        self.budget = 8;
        let starts_io = self.plan.style != Style::Children;
        let strands_ticks =
            self.plan.listens_to(Event::BeforeExit) || self.plan.listens_to(Event::UnhandledRejection);
        let steps = self.steps(Spot { side: None, callbacks: 1, nesting: 2, starts_io, strands_ticks }, 0, 4);
        Function { times: Some(self.dice.between(1, 3)), steps }
    }

    /// Some steps, among them one real wait, whose callback goes on in the same way.
    fn chain(&mut self, spot: Spot, links: u32) -> Steps {
        self.budget = 8;
        let mut steps = self.steps(Spot { nesting: 2, ..spot }, 0, 3);
        if links == 0 {
            return steps;
        }
        let side = self.any_side(spot);
        let name = self.label("link");
        let mut rest = self.chain(Spot { callbacks: spot.callbacks + 1, ..spot.on(side) }, links - 1);
        rest.insert(0, Step::Log(name.clone()));
        let timer =
            |ms, steps| Step::Timeout(Timer { name: Some(name.clone()), ms, times: None, due: false, steps });
        let link = match self.dice.between(0, 6) {
            0 => vec![Step::Immediate(Immediate { name: None, steps: rest })],
            1 => vec![Step::Defer(rest)],
            2 => vec![timer(self.dice.between(1, 8), rest)],
            3 => {
                let switch = if self.may_cross(spot) { Step::Load } else { Step::Wait(0) };
                vec![timer(12, rest), Step::Wait(self.dice.pick(&[6, 14])), switch, Step::Refresh(name)]
            }
            4 => vec![Step::Spawn(Spawn { name: None, end: self.end(), due: false, steps: rest })],
            5 => {
                let child = Spawn { name: Some(name.clone()), end: End::Never, due: false, steps: rest };
                vec![Step::Spawn(child), Step::Clear(name)]
            }
            _ => {
                rest.insert(0, Step::Clear(name.clone()));
                vec![Step::Socket(Socket { open: vec![Step::Send(name.clone())], name, data: rest })]
            }
        };
        steps.insert(self.dice.between(0, steps.len() as u32) as usize, block(side, link));
        steps
    }

    fn steps(&mut self, spot: Spot, fewest: u32, most: u32) -> Steps {
        (0..self.dice.between(fewest, most)).filter_map(|_| (0..4).find_map(|_| self.step(spot))).collect()
    }

    /// The body of a job, which first says that it runs.
    fn callback(&mut self, spot: Spot, kind: &str) -> Steps {
        let strands_ticks = matches!(kind, "tick" | "deferred" | "data");
        let spot = Spot { callbacks: spot.callbacks + 1, strands_ticks, ..spot.inner() };
        [vec![Step::Log(self.label(kind))], self.steps(spot, 0, if spot.callbacks > 1 { 2 } else { 4 })]
            .concat()
    }

    /// One step, or none if the family that the dice chose does not fit here.
    fn step(&mut self, spot: Spot) -> Option<Step> {
        if self.budget == 0 || spot.nesting > MAX_NESTING {
            return None;
        }
        let event = self.dice.pick(&self.plan.events);
        let family = self.dice.weighted(&self.plan.moves);
        let ends_main_body = matches!(family, Move::Throw | Move::Exit) && spot.nesting == 0;
        let may_throw = matches!(family, Move::Throw | Move::Exit | Move::Emit);
        if (matches!(family, Move::Cross | Move::Context) && !self.may_cross(spot))
            || (may_throw && spot.strands_ticks && !self.plan.may_strand_ticks())
            || (ends_main_body && self.dice.percent(75))
        {
            return None;
        }
        self.budget -= 1;
        Some(match family {
            Move::Cross if self.dice.percent(15) => Step::Load,
            Move::Cross => {
                let side = if spot.side == Some(Side::Island) { Side::Native } else { Side::Island };
                block(side, self.steps(spot.on(side).inner(), 1, 4))
            }
            Move::Show if self.plan.has(Move::Chdir) && self.dice.percent(60) => Step::Show(Fact::Cwd),
            Move::Show => self.dice.pick(&[Step::Show(Fact::ExitCode), Step::Count(Named(event))]),
            Move::Chdir => Step::Chdir(self.dice.pick(&["/", "/proc", "/dev"]).into()),
            Move::Context if self.dice.percent(60) => Step::Show(Fact::Context),
            Move::Context => {
                Step::Context(Context { store: self.label("store"), steps: self.steps(spot.inner(), 1, 4) })
            }
            Move::QueueJob if self.dice.percent(55) => Step::Tick(self.callback(spot, "tick")),
            Move::QueueJob => Step::Microtask(self.callback(spot, "microtask")),
            Move::Promise => self.promise(spot),
            Move::Immediate => self.immediate(spot),
            Move::Timer => self.timer(spot),
            Move::Io => self.io(spot)?,
            Move::Control => self.control(spot)?,
            Move::Listen => self.listen(event),
            Move::Unlisten => match self.dice.between(0, 5) {
                0 => Step::RemoveAll(Named(event)),
                1 if self.may_cross(spot) => {
                    Step::OffAt(Position { event: Named(event), index: self.dice.between(0, 2) })
                }
                _ => Step::Off(Unlisten {
                    event: Named(event),
                    function: self.dice.pick(self.plan.functions).into(),
                }),
            },
            Move::Emit => Step::Emit(Named(event)),
            Move::Signal => {
                let signals = Some(self.plan.signals()).filter(|signals| !signals.is_empty())?;
                Step::Signal(Named(self.dice.pick(&signals)))
            }
            Move::Throw => Step::Throw(self.label("error")),
            Move::Try => {
                let mut steps = self.steps(Spot { strands_ticks: false, ..spot.inner() }, 1, 2);
                let (side, throw) = (self.any_side(spot), Step::Throw(self.label("error")));
                steps.push(spot.hand_to(side, throw));
                Step::Try(Attempt { steps, catch: self.steps(spot.inner(), 0, 1) })
            }
            Move::ExitCode => Step::ExitCode(self.code()),
            Move::Exit => Step::Exit(self.code()),
        })
    }

    fn listen(&mut self, event: Event) -> Step {
        let function = self.dice.pick(self.plan.functions).into();
        let listen = Listen { event: Named(event), function, prepend: self.dice.percent(20), site: None };
        if self.dice.percent(35) { Step::Once(listen) } else { Step::On(listen) }
    }

    fn promise(&mut self, spot: Spot) -> Step {
        let name = self.dice.pick(&["p", "p", "q"]).to_owned();
        let tolerant =
            self.plan.listens_to(Event::UnhandledRejection) || self.plan.listens_to(Event::UncaughtException);
        match self.dice.between(0, 9) {
            0 | 1 => return Step::Resolve(name),
            2 if tolerant || self.dice.percent(40) => return Step::Reject(name),
            _ => {}
        }
        let promise = self.dice.percent(40).then_some(name);
        let spot = if promise.is_some() { spot.without_io() } else { spot };
        let catch = (promise.is_some() && self.dice.percent(60)).then(|| self.callback(spot, "catch"));
        if self.dice.percent(50) {
            Step::Then(Reaction { promise, catch, steps: self.callback(spot, "then") })
        } else {
            Step::Await(Reaction { promise, catch, steps: self.callback(spot, "await") })
        }
    }

    fn immediate(&mut self, spot: Spot) -> Step {
        let mut controls: Vec<Control> = vec![Step::Ref, Step::Unref, Step::Unref, Step::HasRef];
        // Node throws for ever when the immediate next in line after a handled throw has been cleared.
        if !self.plan.listens_to(Event::UncaughtException) {
            controls.extend([Step::Clear as Control; 2]);
        }
        Step::Immediate(Immediate {
            name: self.handle(spot, "i", controls),
            steps: self.callback(spot, "immediate"),
        })
    }

    fn timer(&mut self, spot: Spot) -> Step {
        let controls: [Control; 8] = [
            Step::Ref,
            Step::Unref,
            Step::Unref,
            Step::HasRef,
            Step::Clear,
            Step::Refresh,
            Step::Refresh,
            Step::Refresh,
        ];
        let name = self.handle(spot, "t", controls.to_vec());
        let repeats = spot.callbacks < 2 && self.dice.percent(20);
        let times = (repeats || name.is_some()).then(|| self.dice.between(2, 3));
        let ms = self.dice.between(1, 3);
        let timer = Timer { name, ms, times, due: true, steps: self.callback(spot, "timer") };
        if repeats { Step::Interval(timer) } else { Step::Timeout(timer) }
    }

    fn io(&mut self, spot: Spot) -> Option<Step> {
        let side = match self.plan.style {
            Style::Deferred(side) | Style::Socket(side) => side,
            _ => self.any_side(spot),
        };
        if !spot.starts_io || (side == Side::Island && !self.may_cross(spot)) {
            return None;
        }
        let step = match self.plan.style {
            Style::Deferred(_) => Step::Defer(self.callback(spot.on(side), "deferred")),
            Style::Children => {
                let name = self.handle(spot.on(side), "c", vec![Step::Ref, Step::Unref]);
                let steps = self.callback(spot.on(side).without_io(), "child");
                Step::Spawn(Spawn { name, end: self.end(), due: true, steps })
            }
            _ => Step::Send(SOCKET.into()),
        };
        Some(spot.hand_to(side, step))
    }

    /// Often names the handle being made, so that later steps can act on it.
    fn handle(&mut self, spot: Spot, kind: &str, controls: Vec<Control>) -> Option<String> {
        let name = (self.plan.has(Move::Control) && self.dice.percent(70)).then(|| self.label(kind))?;
        self.handles.push((name.clone(), spot.side, controls));
        Some(name)
    }

    fn control(&mut self, spot: Spot) -> Option<Step> {
        let (name, side, controls) = (!self.handles.is_empty()).then(|| self.dice.pick(&self.handles))?;
        let step = self.dice.pick(&controls)(name);
        match side {
            Some(Side::Island) if !self.may_cross(spot) => None,
            Some(side) => Some(spot.hand_to(side, step)),
            None => Some(step),
        }
    }

    fn may_cross(&self, spot: Spot) -> bool {
        spot.callbacks >= self.plan.crossing_depth || spot.side == Some(Side::Island)
    }

    fn any_side(&mut self, spot: Spot) -> Side {
        if self.may_cross(spot) && self.dice.percent(50) { Side::Island } else { Side::Native }
    }

    fn end(&mut self) -> End {
        let (term, kill) = (End::Signal(Named(Signal::TERM)), End::Signal(Named(Signal::KILL)));
        self.dice.pick(&[End::Code(0), End::Code(3), End::Code(255), term, kill])
    }

    fn code(&mut self) -> Option<i32> {
        self.dice.pick(&[None, Some(0), Some(2), Some(3), Some(42), Some(256), Some(-1)])
    }

    fn label(&mut self, kind: &str) -> String {
        self.labels += 1;
        format!("{kind}{}", self.labels)
    }
}
