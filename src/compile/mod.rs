//! From a TypeScript file to a binary.
//!
//! `graph` reads the program's modules, and `decision` says where it runs. `scriptc` compiles it or
//! gives a reason not to. `link` writes the binary, and `bundle` puts all that it needs beside it.

mod adapter;
mod bundle;
mod cc;
mod compiled;
mod decision;
pub mod embedded;
mod graph;
pub mod island_files;
pub mod library;
mod link;
mod npm;
pub mod observed;
mod placement;
mod program;
mod scriptc;
mod stock_node;
mod workspace;

pub use bundle::Bundle;
pub use cc::{C_CURE, c_compiler, compile_c};
pub use decision::Decision;
pub use graph::{ForBundle, Graph, Purpose};
pub use link::destination;
pub use placement::Placement;
pub use program::{Program, Runtime, set_up};
pub use stock_node::node_arguments;
pub use workspace::Workspace;
