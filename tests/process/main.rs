//! The Rust API on real libnode. Each test is a program that runs in a process of its own.

#[macro_use]
mod harness;
#[path = "../support/mod.rs"]
mod support;

#[path = "../support/addon.rs"]
mod addon;
mod bridge;
mod calls;
mod children;
mod commands;
mod endings;
mod event_loop;
mod exit;
mod listeners;
mod neighbours;
mod output;
mod packages;
mod signals;
mod switch;
mod system;
mod threads;
mod time_limits;
mod values;

fn main() {
    harness::main(&[
        bridge::CASES,
        calls::CASES,
        children::CASES,
        endings::CASES,
        event_loop::CASES,
        exit::CASES,
        listeners::CASES,
        neighbours::CASES,
        output::CASES,
        packages::CASES,
        signals::CASES,
        switch::CASES,
        threads::CASES,
        time_limits::CASES,
        commands::CASES,
        values::CASES,
    ]);
}
