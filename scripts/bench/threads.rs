//! Calls from another thread and large byte arrays, each beside its peer. Prints a name and the
//! nanoseconds of one operation on each line.

use std::hint::black_box;
use std::time::Instant;

use procstate::{Remote, Result, Value};
use tokio::sync::{mpsc, oneshot};

const CALLS: u32 = 20_000;
const COPIES: u32 = 300;

async fn measure(name: &str, count: u32, mut operation: impl AsyncFnMut() -> Result<()>) -> Result<()> {
    for _ in 0..count / 4 {
        operation().await?;
    }
    let began = Instant::now();
    for _ in 0..count {
        operation().await?;
    }
    println!("{name} {}", began.elapsed().as_nanos() / u128::from(count));
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (requests, mut inbox) = mpsc::unbounded_channel::<oneshot::Sender<u32>>();
    std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            while let Some(reply) = inbox.recv().await {
                _ = reply.send(1);
            }
        });
    });
    measure("tokio-channel", CALLS, async || {
        let (reply, answer) = oneshot::channel();
        requests.send(reply).unwrap();
        answer.await.unwrap();
        Ok(())
    })
    .await?;

    let remote = Remote::start()?;
    measure("thread-call", CALLS, async || remote.call::<bool>("node:net", "isIPv4", ("1",)).await.map(drop))
        .await?;

    let on_owner = remote.run_async(|process| async move {
        let bytes = vec![7_u8; 1 << 20];
        let same = process.island().global()?.get("Object")?;
        measure("memcpy", COPIES, async || {
            black_box(black_box(&bytes).clone());
            Ok(())
        })
        .await?;
        measure("bytes", COPIES, async || Ok(same.call(&[Value::from(&bytes[..])])?.to_bytes().map(drop)?))
            .await
    });
    on_owner.await
}
