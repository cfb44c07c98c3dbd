//! From a TypeScript file to a binary.

mod adapter;
mod bundle;
mod cc;
mod compiled;
pub mod embedded;
pub mod island_files;
pub mod library;
mod mend;
pub mod observed;
mod placement;
mod program;
mod refusal;
mod scriptc;
mod sources;
mod stage;

pub use bundle::Bundle;
pub use cc::{C_CURE, c_compiler, compile_c};
pub use placement::Placement;
pub use program::{Program, Runtime, entry_for_node, set_up};
pub use scriptc::Refusal;
