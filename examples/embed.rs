//! One loop and one listener list for Rust and Node: `cargo run --example embed`

use std::io::Write;
use std::time::Duration;

use procstate::{Event, Function, Process, Thrown};
use serde_json::json;

fn main() -> Result<(), Thrown> {
    let process = Process::current()?;
    let island = process.island();
    island.set_base(concat!(env!("CARGO_MANIFEST_DIR"), "/examples"))?;

    // These are pending when Node loads, and keep their places.
    process.on(Event::Exit, move |_| writeln!(process.stdout(), "rust: exit"))?;
    process.next_tick(move || writeln!(process.stdout(), "rust: tick"));

    let double = Function::new(|arguments| Ok(json!(arguments[0].as_i64().ok_or("not a number")? * 2)));
    let answer = island.call_sync("./embed.cjs", "start", [json!(21).into(), (&double).into()])?;
    writeln!(process.stdout(), "rust: got {answer}")?;

    process.start_task(async move {
        let digest = island.call("./embed.cjs", "digest", [json!("hello").into()]).await?;
        process.set_timeout(Duration::from_millis(1), move || writeln!(process.stdout(), "rust: {digest}"));
        Ok(())
    });
    process.run()
}
