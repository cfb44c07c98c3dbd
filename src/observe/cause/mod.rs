//! The cause that follows from the facts of a tree. Nothing here looks at a process.

mod ended;
mod running;
mod signalled;
mod suspect;
mod words;

pub use self::words::{Cause, from};
use super::findings::Misspelt;
use super::signals::ROOT;
use super::tree::Tree;

impl Cause {
    pub(super) fn of(tree: &Tree) -> Self {
        let cause = match running::blame_tree(tree) {
            Some(cause) if tree[ROOT].live.is_some() => cause,
            survivor => ended::blame(tree, survivor),
        };
        let misspelt =
            tree.members.values().flat_map(|member| &member.findings).flat_map(|findings| &findings.misspelt);
        let unsaid = misspelt.map(Misspelt::words).filter(|words| !cause.sentence.contains(&words[1..]));
        let unsaid: Vec<_> = unsaid.map(|words| format!("T{}.", &words[1..])).collect();
        cause.with(unsaid)
    }
}
