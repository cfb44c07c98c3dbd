//! Which records `procstate trace` shows.

use std::collections::HashSet;

use crate::observe::trace::place::package_of;
use crate::observe::trace::record::Kind;

/// A record must pass each flag that is given. A flag that is repeated takes any of its values.
#[derive(clap::Args, Default)]
pub struct Filter {
    /// Only what concerns this signal or event, such as SIGINT or exit, or records of this type, such as spawn
    #[arg(long, value_name = "NAME")]
    event: Vec<String>,
    /// Only what this side did
    #[arg(long, value_parser = ["native", "island"])]
    side: Option<String>,
    /// Only what this npm package did
    #[arg(long, value_name = "NAME")]
    package: Vec<String>,
    /// The listeners and children of that side and package, which later records name only by number.
    #[arg(skip)]
    passed: HashSet<Subject>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Listener(u64),
    Child(u32),
}

impl Filter {
    /// Must see every record, in order.
    pub fn passes(&mut self, kind: &Kind) -> bool {
        let is_named = |name: &String| kind.event_name() == Some(name) || <&str>::from(kind) == name;
        self.passes_owner(kind) && (self.event.is_empty() || self.event.iter().any(is_named))
    }

    fn passes_owner(&mut self, kind: &Kind) -> bool {
        if self.side.is_none() && self.package.is_empty() {
            return true;
        }
        let package = kind.site().and_then(package_of);
        let passes = self.side.as_deref().is_none_or(|side| kind.side() == Some(side))
            && (self.package.is_empty() || self.package.iter().any(|name| package == Some(name)));
        let subject = match *kind {
            Kind::Add(ref added) => Subject::Listener(added.id),
            Kind::Spawn { pid, .. } => Subject::Child(pid),
            Kind::Call { id, .. } | Kind::Remove { id, .. } => {
                return self.passed.contains(&Subject::Listener(id));
            }
            Kind::Reap { pid, .. } => return self.passed.remove(&Subject::Child(pid)),
            _ => return passes,
        };
        self.passed.extend(passes.then_some(subject));
        passes
    }
}
