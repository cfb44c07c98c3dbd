//! What the native side keeps of the timers, children and sockets that steps name.

use std::cell::{Cell, OnceCell};
use std::net::TcpStream;
use std::rc::Rc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use procstate::{Child, Watch};

use super::format::Timer;

/// Node's timers read a clock of whole milliseconds, which may lag by one more.
pub const CLOCK_SLACK: Duration = Duration::from_millis(2);

#[derive(Clone)]
pub enum Handle {
    Immediate(Rc<procstate::Immediate>),
    Timer(Rc<RunningTimer>),
    Child(Rc<Child>),
    Socket(Rc<OpenSocket>),
}

pub struct RunningTimer {
    pub step: Timer,
    pub timer: OnceCell<procstate::Timer>,
    pub armed_at: Cell<Instant>,
}

impl RunningTimer {
    pub fn timer(&self) -> &procstate::Timer {
        self.timer.get().expect("the timer is stored before any step can reach it")
    }

    pub fn delay(&self) -> Duration {
        Duration::from_millis(self.step.ms.into())
    }

    pub fn become_due(&self) {
        if self.step.due {
            sleep(self.delay() + CLOCK_SLACK);
        }
    }
}

pub struct OpenSocket {
    /// The watch owns the near end.
    pub near: Watch,
    pub far: Cell<Option<TcpStream>>,
}
