// Native I/O on libuv, and running the loop from any phase.
#include <fcntl.h>

#include <unordered_map>

#include "engine.h"

namespace scr {
namespace {

struct Polled {
  uv_poll_t handle;
  int events = 0;
};

// Its ref is all of native I/O's hold on the loop; every other handle here is unref'd.
uv_prepare_t before_poll;
// libuv runs check handles newest first, so these two stand on either side of Node's own.
uv_check_t after_poll, after_check;
uv_idle_t ready;
uv_timer_t cap, end_of_timers;
uv_poll_t core;
bool is_held;
// A handle is stopped and kept, as closing takes a turn and the number may come back before that.
auto &watches = *new std::unordered_map<int, Polled>;

template <typename Handle>
uv_handle_t *AsHandle(Handle &handle) {
  return reinterpret_cast<uv_handle_t *>(&handle);
}

void OnWatch(uv_poll_t *handle, int status, int events) {
  const int fd = static_cast<int>(reinterpret_cast<intptr_t>(handle->data));
  // libuv stops the handle on an error, which the watcher learns of by its next read or write.
  if (status < 0) uv_poll_start(handle, events = watches[fd].events, OnWatch);
  Dispatch(SCR_IO_DESCRIPTOR, fd, events);
}

bool InitWatch(Polled &watch, int fd) {
  // libuv makes the descriptor non-blocking, which is not ours to change.
  const int flags = fcntl(fd, F_GETFL);
  if (uv_poll_init(engine.loop, &watch.handle, fd) != 0) return false;
  fcntl(fd, F_SETFL, flags);
  watch.handle.data = reinterpret_cast<void *>(static_cast<intptr_t>(fd));
  uv_unref(AsHandle(watch.handle));
  return true;
}

void OnBeforePoll(uv_prepare_t *) {
  if (engine.is_preloading) return;
  InterceptChildren();
  const int64_t limit = engine.host->before_poll();
  // A turn may have begun with nothing to hold the loop.
  SetHeld(is_held);
  if (limit == 0) {
    uv_idle_start(&ready, [](uv_idle_t *) {});
  } else {
    uv_idle_stop(&ready);
  }
  if (limit > 0) {
    uv_update_time(engine.loop);
    uv_timer_start(&cap, [](uv_timer_t *) {}, limit, 0);
  } else {
    uv_timer_stop(&cap);
  }
}

void RunCheckPhase() {
  const auto run = [](uv_handle_t *handle, void *) {
    auto *check = reinterpret_cast<uv_check_t *>(handle);
    const bool is_ours = check == &after_poll || check == &after_check;
    if (handle->type == UV_CHECK && !is_ours && uv_is_active(handle)) check->check_cb(check);
  };
  uv_walk(engine.loop, run, nullptr);
  Dispatch(SCR_IO_AFTER_CHECK);
}

// UV_RUN_DEFAULT runs the due timers before its first turn, and a stop keeps it from that turn.
void RunTimersPhase() {
  uv_timer_start(&end_of_timers, [](uv_timer_t *) { uv_stop(engine.loop); }, 0, 0);
  uv_run(engine.loop, UV_RUN_DEFAULT);
}

void RunTurn() {
  uv_ref(AsHandle(before_poll));
  uv_run(engine.loop, UV_RUN_ONCE);
}

void EmitBeforeExit() {
  engine.platform->DrainTasks(engine.isolate);
  node::EmitProcessBeforeExit(engine.env).IsJust();
}

}  // namespace

void HostLoopBeforeNode() {
  uv_check_init(engine.loop, &after_check);
  uv_check_start(&after_check, [](uv_check_t *) { Dispatch(SCR_IO_AFTER_CHECK); });
  uv_unref(AsHandle(after_check));
}

void HostLoopAfterNode(int core_descriptor) {
  uv_loop_t *loop = engine.loop;
  uv_prepare_init(loop, &before_poll);
  uv_prepare_start(&before_poll, OnBeforePoll);
  uv_check_init(loop, &after_poll);
  uv_check_start(&after_poll, [](uv_check_t *) { Dispatch(SCR_IO_AFTER_POLL); });
  uv_poll_init(loop, &core, core_descriptor);
  uv_poll_start(&core, UV_READABLE, [](uv_poll_t *, int, int) { Dispatch(SCR_IO_CORE); });
  uv_idle_init(loop, &ready);
  uv_timer_init(loop, &cap);
  uv_timer_init(loop, &end_of_timers);
  for (uv_handle_t *handle :
       {AsHandle(before_poll), AsHandle(after_poll), AsHandle(core), AsHandle(ready), AsHandle(cap)}) {
    uv_unref(handle);
  }
}

void LeaveLoop() {
  uv_check_stop(&after_check);
  if (engine.process.IsEmpty()) return;
  uv_prepare_stop(&before_poll);
  uv_check_stop(&after_poll);
  uv_poll_stop(&core);
  uv_idle_stop(&ready);
  for (const auto &[fd, watch] : watches) Watch(fd, 0);
}

bool Dispatch(uint32_t reason, int32_t subject, uint32_t events) {
  if (engine.is_preloading) return false;
  const bool answer = engine.host->dispatch(reason, subject, events);
  EndNativeCallback();
  return answer;
}

void SetHeld(bool held) {
  is_held = held;
  (held ? uv_ref : uv_unref)(AsHandle(before_poll));
}

void Watch(int32_t fd, uint32_t events) {
  const auto [place, is_new] = watches.try_emplace(fd);
  Polled &watch = place->second;
  if (is_new && (events == 0 || !InitWatch(watch, fd))) {
    watches.erase(place);
    return;
  }
  watch.events = static_cast<int>(events);
  if (watch.events != 0) {
    uv_poll_start(&watch.handle, watch.events, OnWatch);
  } else if (uv_is_active(AsHandle(watch.handle))) {
    uv_poll_stop(&watch.handle);
  }
}

bool IsWatching(int32_t fd) {
  return static_cast<unsigned>(fd) < engine.loop->nwatchers && engine.loop->watchers[fd] != nullptr;
}

bool IsAlive() { return uv_loop_alive(engine.loop); }

void RunLoop(uint32_t part) {
  FollowStackLimit();
  EndNativeCallback();
  v8::HandleScope handles(engine.isolate);
  if (part == SCR_RUN_BEFORE_EXIT) return EmitBeforeExit();
  const v8::SealHandleScope sealed(engine.isolate);
  if (part == SCR_RUN_TURN) RunTurn();
  if (part == SCR_RUN_CHECK) RunCheckPhase();
  if (part == SCR_RUN_TIMERS) RunTimersPhase();
}

}  // namespace scr
