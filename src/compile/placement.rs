//! The two flags that overrule where a program runs.

/// With neither flag, a program is compiled if that is exact, and otherwise runs in Node.
#[derive(clap::Args, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// Run the whole program in Node, even if it could be compiled
    #[arg(long, conflicts_with = "compiled")]
    pub in_node: bool,
    /// Insist on compiling, with a warning for each use that may differ from Node
    #[arg(long)]
    pub compiled: bool,
}

impl Placement {
    /// The flags as `procstate build` takes them.
    pub fn flags(self) -> impl Iterator<Item = &'static str> {
        [self.in_node.then_some("--in-node"), self.compiled.then_some("--compiled")].into_iter().flatten()
    }
}
