//! The bridge's source and the host script, which travel inside the binary.

macro_rules! files {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!($folder, $name)))),*]
    };
}

/// Each file's name and text.
pub const BRIDGE_SOURCES: &[(&str, &str)] = files!("bridge/":
    "scr_node_bridge.h",
    "engine.h",
    "calls.cc",
    "children.cc",
    "lifecycle.cc",
    "looks.cc",
    "loop.cc",
    "microtasks.cc",
    "queues.cc",
    "table.cc",
    "values.cc",
);

/// The first one loads the others.
pub const HOST_SCRIPTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/scripts.rs"));
