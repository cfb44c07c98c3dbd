// Keeping libuv's children in one order with the core's signals and children.
//
// Node hears of both through one pipe, in arrival order. libuv offers no hook before it reports its
// children, so its callbacks are wrapped where the handles hold them.
#include <unordered_map>

#include "engine.h"

namespace scr {
namespace {

uv_signal_cb reap_children;
auto &exit_callbacks = *new std::unordered_map<uv_process_t *, uv_exit_cb>;

void OnChildExit(uv_process_t *child, int64_t status, int signal) {
  const uv_exit_cb report = exit_callbacks[child];
  Dispatch(SCR_IO_BEFORE_CHILD, child->pid);
  report(child, status, signal);
}

void WrapExitCallback(uv_handle_t *handle, void *) {
  auto *child = reinterpret_cast<uv_process_t *>(handle);
  if (handle->type != UV_PROCESS || !child->exit_cb) return;
  exit_callbacks[child] = child->exit_cb;
  child->exit_cb = OnChildExit;
}

void OnSigchld(uv_signal_t *watcher, int number) {
  if (Dispatch(SCR_IO_BEFORE_CHILDREN)) uv_walk(engine.loop, WrapExitCallback, nullptr);
  reap_children(watcher, number);
  // A closed handle is freed in the closing phase at the earliest, so all of these are still there.
  for (const auto &[child, report] : exit_callbacks) child->exit_cb = report;
  exit_callbacks.clear();
}

}  // namespace

// Every spawn puts libuv's own callback back.
void InterceptChildren() {
  uv_signal_t &watcher = engine.loop->child_watcher;
  if (watcher.signum == 0 || watcher.signal_cb == OnSigchld) return;
  reap_children = watcher.signal_cb;
  watcher.signal_cb = OnSigchld;
}

void PinSigchld(bool pinned) {
  static uv_signal_t pin;
  if (!pin.loop) {
    uv_signal_init(engine.loop, &pin);
    uv_unref(reinterpret_cast<uv_handle_t *>(&pin));
  }
  if (pinned) {
    uv_signal_start(&pin, [](uv_signal_t *, int) {}, SIGCHLD);
  } else {
    uv_signal_stop(&pin);
  }
}

bool HasChild(int32_t pid) {
  const auto clear_if_found = [](uv_handle_t *handle, void *wanted) {
    const bool is_child = handle->type == UV_PROCESS && uv_is_active(handle);
    if (is_child && reinterpret_cast<uv_process_t *>(handle)->pid == *static_cast<int32_t *>(wanted)) {
      *static_cast<int32_t *>(wanted) = 0;
    }
  };
  uv_walk(engine.loop, clear_if_found, &pid);
  return pid == 0;
}

int ChildrenDescriptor() {
  const uv_loop_t *loop = __atomic_load_n(&engine.loop, __ATOMIC_RELAXED);
  return loop && __atomic_load_n(&loop->child_watcher.signum, __ATOMIC_RELAXED) ? loop->signal_pipefd[0] : -1;
}

}  // namespace scr
