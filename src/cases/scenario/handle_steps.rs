//! The native steps that make a handle, and those that act on one.

use std::cell::{Cell, OnceCell};
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::rc::Rc;
use std::time::Instant;

use procstate::{ChildStatus, Command, Interest, Signal, Stdio, Watch};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::format::{End, Immediate, MAX_TIMES, Named, Socket, Spawn, Step, Timer};
use super::handles::{CLOCK_SLACK, Handle, OpenSocket, RunningTimer};
use super::native::{Native, Outcome, thrown};

impl Native {
    fn keep(&self, name: Option<String>, handle: Handle) {
        if let Some(name) = name {
            self.handles.borrow_mut().insert(name, handle);
        }
    }

    pub fn control(&self, step: &Step) -> Outcome {
        let Some((name, _)) = step.handle_used() else { return Ok(()) };
        let Some(handle) = self.handles.borrow().get(name).cloned() else {
            return self.log(format!("native has no {name}"));
        };
        let holds_loop = matches!(step, Step::Ref(_));
        match (step, handle) {
            (Step::HasRef(_), Handle::Immediate(job)) => {
                self.log(format!("hasRef {name} {}", job.has_ref()))?
            }
            (Step::HasRef(_), Handle::Timer(run)) => {
                self.log(format!("hasRef {name} {}", run.timer().has_ref()))?
            }
            (Step::Refresh(_), Handle::Timer(run)) => {
                run.armed_at.set(Instant::now());
                run.timer().refresh();
                run.become_due();
            }
            (Step::Send(_), Handle::Socket(socket)) => {
                if let Some(mut far) = socket.far.take() {
                    far.write_all(b"x").map_err(thrown)?;
                    socket.far.set(Some(far));
                }
            }
            (Step::Clear(_), Handle::Immediate(job)) => job.clear(),
            (Step::Clear(_), Handle::Timer(run)) => run.timer().clear(),
            // As in Node, killing a child that has ended is no error.
            (Step::Clear(_), Handle::Child(child)) => drop(child.kill(Signal::KILL)),
            (Step::Clear(_), Handle::Socket(socket)) => {
                socket.near.cancel();
                socket.far.take();
            }
            (_, Handle::Immediate(job)) => job.set_ref(holds_loop),
            (_, Handle::Timer(run)) => run.timer().set_ref(holds_loop),
            (_, Handle::Child(child)) => child.set_ref(holds_loop),
            (_, Handle::Socket(socket)) => socket.near.set_ref(holds_loop),
        }
        Ok(())
    }

    pub fn immediate(&'static self, Immediate { name, steps }: Immediate) {
        let job = self.process.set_immediate(move || self.run(&steps));
        self.keep(name, Handle::Immediate(Rc::new(job)));
    }

    pub fn timer(&'static self, step: Timer, repeats: bool) {
        let running =
            Rc::new(RunningTimer { step, timer: OnceCell::new(), armed_at: Cell::new(Instant::now()) });
        let (this, mut runs) = (Rc::clone(&running), 0);
        let fire = move || {
            if this.armed_at.get().elapsed() + CLOCK_SLACK < this.delay() {
                self.log("timer fired early")?;
            }
            runs += 1;
            if runs >= this.step.times.unwrap_or(MAX_TIMES) {
                this.timer().clear();
            }
            if repeats {
                this.become_due();
            }
            self.run(&this.step.steps)
        };
        let (process, delay) = (self.process, running.delay());
        running.timer.get_or_init(|| {
            if repeats { process.set_interval(delay, fire) } else { process.set_timeout(delay, fire) }
        });
        running.become_due();
        self.keep(running.step.name.clone(), Handle::Timer(running));
    }

    pub fn spawn(&'static self, Spawn { name, end, due, steps }: Spawn) -> Outcome {
        let script = match end {
            End::Code(code) => format!("exit {code}"),
            End::Signal(Named(signal)) => format!("kill -{} $$", signal.number()),
            End::Never => "exec sleep 60".to_owned(),
        };
        let ended = move |status: ChildStatus| {
            match status {
                ChildStatus::Exited(code) => self.log(format!("child ended {code}"))?,
                ChildStatus::Signaled(signal) => self.log(format!("child ended {signal}"))?,
                _ => self.log("child lost")?,
            }
            self.run(&steps)
        };
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &script]).stdin(Stdio::Null).stdout(Stdio::Null).stderr(Stdio::Null);
        let child = self.process.spawn(&shell, ended).map_err(thrown)?;
        if let Some(pid) = Pid::from_raw(child.id() as i32).filter(|_| due) {
            // NOWAIT leaves the child for the core to reap.
            let wait = || waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
            rustix::io::retry_on_intr(wait).map_err(thrown)?;
        }
        self.keep(name, Handle::Child(Rc::new(child)));
        Ok(())
    }

    pub fn socket(&'static self, Socket { name, open, data }: Socket) -> anyhow::Result<()> {
        let server = Rc::new(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        let stream = Rc::new(TcpStream::connect(server.local_addr()?)?);
        stream.set_nonblocking(true)?;
        let label = name.clone();
        let near = self.process.watch(Rc::clone(&stream), Interest::READABLE, move |_| {
            match (&*stream).read(&mut [0; 4096]) {
                Ok(length) => self.log(format!("{label} read {length}")).and_then(|()| self.run(&data)),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    self.log("woken with nothing to read")
                }
                Err(error) => Err(thrown(error)),
            }
        })?;
        let socket = Rc::new(OpenSocket { near, far: Cell::new(None) });

        let accepting = Rc::new(Cell::new(None::<(Watch, Rc<TcpListener>)>));
        let slot = Rc::clone(&accepting);
        let watch = self.process.watch(Rc::clone(&server), Interest::READABLE, move |_| {
            let Some((watch, server)) = slot.take() else { return Ok(()) };
            let (far, _) = server.accept().map_err(thrown)?;
            far.set_nodelay(true).map_err(thrown)?;
            watch.cancel();
            drop(server);
            socket.far.set(Some(far));
            self.keep(Some(name.clone()), Handle::Socket(Rc::clone(&socket)));
            self.run(&open)
        })?;
        accepting.set(Some((watch, server)));
        Ok(())
    }
}
