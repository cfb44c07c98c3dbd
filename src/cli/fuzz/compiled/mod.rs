//! Generated TypeScript, which scriptc compiles and a case file drives from outside.
//!
//! A program is a row of stages. Each waits for one real event, such as a signal or a child's end, and then
//! runs statements whose order the queues alone decide. The next stage starts when those queues are empty.

mod bench;
mod generate;
mod program;
mod shrink;
mod source;
mod statements;
#[cfg(test)]
mod tests;
mod waits;

pub use bench::CompiledBench;
