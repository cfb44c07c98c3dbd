//! What a host does about plugins that await its work, throw late, or try to end the process.

use std::time::Duration;

use procstate::{Emitted, Event, Process, Remote, Result, Thrown, Value};
use tokio::sync::mpsc;

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/plugin_host.cjs");

fn offer_lookup(process: Process, tokio: tokio::runtime::Handle) -> Result<()> {
    let lookup = Value::async_function(move |arguments| {
        let id = arguments.first().and_then(Value::as_f64).unwrap_or(0.0);
        let work = tokio.spawn(async move {
            tokio::time::sleep(Duration::from_millis(1)).await;
            format!("user {id}")
        });
        async move { Ok(work.await.map_err(|error| error.to_string())?.into()) }
    });
    process.island().global()?.set("lookup", lookup)?;
    Ok(())
}

fn report_late_throws(process: Process, reports: mpsc::UnboundedSender<Thrown>) -> Result<()> {
    process.on(Event::UncaughtException, move |emitted| {
        if let Emitted::Exception(thrown, _) = emitted {
            _ = reports.send(thrown.clone());
        }
    })?;
    Ok(())
}

fn forbid_exit(process: Process) -> Result<()> {
    let refuse = Value::function(|_| Err(Thrown::new("a plugin cannot end the host")));
    process.island().global()?.get("process")?.set("exit", refuse)?;
    Ok(())
}

#[tokio::main]
async fn main() -> Result<()> {
    let (node, tokio) = (Remote::start()?, tokio::runtime::Handle::current());
    node.run(|process| offer_lookup(process, tokio)).await?;
    println!("{}", node.call::<String>(PLUGIN, "greet", (7,)).await?);

    let (reports, mut late) = mpsc::unbounded_channel();
    node.run(|process| report_late_throws(process, reports)).await?;
    for name in ["throwLater", "rejectLater"] {
        node.call::<()>(PLUGIN, name, ()).await?;
        late.recv().await.inspect(|thrown| println!("{thrown}"));
    }

    node.run(forbid_exit).await?;
    _ = node.call::<()>(PLUGIN, "quit", ()).await.inspect_err(|error| println!("{error}"));
    Ok(())
}
