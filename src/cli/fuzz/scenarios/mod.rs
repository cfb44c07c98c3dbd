//! Generated scenarios, which drive the Rust API and need no compiler.

mod bench;
mod generate;
mod plan;
mod shrink;
#[cfg(test)]
mod tests;

pub use bench::ScenarioBench;
#[cfg(test)]
pub use generate::generate;
