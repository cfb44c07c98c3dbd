//! A debugger's session with another Node process, over loopback.

use std::io::{Read, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use nix::sys::signal::{SIGUSR1, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::kernel::{self, Live};
use super::signals::Disposition;

pub const USUAL_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 9229);
const TICK: Duration = Duration::from_millis(20);
/// How long a process may sleep on after the signal, and how long anything may take on a loaded machine.
const SLEEPING: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(15);

pub struct Inspector {
    socket: WebSocket<TcpStream>,
    last_id: u64,
    /// The sessions of its worker threads.
    workers: Vec<Value>,
}

/// Where its flags have put its inspector.
pub fn stated_address(pid: u32) -> Result<Option<SocketAddr>> {
    let variables = kernel::strings(pid, "environ");
    let options = variables.iter().find_map(|variable| variable.strip_prefix(b"NODE_OPTIONS="));
    let options = String::from_utf8_lossy(options.unwrap_or_default());
    let mut words: Vec<_> = options.split_whitespace().map(String::from).collect();
    words.extend(kernel::command_line(pid));
    let stated = words.iter().enumerate().rev().find_map(|(index, word)| match word.split_once('=') {
        Some((
            "--inspect" | "--inspect-brk" | "--inspect-wait" | "--inspect-port" | "--debug-port",
            value,
        )) => Some(value),
        None if word == "--inspect" => Some("9229"),
        None if word == "--inspect-port" => words.get(index + 1).map(String::as_str),
        _ => None,
    });
    let Some(stated) = stated else { return Ok(None) };
    let address = match stated.parse::<u16>() {
        Ok(port) => Some((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) if stated.starts_with("localhost:") => stated.to_socket_addrs()?.next(),
        Err(_) => stated.parse().or_else(|_| format!("{stated}:{}", USUAL_ADDRESS.port()).parse()).ok(),
    };
    let address = address.filter(|address: &SocketAddr| address.ip().is_loopback());
    address
        .map(Some)
        .with_context(|| format!("its inspector would listen on {stated}, which is not loopback"))
}

/// Has a Node process open its inspector at `wanted`, where port 0 is any. Gives `None` if it took the signal and opened none.
pub fn open(pid: u32, wanted: SocketAddr) -> Result<Option<SocketAddr>> {
    let is_caught =
        Live::read(pid, false).is_some_and(|live| live.disposition("SIGUSR1") == Disposition::Caught);
    ensure!(is_caught, "it does not catch SIGUSR1, so it got no signal");
    let is_free = wanted.port() == 0 || TcpListener::bind(wanted).is_ok();
    ensure!(is_free, "its inspector's address, {wanted}, is in use, so it got no signal");
    let (before, began, mut slept) = (kernel::listening(pid), Instant::now(), Duration::ZERO);
    let worked = kernel::processor_time(pid);
    kill(Pid::from_raw(pid.cast_signed()), SIGUSR1)?;
    while slept < SLEEPING && kernel::processor_time(pid) < worked + SLEEPING && began.elapsed() < PATIENCE {
        thread::sleep(TICK);
        if let Some(address) = kernel::listening(pid).into_iter().find(|address| !before.contains(address)) {
            return Ok(Some(address));
        }
        if kernel::threads(pid).iter().all(|thread| thread.state != 'R') {
            slept += TICK;
        }
    }
    Ok(None)
}

fn connect(address: SocketAddr) -> Result<TcpStream> {
    ensure!(address.ip().is_loopback(), "its inspector is on {address}, which is not loopback");
    let stream = TcpStream::connect_timeout(&address, PATIENCE)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// The path of a session is a secret, which the inspector tells over HTTP.
fn session_id(address: SocketAddr) -> Result<String> {
    let mut stream = connect(address)?;
    stream.write_all(format!("GET /json/list HTTP/1.1\r\nHost: {address}\r\n\r\n").as_bytes())?;
    let mut reply = Vec::new();
    loop {
        let mut chunk = [0; 4096];
        let count = stream.read(&mut chunk)?;
        ensure!(count > 0, "its inspector does not list its sessions");
        reply.extend(&chunk[..count]);
        if let httparse::Status::Complete(head) =
            httparse::Response::new(&mut [httparse::EMPTY_HEADER; 16]).parse(&reply)?
            && let Ok(list) = serde_json::from_slice::<Value>(&reply[head..])
        {
            return Ok(list[0]["id"].as_str().context("its inspector lists no session")?.to_owned());
        }
    }
}

impl Inspector {
    pub fn connect(mut address: SocketAddr) -> Result<Self> {
        if address.ip().is_unspecified() {
            address.set_ip(USUAL_ADDRESS.ip());
        }

        let url = format!("ws://{address}/{}", session_id(address)?);
        let (socket, _) =
            tungstenite::client(url, connect(address)?).context("its inspector refused a session")?;
        Ok(Self { socket, last_id: 0, workers: Vec::new() })
    }

    fn send(&mut self, method: &str, params: Value) -> Result<()> {
        self.last_id += 1;
        let message = json!({ "id": self.last_id, "method": method, "params": params });
        Ok(self.socket.send(Message::text(message.to_string()))?)
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(method, params)?;
        loop {
            let Message::Text(text) = self.socket.read().context("its inspector does not answer")? else {
                continue;
            };
            let mut message: Value = serde_json::from_str(&text)?;
            if message["method"] == "NodeWorker.attachedToWorker" {
                self.workers.push(message["params"]["sessionId"].take());
            } else if message["id"] == self.last_id {
                return Ok(message["result"].take());
            }
        }
    }

    /// Runs on the main thread, even in the middle of a loop. The expression may use `require`.
    pub fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let params =
            json!({ "expression": expression, "includeCommandLineAPI": true, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", params)?;
        if let Some(error) = reply["exceptionDetails"]["exception"]["description"].as_str() {
            bail!("the observer failed in it: {}", error.lines().next().unwrap_or_default());
        }
        Ok(reply["result"]["value"].take())
    }

    /// Does not wait for them.
    pub fn evaluate_in_workers(&mut self, expression: &str) -> Result<()> {
        if self.workers.is_empty() {
            self.call("NodeWorker.enable", json!({ "waitForDebuggerOnStart": false }))?;
        }
        let message =
            json!({ "id": 1, "method": "Runtime.evaluate", "params": { "expression": expression } });
        self.workers.clone().into_iter().try_for_each(|session| {
            let params = json!({ "sessionId": session, "message": message.to_string() });
            self.call("NodeWorker.sendMessageToWorker", params).map(drop)
        })
    }

    /// Has the process stop listening, and waits until it has.
    pub fn close_port(mut self, pid: u32, address: SocketAddr) -> Result<()> {
        self.send("Runtime.evaluate", json!({ "expression": "process._debugEnd()" }))?;
        while self.socket.read().is_ok() {}
        drop(self);
        let began = Instant::now();
        while kernel::listening(pid).contains(&address) {
            ensure!(began.elapsed() < PATIENCE, "its inspector is still open on {address}");
            thread::sleep(TICK);
        }
        Ok(())
    }
}
