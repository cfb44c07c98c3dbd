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
    "loop.cc",
    "queues.cc",
    "table.cc",
    "values.cc",
);

/// The first one loads the others.
pub const HOST_SCRIPTS: &[(&str, &str)] = files!("../../bootstrap-js/":
    "load_scripts.cjs",
    "async_contexts.cjs",
    "compiled_classes.cjs",
    "compiled_code.cjs",
    "compiled_errors.cjs",
    "compiled_imports.cjs",
    "compiled_operators.cjs",
    "compiled_process.cjs",
    "errors.cjs",
    "exit_state.cjs",
    "held_values.cjs",
    "internals.cjs",
    "island.cjs",
    "island_calls.cjs",
    "listener_lists.cjs",
    "native_jobs.cjs",
    "native_listeners.cjs",
    "observe_for_why.cjs",
    "observe_holders.cjs",
    "observe_process.cjs",
    "places.cjs",
    "process_emitter.cjs",
    "scr_node_island_host.cjs",
    "signal_hooks.cjs",
    "stdio.cjs",
    "traced_emit.cjs",
    "value_tape.cjs",
    "values.cjs",
    "working_directory.cjs",
);
