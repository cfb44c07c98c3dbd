//! Generated TypeScript about values, built with no flag. Whether it is compiled or runs in Node, it must match Node.
//!
//! A program is a row of statements over a few variables. Most are exact when compiled. Some programs also get one
//! that is not, for which the build must choose Node.

mod bench;
mod generate;
mod grammar;
#[cfg(test)]
mod tests;

pub use bench::ValuesBench;
