//! The bridge's source, which travels inside the binary.

/// Each file's name and text.
pub const BRIDGE_SOURCES: &[(&str, &str)] =
    &[("scr_node_bridge.cc", "#include <node.h>\nvoid *scr_node_entry = (void *)&node::Stop;\n")];
