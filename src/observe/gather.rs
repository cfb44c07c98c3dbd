//! Joins what each source says into the facts of a member.

use super::findings::{Activity, Findings};
use super::kernel::{Doing, Live};
use super::pipes;
use super::signals::Id;
use super::story::Story;
use super::tree::{Member, Tree};

impl Member {
    /// Reads its present state, unless it has ended.
    pub fn look(&mut self) {
        self.live = self.end.is_none().then(|| Live::read(self.pid, self.is_stopped)).flatten();
        self.inner_pid = self.live.as_ref().map_or(self.inner_pid, |live| live.inner_pid);
    }

    /// A signal that is blocked never gets to the tracer.
    pub fn assume_pending(&mut self) {
        for signal in self.live.iter().flat_map(|live| live.pending.clone()).collect::<Vec<_>>() {
            self.assume(&signal, None);
        }
    }

    /// Takes in the story of its main thread.
    pub fn learn(&mut self, story: &Story) {
        story.heard.iter().for_each(|heard| self.assume(&heard.signal, None));
        let activity = self.live.as_ref().map(|live| match live.doing {
            _ if story.has_answered && story.stack().is_none() => Activity::Answering,
            Doing::Computing => Activity::Computing,
            Doing::Stopped => Activity::Stopped,
            Doing::AwaitingEvents { .. } if story.stack().is_some() => Activity::Computing,
            _ => Activity::Blocked,
        });
        self.findings = Some(Findings::new(self.course(), story, activity));
    }

    fn awaited_descriptors(&self) -> Vec<i32> {
        let holders = self.findings.iter().flat_map(|findings| &findings.holders);
        let pipes = holders.filter(|holder| holder.kind == "pipe").flat_map(|holder| &holder.ids);
        let mut descriptors: Vec<_> = pipes.map(|fd| fd.cast_signed()).collect();
        match self.live.as_ref().map(|live| &live.doing) {
            Some(&Doing::Reading { fd, .. }) => descriptors.push(fd),
            // `execSync` goes on reading after its child has ended.
            Some(_) if self.findings.as_ref().is_some_and(|findings| findings.waits_at.is_some()) => {
                descriptors.extend(super::kernel::descriptors(self.pid).map(|fd| fd.fd).filter(|&fd| fd > 2));
            }
            _ => {}
        }
        descriptors
    }
}

impl Tree {
    pub fn find_writers(&mut self) {
        let alive: Vec<(Id, u32)> = self.alive().map(|id| (id, self[id].pid)).collect();
        let pids: Vec<_> = alive.iter().map(|&(_, pid)| pid).collect();
        for member in self.members.values_mut().filter(|member| member.live.is_some()) {
            for fd in member.awaited_descriptors() {
                let writers = pipes::writers(member.pid, fd, &pids);
                let writers = alive.iter().filter(|(_, pid)| writers.contains(pid)).map(|&(id, _)| id);
                member.writers.insert(fd, writers.collect());
            }
        }
    }
}
