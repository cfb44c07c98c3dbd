//! The real events that a stage of a generated program can wait for, and the steps that cause them.

use std::time::Duration;

use nix::sys::signal::Signal::{SIGINT, SIGTERM};

use crate::cases::runner::{Recipient, Step};

/// What a wait asks of the rest of its program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Nothing,
    Terminal,
    /// A child writes to our stdout. Node then leaves that descriptor blocking.
    SharedStdout,
    /// The stage's output waits in a queue, which a child would overtake and Node drops at `exit()`.
    QueuedOutput,
    /// As `QueuedOutput`, and the loop must go on meanwhile, so stdout must be a pipe that no child has had.
    NonBlockingStdout,
    /// It closes stdout, so no wait can follow.
    LastOnPipes,
    Heat,
}

#[derive(Debug)]
pub struct Wait {
    pub kind: &'static str,
    pub weight: u32,
    pub need: Need,
    /// As a statement's code, with a line of `NEXT` where the next stage is started.
    pub code: &'static str,
    /// What is done from outside once the code has printed `ready #`, given that number.
    pub steps: Option<fn(u32) -> Vec<Step>>,
}

const fn inside(kind: &'static str, weight: u32, need: Need, code: &'static str) -> Wait {
    Wait { kind, weight, need, code, steps: None }
}

impl Wait {
    const fn driven(self, steps: fn(u32) -> Vec<Step>) -> Self {
        Self { steps: Some(steps), ..self }
    }
}

/// The step that waits for the line `WORD NUMBER`.
pub fn line(word: &str, number: u32) -> Step {
    Step::Wait(format!("{word} {number}\n"))
}

const TERMINATE: Step = Step::Signal(SIGTERM, Recipient::Program);

fn stall(number: u32, until: Step) -> Vec<Step> {
    vec![Step::Stall, TERMINATE, until, Step::Resume, line("drained", number), TERMINATE]
}

const AT_SIGTERM: &str = r#"const hold = setInterval(() => {}, 3600000);
process.once("SIGTERM", () => {
  clearInterval(hold);
  BODY
  NEXT
});
console.log("ready #");"#;

const AT_SIGINT: &str = r#"const hold = setInterval(() => {}, 3600000);
process.once("SIGINT", () => {
  clearInterval(hold);
  BODY
  NEXT
});
console.log("ready #");"#;

const FLOOD: &str = r#"const hold = setInterval(() => {}, 3600000);
process.once("SIGTERM", () => {
  for (let line = 0; line < 40; line += 1) console.log(("" + line).repeat(2000));
  BODY
  afterQueues(() => {
    process.once("SIGTERM", () => {
      clearInterval(hold);
      NEXT
    });
    console.error("alive #");
    console.log("drained #");
  });
});
console.log("ready #");"#;

/// The first stage, which is the module's own body.
pub const START: Wait = inside("start", 0, Need::Nothing, "BODY\nNEXT");

#[rustfmt::skip]
pub const WAITS: &[Wait] = &[
    inside("signal", 3, Need::Nothing, AT_SIGTERM).driven(|_| vec![TERMINATE]),
    inside("signal", 2, Need::Nothing, AT_SIGINT).driven(|_| vec![Step::Signal(SIGINT, Recipient::Group)]),
    inside("ctrlC", 4, Need::Terminal, AT_SIGINT).driven(|_| vec![Step::Type("\x03".to_owned())]),
    inside("slowReader", 2, Need::QueuedOutput, FLOOD)
        .driven(|number| stall(number, Step::Sleep(Duration::from_millis(30)))),
    inside("stalledReader", 4, Need::NonBlockingStdout, FLOOD).driven(|number| stall(number, line("alive", number))),
    inside("readerLeaves", 3, Need::LastOnPipes, AT_SIGTERM).driven(|_| vec![Step::CloseStdout, TERMINATE]),
    inside("input", 3, Need::Nothing, r#"process.stdin.once("data", (bytes: Uint8Array) => {
  console.log("input # has " + bytes.length);
  BODY
  NEXT
});
console.log("ready #");"#).driven(|number| vec![Step::Type(format!("typed {number}\n"))]),

    inside("ownSignal", 1, Need::Nothing, r#"const hold = setInterval(() => {}, 3600000);
process.once("SIGTERM", () => {
  clearInterval(hold);
  BODY
  NEXT
});
process.kill(process.pid, "SIGTERM");"#),
    inside("interval", 2, Need::Nothing, r#"let runs = 0;
const timer = setInterval(() => {
  runs += 1;
  if (runs < 3) return;
  clearInterval(timer);
  BODY
  NEXT
}, 2);"#),
    inside("islandTimer", 1, Need::Nothing, r#"call("node:timers/promises", "setTimeout", 2, "slept #").then((text) => {
  console.log(text as string);
  BODY
  NEXT
});"#),
    inside("islandFile", 1, Need::Nothing, r#"call("node:fs/promises", "readFile", "/dev/null", "utf8").then(() => {
  BODY
  NEXT
});"#),
    inside("child", 5, Need::SharedStdout, r#"spawn("sh", ["-c", DESCRIBE_STDIO + "; exit #"], { stdio: "inherit" }).on("exit", (code) => {
  console.log(`child # ended with ${code}`);
  BODY
  NEXT
});"#),
    inside("killedChild", 1, Need::Nothing, r#"const child = spawn("sleep", ["3600"], { stdio: "ignore" });
child.on("exit", (code, signal) => {
  console.log(`child # ended with ${code} ${signal}`);
  BODY
  NEXT
});
child.kill();"#),
    inside("request", 1, Need::Nothing, r#"const server = createServer((_request, response) => { response.end("answer #"); });
server.listen(0, "127.0.0.1", () => {
  get(`http://127.0.0.1:${(server.address() as { port: number }).port}/`, (response) => {
    response.on("data", (bytes: Uint8Array) => console.log("response # has " + bytes.length));
    response.on("end", () => {
      server.close(() => {
        BODY
        NEXT
      });
    });
  });
});"#),
    inside("hotChain", 4, Need::Heat, r#"(async () => {
  for (let turn = 0; turn < 10000; turn += 1) await new Promise<void>((resolve) => { setImmediate(() => resolve()); });
  BODY
  NEXT
})();"#),
];
