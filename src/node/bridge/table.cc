// The bridge's main export.
#include "engine.h"

// Not every Node line ships the header that declares it.
namespace v8 {
V8_EXPORT bool TryHandleWebAssemblyTrapPosix(int number, siginfo_t *info, void *context);
}

scr::Engine &scr::engine = *new scr::Engine;

extern "C" __attribute__((visibility("default"))) const ScrNodeBridge *scr_node_bridge(void) {
  static const ScrNodeBridge table = {
      .abi = SCR_NODE_BRIDGE_ABI,
      .node_module_version = NODE_MODULE_VERSION,
      .start = scr::Start,
      .call = scr::Call,
      .callback = scr::Callback,
      .status = scr::Status,
      .queue_microtasks = scr::QueueMicrotasks,
      .api = &scr::api,
      .enter = scr::Enter,
      .connect_values = scr::ConnectValues,
      .read_tape = scr::ReadTape,
      .new_buffer = scr::NewBuffer,
      .set_held = scr::SetHeld,
      .watch = scr::Watch,
      .is_watching = scr::IsWatching,
      .pin_sigchld = scr::PinSigchld,
      .has_child = scr::HasChild,
      .is_alive = scr::IsAlive,
      .run_loop = scr::RunLoop,
      .emit_exit = scr::EmitExit,
      .run_program = scr::RunProgram,
      .stop = scr::Stop,
      .terminate = scr::Terminate,
      .handle_trap = v8::TryHandleWebAssemblyTrapPosix,
      .children_descriptor = scr::ChildrenDescriptor,
      .inside_libnode = reinterpret_cast<const void *>(&node::SpinEventLoop),
  };
  return &table;
}
