//! Node's side of the event loop: libuv's phases, its liveness and its descriptors.

use std::os::fd::RawFd;

use super::abi;
use super::gate::Node;
use crate::Interest;
use crate::process::event_loop::NodeLoop;
use crate::process::liveness::NodeLiveness;
use crate::process::orphans::NodeChildren;
use crate::process::watches::NodeWatches;

fn run(node: &Node, part: u32) {
    if let Err(thrown) = node.cross(|| (node.table().run_loop)(part)) {
        assert!(thrown.is_interruption(), "the loop needs a stack with room for JavaScript");
    }
}

impl NodeLoop for Node {
    fn is_alive(&self) -> bool {
        (self.table().is_alive)()
    }

    fn is_calling(&self) -> bool {
        self.has_open_call()
    }

    fn run_turn(&self) {
        run(self, abi::RUN_TURN);
    }

    fn run_check_phase(&self) {
        run(self, abi::RUN_CHECK);
    }

    fn run_timers_phase(&self) {
        run(self, abi::RUN_TIMERS);
    }

    fn emit_before_exit(&self) {
        run(self, abi::RUN_BEFORE_EXIT);
    }
}

impl NodeLiveness for Node {
    fn set_held(&self, held: bool) {
        (self.table().set_held)(held);
    }
}

impl NodeWatches for Node {
    fn watch(&self, fd: RawFd, interest: Interest) {
        (self.table().watch)(fd, interest.0.into());
    }

    fn is_watching(&self, fd: RawFd) -> bool {
        (self.table().is_watching)(fd)
    }
}

impl NodeChildren for Node {
    fn has_child(&self, pid: i32) -> bool {
        (self.table().has_child)(pid)
    }
}
