//! A multi-threaded server whose handlers call a JavaScript plugin. It answers each line that it gets.
//! SIGHUP reloads the plugin's settings, and SIGTERM lets open connections finish.
//!
//! `cargo run --example tokio_server -- examples/tokio_server.cjs`

use std::error::Error;
use std::time::Duration;

use procstate::{Remote, Signal};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let plugin = std::env::args().nth(1).ok_or("usage: tokio_server PLUGIN.cjs")?;
    let plugin = std::path::absolute(plugin)?.display().to_string();

    let node = Remote::start()?;
    let mut reloads = node.listen(Signal::HUP).await?;
    let mut stops = node.listen(Signal::TERM).await?;
    node.call::<()>(&plugin, "load", ()).await?;

    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("listening on {}", listener.local_addr()?);
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => {
                let node = node.with_time_limit(Duration::from_secs(5));
                connections.spawn(serve(accepted?.0, node, plugin.clone()));
            }
            Some(_) = connections.join_next() => {}
            _ = reloads.recv() => node.call(&plugin, "load", ()).await?,
            _ = stops.recv() => break,
        }
    }
    drop(listener);
    println!("draining");
    connections.join_all().await;
    Ok(())
}

async fn serve(mut socket: TcpStream, node: Remote, plugin: String) -> std::io::Result<()> {
    let (reader, mut writer) = socket.split();
    let mut lines = BufReader::new(reader).lines();
    while let Some(line) = lines.next_line().await? {
        let answer = node.call(&plugin, "answer", (line,)).await;
        let answer: String = answer.unwrap_or_else(|error| format!("error: {error}"));
        writer.write_all(format!("{answer}\n").as_bytes()).await?;
    }
    Ok(())
}
