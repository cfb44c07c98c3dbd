//! The statements that generated programs are made of.

/// Where code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Compiled,
    Island,
}

/// What a statement does, as far as that limits where it can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Plain,
    /// Its body runs on the island.
    Crosses,
    /// Its body may run in any later stage.
    Listens,
    /// A child writes to our stdout, so nothing of ours may be waiting to be written.
    SharesStdout,
    /// Repeats often enough for V8 to optimise the code behind it.
    Heats,
    Ends,
    /// Ends with a report on stderr, which differs between the sides.
    Crashes,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Form {
    pub kind: &'static str,
    pub weight: u32,
    pub effect: Effect,
    /// `None` if the same code suits both.
    pub side: Option<Side>,
    /// `#` stands for the statement's number, and a line of `BODY` for the statements inside it.
    pub code: &'static str,
}

const fn form(kind: &'static str, weight: u32, effect: Effect, code: &'static str) -> Form {
    Form { kind, weight, effect, side: None, code }
}

impl Form {
    const fn only(self, side: Side) -> Self {
        Self { side: Some(side), ..self }
    }

    pub fn has_body(&self) -> bool {
        self.code.contains("BODY")
    }

    pub fn suits(&self, side: Side) -> bool {
        self.side.is_none_or(|only| only == side)
    }

    /// Where the body runs, if the statement itself runs on `side`.
    pub fn inner_side(&self, side: Side) -> Side {
        if self.effect == Effect::Crosses { Side::Island } else { side }
    }
}

use Effect::{Crashes, Crosses, Ends, Heats, Listens, Plain, SharesStdout};
use Side::{Compiled, Island};

/// Follows code that starts a timer with a busy wait, so that every short timer is due before the next
/// statement. Starting any timer also moves libuv's clock, which would put a due one off by a millisecond.
macro_rules! then_due {
    ($code:literal) => {
        concat!($code, "\nfor (const due = Date.now() + 4; Date.now() < due; ) {}")
    };
}

#[rustfmt::skip]
pub const FORMS: &[Form] = &[
    form("log", 6, Plain, r#"console.log("log #");"#),
    form("write", 2, Plain, r#"process.stdout.write("write # ");"#),
    form("stderr", 2, Plain, r#"console.error("stderr #");"#),
    form("exitCode", 1, Plain, "process.exitCode = # + 1;"),

    form("tick", 5, Plain, r#"process.nextTick(() => {
  console.log("tick #");
  BODY
});"#),
    form("microtask", 3, Plain, r#"queueMicrotask(() => {
  console.log("microtask #");
  BODY
});"#),
    form("then", 3, Plain, r#"Promise.resolve("then #").then((text) => {
  console.log(text);
  BODY
});"#),
    form("await", 3, Plain, r#"(async () => {
  console.log(await Promise.resolve("await #"));
  BODY
})();"#),
    form("rejection", 1, Plain, r#"(async () => {
  try {
    await Promise.reject(new Error("rejection #"));
  } catch (error) {
    if (error instanceof Error) console.log(error.message);
  }
  BODY
})();"#),
    form("immediate", 5, Plain, r#"setImmediate(() => {
  console.log("immediate #");
  BODY
});"#),
    form("timeout", 4, Plain, then_due!(r#"setTimeout(() => {
  console.log("timeout #");
  BODY
}, 1 + (# % 2));"#)),
    form("cleared", 1, Plain, then_due!(r#"clearTimeout(setTimeout(() => console.log("cleared #"), 1));"#)),
    form("unref", 1, Plain, then_due!(r#"setTimeout(() => console.log("unref #"), 3600000).unref();"#)),

    form("island", 12, Crosses, r#"callSync("node:vm", "runInThisContext", `{
  BODY
} 0`);"#).only(Compiled),
    form("call", 3, Crosses, r#"call("node:vm", "runInThisContext", `{
  BODY
} "call #"`).then((text) => console.log(text as string));"#).only(Compiled),
    form("caught", 2, Crosses, r#"try {
  callSync("node:vm", "runInThisContext", `{
    BODY
  } throw new RangeError("caught #")`);
} catch (error) {
  if (error instanceof RangeError) console.log(error.message);
}"#).only(Compiled),

    form("on", 2, Listens, r#"process.on("SIGTERM", () => {
  console.log("SIGTERM #");
  BODY
});"#),
    form("on", 2, Listens, r#"process.on("SIGINT", () => {
  console.log("SIGINT #");
  BODY
});"#),
    form("once", 2, Listens, r#"process.once("SIGTERM", () => {
  console.log("SIGTERM once #");
  BODY
});"#),
    form("off", 1, Plain, r#"const listener# = () => console.log("removed #");
process.on("SIGINT", listener#);
setImmediate(() => { process.off("SIGINT", listener#); });"#),
    form("prepend", 2, Listens, r#"process.prependListener("SIGINT", () => {
  console.log("SIGINT first # of " + process.listenerCount("SIGINT"));
  BODY
});"#),
    form("onExit", 2, Plain, r#"process.on("exit", (code) => console.log("exit # with " + code));"#),
    form("beforeExit", 2, Listens, r#"process.once("beforeExit", () => {
  console.log("beforeExit #");
  BODY
});"#),
    form("onStdin", 1, Plain, r#"process.stdin.on("data", (bytes) => console.log("stdin # has " + bytes.length));"#),

    form("spawnSync", 2, SharesStdout, r#"spawnSync("sh", ["-c", DESCRIBE_STDIO], { stdio: "inherit" });"#).only(Compiled),
    form("spawnSync", 2, SharesStdout,
        r#"process.getBuiltinModule("child_process").spawnSync("echo", ["child #"], { stdio: "inherit" });"#).only(Island),

    form("hotTimers", 12, Heats,
        then_due!("for (let made = 0; made < 100000; made += 1) clearTimeout(setTimeout(() => {}, 1000));")),
    form("hotTimers", 3, Heats, then_due!("const timer# = setTimeout(() => {}, 3600000);
for (let made = 0; made < 30000; made += 1) timer#.refresh().unref().ref();
clearTimeout(timer#);")),
    form("hotJobs", 5, Heats, r#"let left# = 60000;
const count# = () => { left# -= 1; if (left# === 0) console.log("jobs # ran"); };
for (let made = 0; made < 20000; made += 1) { process.nextTick(count#); queueMicrotask(count#); setImmediate(count#); }"#),
    form("hotListeners", 3, Heats, r#"const passing# = () => {};
for (let made = 0; made < 10000; made += 1) { process.once("SIGINT", passing#); process.off("SIGINT", passing#); }"#),
    form("hotCalls", 3, Heats, r#"let length# = 0;
for (let made = 0; made < 20000; made += 1) length# += (callSync("node:path", "join", "a", "" + made) as string).length;
console.log("calls # gave " + length#);"#).only(Compiled),

    // TypeScript narrows no type in code that it knows cannot be reached.
    form("exit", 2, Ends, "if (process.pid > 0) process.exit(#);"),
    form("kill", 1, Ends, r#"process.kill(process.pid, "SIGHUP");"#),
    form("throw", 1, Crashes, r#"setImmediate(() => { throw new Error("throw #"); });"#),
    form("reject", 1, Crashes, r#"(async () => { throw new Error("reject #"); })();"#),
];
