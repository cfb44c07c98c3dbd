//! The text of a drill's case file.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::cases::definition::Definition;
use crate::cases::file;
use crate::cases::runner::{Invocation, Port, Request, Step, executable_in, quoted, quoted_list};

/// How long a service may take to start.
const START_LIMIT: Duration = Duration::from_secs(60);

/// What the user asked for.
#[derive(Clone)]
pub struct Order {
    pub command: Vec<String>,
    pub grace: Duration,
    /// `None` stands for `GET /`, which a service need not answer.
    pub request: Option<Request>,
    pub port: Option<u16>,
}

impl Order {
    /// The command, as a shell would take it.
    pub fn name(&self) -> String {
        shlex::try_join(self.command.iter().map(String::as_str)).unwrap_or_default()
    }
}

pub fn file_name(stem: &str) -> String {
    format!("drill-{stem}{}", file::EXTENSION)
}

#[derive(Clone)]
pub struct DrillCase {
    pub comment: &'static str,
    pub command: Vec<String>,
    pub port: Port,
    pub pid1: bool,
    /// Those that lead to the first signal and follow it. The wait for the end is added.
    pub steps: Vec<Step>,
    pub within: Duration,
    /// If empty, any.
    pub statuses: &'static [u8],
    pub leaves_nothing: bool,
}

impl DrillCase {
    pub fn new(order: &Order, port: Port, steps: Vec<Step>) -> Self {
        let (command, within) = (order.command.clone(), order.grace);
        Self { comment: "", command, port, pid1: false, steps, within, statuses: &[], leaves_nothing: false }
    }

    fn timeout(&self) -> Duration {
        START_LIMIT + 2 * self.within
    }

    /// `folder` leads from the file to where the command starts.
    pub fn text(&self, folder: &Path) -> Result<String> {
        let mut lines = vec![format!("# {}", self.comment), "version = 2".to_owned()];
        lines.push(format!("command = {}", quoted_list(&self.command)));
        let folder =
            folder.to_str().with_context(|| format!("the path {} is not UTF-8", folder.display()))?;
        lines.extend((!folder.is_empty()).then(|| format!("folder = {}", quoted(folder))));
        lines.extend(match self.port {
            Port::Fixed(number) => Some(format!("port = {number}")),
            Port::Listener(index @ 1..) => Some(format!("listener = {}", index + 1)),
            _ => None,
        });
        lines.extend(self.pid1.then(|| "pid1 = true".to_owned()));
        lines.push(format!("timeout = {}\nsteps = [", self.timeout().as_secs()));
        lines.extend(self.steps.iter().map(|step| format!("  {{ {step} }},")));
        lines.push(format!(
            "  {{ {} }}, # Keeps its stdin open, and is over when it ends.",
            Step::Sleep(self.within)
        ));
        lines.push(format!("]\n\n[expect]\nwithin = {}", self.within.as_millis()));
        lines.extend((!self.statuses.is_empty()).then(|| format!("status = {:?}", self.statuses)));
        lines.extend(self.leaves_nothing.then(|| "left_running = 0".to_owned()));
        Ok(lines.join("\n") + "\n")
    }

    /// As `check` would read it from a file in our folder.
    pub fn definition(&self) -> Result<Definition> {
        file::parse(&self.text(Path::new(""))?, Path::new(&file_name("case")))
    }

    pub fn invocation(&self) -> Result<Invocation> {
        let executable = executable_in(&std::env::current_dir()?, &self.command[0]);
        Ok(self.definition()?.driving(Invocation::new(executable)))
    }
}
