//! Walks over the steps of a scenario.

use super::format::{Attempt, Context, Immediate, Reaction, Scenario, Socket, Spawn, Step, Steps, Timer};

/// Where a step stands in its file.
pub struct Place<'a> {
    /// As in `steps[2].timeout.do[0]`.
    pub path: &'a str,
    /// 1 for a step that no other step holds.
    pub depth: usize,
}

impl Step {
    /// The step's key in a file.
    pub fn kind(&self) -> &'static str {
        self.into()
    }

    /// The lists of steps that this step holds, each with the end of its path.
    pub fn bodies(&mut self) -> Vec<(&'static str, &mut Steps)> {
        match self {
            Self::Native(steps)
            | Self::Island(steps)
            | Self::Tick(steps)
            | Self::Microtask(steps)
            | Self::Defer(steps) => vec![("", steps)],
            Self::Context(Context { steps, .. })
            | Self::Immediate(Immediate { steps, .. })
            | Self::Timeout(Timer { steps, .. })
            | Self::Interval(Timer { steps, .. })
            | Self::Spawn(Spawn { steps, .. }) => vec![(".do", steps)],
            Self::Then(Reaction { steps, catch, .. }) | Self::Await(Reaction { steps, catch, .. }) => {
                [(".do", steps)].into_iter().chain(catch.as_mut().map(|catch| (".catch", catch))).collect()
            }
            Self::Try(Attempt { steps, catch }) => vec![(".do", steps), (".catch", catch)],
            Self::Socket(Socket { open, data, .. }) => vec![(".open", open), (".data", data)],
            _ => Vec::new(),
        }
    }

    /// The name under which this step keeps a handle.
    pub fn handle_made(&self) -> Option<&str> {
        match self {
            Self::Immediate(Immediate { name, .. })
            | Self::Timeout(Timer { name, .. })
            | Self::Interval(Timer { name, .. })
            | Self::Spawn(Spawn { name, .. }) => name.as_deref(),
            Self::Socket(socket) => Some(&socket.name),
            _ => None,
        }
    }

    /// The handle that this step acts on, and the kinds of step whose handles allow that.
    pub fn handle_used(&self) -> Option<(&str, &'static [&'static str])> {
        const KINDS: &[&str] = &["timeout", "interval", "immediate", "spawn", "socket"];
        match self {
            Self::Refresh(name) => Some((name, &KINDS[..2])),
            Self::HasRef(name) => Some((name, &KINDS[..3])),
            Self::Ref(name) | Self::Unref(name) | Self::Clear(name) => Some((name, KINDS)),
            Self::Send(name) => Some((name, &["socket"])),
            _ => None,
        }
    }

    /// The function that this step adds or removes as a listener.
    pub fn function_used(&self) -> Option<&str> {
        match self {
            Self::On(listen) | Self::Once(listen) => Some(&listen.function),
            Self::Off(unlisten) => Some(&unlisten.function),
            _ => None,
        }
    }
}

impl Scenario {
    /// The main body, then the body of each function, with their paths.
    pub fn bodies(&mut self) -> impl Iterator<Item = (String, &mut Steps)> {
        let functions = self
            .functions
            .iter_mut()
            .map(|(name, function)| (format!("functions.{name}.do"), &mut function.steps));
        [("steps".to_owned(), &mut self.steps)].into_iter().chain(functions)
    }

    /// Visits every step, each before the steps that it holds.
    pub fn visit(&mut self, mut visitor: impl FnMut(&mut Step, Place)) {
        for (path, steps) in self.bodies() {
            visit_list(steps, &path, 1, &mut visitor);
        }
    }

    /// The kind of every step.
    pub fn kinds(&self) -> Vec<&'static str> {
        let mut kinds = Vec::new();
        self.clone().visit(|step, _| kinds.push(step.kind()));
        kinds
    }
}

fn visit_list(steps: &mut Steps, path: &str, depth: usize, visitor: &mut impl FnMut(&mut Step, Place)) {
    for (index, step) in steps.iter_mut().enumerate() {
        let path = format!("{path}[{index}]");
        visitor(step, Place { path: &path, depth });
        let kind = step.kind();
        for (key, body) in step.bodies() {
            visit_list(body, &format!("{path}.{kind}{key}"), depth + 1, visitor);
        }
    }
}
