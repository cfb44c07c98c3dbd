//! Plays a script's steps, without ever blocking.

use std::os::fd::AsFd;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use nix::sys::signal::Signal;
use rustix::event::{PollFd, PollFlags};

use super::client::{Client, Exchange, Loss, PLACEHOLDER, Request};
use super::connection::Connection;
use super::invocation::{Invocation, executable_in};
use super::outcome::{End, Record, Stuck};
use super::pty::END_OF_INPUT;
use super::response;
use super::rest::Rest;
use super::script::{Recipient, Response, Step};

/// How often a step looks at what no descriptor announces.
const TICK: Duration = Duration::from_millis(10);
const TOO_LATE: &str = "the program had ended before this step";
const SHOWN_LINES: usize = 10;

enum Progress {
    Done,
    Waiting,
    /// Only looking again will tell.
    Looking,
    Failed(String),
}

/// What the present step has done so far.
#[derive(Default)]
struct Present {
    /// How much of its text is written, if it has begun to type.
    typed: Option<usize>,
    /// When its sleep is over.
    wakes_at: Option<Instant>,
    looks_at: Option<Instant>,
    rest: Option<Rest>,
    /// Its request is sent, or its command started.
    has_begun: bool,
}

pub struct Player<'a> {
    invocation: &'a Invocation,
    steps: &'a [Step],
    new_supervisor: &'a dyn Fn() -> Command,
    present: Present,
    /// Why the present step failed, and when.
    failure: Option<(String, Instant)>,
    client: Client,
    /// The commands of `run` steps. What they leave running lasts as long as the program's run.
    commands: Vec<Connection>,
    pub record: Record,
}

impl<'a> Player<'a> {
    pub fn new(invocation: &'a Invocation, new_supervisor: &'a dyn Fn() -> Command) -> Result<Self> {
        Ok(Self {
            invocation,
            steps: invocation.script.as_ref().map_or(&[], |script| &script.steps),
            new_supervisor,
            present: Present::default(),
            failure: None,
            client: Client::new(&invocation.port)?,
            commands: Vec::new(),
            record: Record::default(),
        })
    }

    pub fn port(&self) -> Option<u16> {
        self.client.port
    }

    /// `None` once all are done.
    fn step(&self) -> Option<&'a Step> {
        self.steps.get(self.record.steps_done_at.len())
    }

    pub fn failed_at(&self) -> Option<Instant> {
        self.failure.as_ref().map(|&(_, at)| at)
    }

    pub fn is_running_a_command(&self) -> bool {
        self.failure.is_none() && matches!(self.step(), Some(Step::Run(_)))
    }

    /// Whether the present step can still be finished when the program and its descendants are gone.
    pub fn needs_no_program(&self) -> bool {
        self.failure.is_none() && !matches!(self.step(), None | Some(Step::Wait(_) | Step::PortOpen))
    }

    /// Waits until `until` at most for something to happen, and takes it in.
    pub fn wait(&mut self, run: &mut Connection, wake: impl AsFd, until: Instant) -> Result<()> {
        let until =
            [self.present.wakes_at, self.present.looks_at].into_iter().flatten().fold(until, Instant::min);
        let mut others = vec![PollFd::new(&wake, PollFlags::IN)];
        others
            .extend(self.client.awaited().chain(self.commands.iter().flat_map(|command| command.awaited())));
        run.poll(others, self.present.typed.is_some(), until.saturating_duration_since(Instant::now()))?;
        self.client.pump(run.started);
        self.commands.iter_mut().try_for_each(|command| command.poll(Vec::new(), false, Duration::ZERO))
    }

    /// Plays each step that can be finished now.
    pub fn advance(&mut self, run: &mut Connection) -> Result<()> {
        while let Some(step) = self.step() {
            // What only concerns our end of stdout is done first, so that it cannot race with the start.
            let only_ours = run.terminal.is_none() && matches!(step, Step::CloseStdout | Step::Stall);
            let began = Instant::now();
            let is_due = self.failure.is_none() && self.present.looks_at.is_none_or(|at| at <= began);
            if !(is_due && (run.has_started() || only_ours)) {
                return Ok(());
            }
            match self.play(step, run)? {
                Progress::Done => {
                    self.record.steps_done_at.push(began.saturating_duration_since(run.started))
                }
                Progress::Waiting => return Ok(()),
                Progress::Looking => {
                    // Looking takes half a processor at most.
                    self.present.looks_at = Some(Instant::now() + began.elapsed().max(TICK));
                    return Ok(());
                }
                Progress::Failed(reason) => self.failure = Some((reason, Instant::now())),
            }
            self.present = Present::default();
        }
        if run.has_started() && run.terminal.is_none() {
            run.stdin = None;
        }
        Ok(())
    }

    /// What happened, and the step that is not done unless all are.
    pub fn conclusion(&mut self) -> (Record, Option<Stuck>) {
        let stuck = self.step().map(|step| Stuck {
            number: self.record.steps_done_at.len() + 1,
            step: step.clone(),
            reason: self.failure.take().map(|(reason, _)| reason).or_else(|| self.hindrance(step)),
        });
        (Record { port: self.client.port, ..std::mem::take(&mut self.record) }, stuck)
    }

    /// What a step that is still waiting has seen.
    fn hindrance(&mut self, step: &Step) -> Option<String> {
        match step {
            Step::Request(_) => Some("no answer came, and the program did not read the request".to_owned()),
            Step::Response(response) => Some(self.client.named(&response.name)?.silence().to_string()),
            Step::PortClosed => Some("the port is still open".to_owned()),
            Step::Run(_) => Some(command_failure("did not end", self.commands.last()?)),
            _ => None,
        }
    }

    fn play(&mut self, step: &Step, run: &mut Connection) -> Result<Progress> {
        match step {
            Step::Wait(text) => {
                if !run.stdout.take(text) && !run.stderr.take(text) {
                    return Ok(Progress::Waiting);
                }
                run.stdout.end_search();
                run.stderr.end_search();
            }
            Step::Signal(..) if run.has_ended() => return Ok(too_late()),
            Step::OptionalSignal(..) if run.has_ended() => {}
            Step::Signal(signal, to) | Step::OptionalSignal(signal, to) => self.signal(*signal, *to, run),
            Step::Type(text) => return self.type_text(step, text, run),
            Step::CloseStdin if run.terminal.is_some() => return self.type_text(step, END_OF_INPUT, run),
            Step::CloseStdin => run.stdin = None,
            Step::CloseStdout => {
                if matches!(self.steps[..self.record.steps_done_at.len()], [.., Step::Wait(_)]) {
                    run.stdout.cut_after_wait();
                }
                self.note_terminals_signal(step, run);
                run.close_stdout();
            }
            Step::Stall => run.stalled = true,
            Step::Resume => run.stalled = false,
            Step::Sleep(time) => return Ok(self.sleep(*time, run)),
            Step::SleepBetween(low, high) => {
                return Ok(self.sleep(self.invocation.moment.between(*low, *high), run));
            }
            Step::Idle(time, limit) if !self.has_rested(*time, *limit, run) => return Ok(Progress::Looking),
            Step::Idle(..) => self.record.ports = Client::ports(run.supervisor())?,
            Step::PortOpen | Step::PortClosed | Step::PortOpenOrIdle(_) => {
                let is_open = self.client.address(run.supervisor())?.is_some();
                return Ok(done_if(match step {
                    Step::PortOpenOrIdle(time) => is_open || self.has_rested(*time, None, run),
                    _ => is_open == (*step == Step::PortOpen),
                }));
            }
            Step::Request(request) => return self.request(request, run),
            Step::Release(name) => self.client.named(name).into_iter().for_each(Exchange::release),
            Step::Response(response) => return Ok(self.response(response)),
            Step::Run(words) => return self.run_command(words, run),
        }
        Ok(Progress::Done)
    }

    fn signal(&mut self, signal: Signal, recipient: Recipient, run: &Connection) {
        // So that an answer which has come counts as earlier than the signal.
        self.client.pump(run.started);
        self.record.signals.push((signal, run.started.elapsed()));
        run.signal(signal, recipient);
    }

    fn note_terminals_signal(&mut self, step: &Step, run: &Connection) {
        self.record.signals.extend(step.signal(run.terminal.is_some()).zip(Some(run.started.elapsed())));
    }

    fn sleep(&mut self, time: Duration, run: &Connection) -> Progress {
        let wakes_at = *self.present.wakes_at.get_or_insert_with(|| Instant::now() + time);
        if run.end.is_some() || wakes_at <= Instant::now() { Progress::Done } else { Progress::Waiting }
    }

    fn has_rested(&mut self, time: Duration, limit: Option<Duration>, run: &Connection) -> bool {
        run.end.is_some()
            || self.present.rest.get_or_insert_with(Rest::new).has_lasted(time, limit, run.supervisor())
    }

    fn type_text(&mut self, step: &Step, text: &str, run: &mut Connection) -> Result<Progress> {
        let is_too_late = |run: &Connection| *step != Step::CloseStdin && run.has_ended();
        if is_too_late(run) {
            return Ok(too_late());
        }
        if self.present.typed.is_none() {
            self.note_terminals_signal(step, run);
            if let Some(terminal) = &run.terminal
                && let Some(echo) = terminal.echo_of_signal_key(text)?
            {
                run.stdout.echo_early(echo);
            }
        }
        let typed = self.present.typed.get_or_insert(0);
        match run.write(&text.as_bytes()[*typed..])? {
            Some(count) => *typed += count,
            None if is_too_late(run) => return Ok(too_late()),
            None => *typed = text.len(),
        }
        Ok(if *typed == text.len() { Progress::Done } else { Progress::Waiting })
    }

    fn request(&mut self, request: &Request, run: &Connection) -> Result<Progress> {
        if !std::mem::replace(&mut self.present.has_begun, true) {
            let address = self.client.address(run.supervisor())?;
            if run.has_ended() {
                let seen = if address.is_none() { format!("{}: ", Loss::Refused) } else { String::new() };
                return Ok(Progress::Failed(seen + TOO_LATE));
            }
            match address.ok_or(Loss::Refused).and_then(|address| Exchange::start(request, address)) {
                Ok(exchange) => self.client.exchanges.push(exchange),
                Err(loss) => return Ok(Progress::Failed(loss.to_string())),
            }
            self.client.pump(run.started);
        }
        // A reset may have come before or after the reading, so it is left to a step that judges the answer.
        let judges =
            |step: &Step| matches!(step, Step::Response(it) if Some(&it.name) == request.name.as_ref());
        let exchange = self.client.exchanges.last_mut().expect("this step has added one");
        Ok(match &exchange.result {
            Some(Err(loss @ Loss::Reset(0))) if !self.steps.iter().any(judges) => {
                Progress::Failed(loss.to_string())
            }
            _ => done_if(exchange.is_read()?),
        })
    }

    fn response(&mut self, stated: &Response) -> Progress {
        match self.client.named(&stated.name).and_then(|exchange| exchange.result.as_ref()) {
            None => Progress::Waiting,
            Some(Err(loss)) => Progress::Failed(loss.to_string()),
            Some(Ok(answer)) => {
                self.record.answers.push((stated.name.clone(), answer.clone()));
                response::shortfall(stated, answer).map_or(Progress::Done, Progress::Failed)
            }
        }
    }

    fn run_command(&mut self, words: &[String], run: &Connection) -> Result<Progress> {
        if !std::mem::replace(&mut self.present.has_begun, true) {
            if words.iter().any(|word| word.contains(PLACEHOLDER)) {
                self.client.address(run.supervisor())?;
                if self.client.port.is_none() {
                    return Ok(Progress::Failed(format!(
                        "the program listens on no port to put for {PLACEHOLDER}"
                    )));
                }
            }
            let Invocation { env, folder, .. } = self.invocation.clone();
            let executable = executable_in(&folder.clone().unwrap_or_default(), &words[0]);
            let command = Invocation { env, folder, ..Invocation::new(executable).args(&words[1..]) };
            let mut supervisor = (self.new_supervisor)();
            let mut connection = Connection::open(&mut supervisor, &command)?;
            connection.start(supervisor, &command, self.client.port)?;
            self.commands.push(connection);
        }
        let command = self.commands.last_mut().expect("this step has added one");
        Ok(match command.end {
            None => Progress::Waiting,
            Some(End::Exited(0)) => Progress::Done,
            Some(end) => {
                command.poll(Vec::new(), false, Duration::ZERO)?;
                Progress::Failed(command_failure(&end.to_string(), command))
            }
        })
    }
}

fn done_if(is_done: bool) -> Progress {
    if is_done { Progress::Done } else { Progress::Looking }
}

fn too_late() -> Progress {
    Progress::Failed(TOO_LATE.to_owned())
}

fn command_failure(what: &str, command: &Connection) -> String {
    let output = [&command.stdout, &command.stderr].map(|stream| String::from_utf8_lossy(&stream.bytes));
    let lines: Vec<_> = output.iter().flat_map(|text| text.lines()).collect();
    let latest = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
    latest.iter().fold(format!("its command {what}"), |text, line| format!("{text}\n  {line}"))
}
