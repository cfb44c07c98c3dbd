//! From a TypeScript file to a binary.
//!
//! `graph` reads the program's modules, and `decision` says where it runs. `scriptc` compiles it or
//! gives a reason not to. `link` writes the binary, and `bundle` puts all that it needs beside it.
//!
//! A program that is compiled goes through these steps:
//!
//! | Step | Does |
//! | --- | --- |
//! | `graph` | Parses and resolves the modules. That alone may send the program to Node. |
//! | `exact/source.mjs` | Checks the typed source against `exact/list`. `exact/proofs` shows the conditions. |
//! | `supplied` | Rewrites each use of what scriptc lacks or gets wrong, such as `sort`, into a call of a module of ours. |
//! | `scriptc` | Has scriptc compile the result, once. It is installed as published, and `patches.mjs` lists what is changed in its process. |
//! | `exact/lowered.mjs` | Looks in scriptc's intermediate form for copies, key order and crossings, which the source does not show. |
//! | `link` | Writes the binary, with the C of `src/scriptc/adapter` in the place of parts of scriptc's runtime. |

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
