// Native I/O on libuv, and running the loop from any phase.
#include <fcntl.h>
#include <sys/epoll.h>

#include <unordered_map>

#include "engine.h"

namespace scr {
namespace {

struct Watch {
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
// While set, the loop's turns do not call the core.
bool quiet;
// A handle is stopped and kept, as closing takes a turn and the number may come back before that.
auto &watches = *new std::unordered_map<int, Watch>;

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

bool InitWatch(Watch &watch, int fd) {
  // libuv makes the descriptor non-blocking, which is not ours to change.
  const int flags = fcntl(fd, F_GETFL);
  if (uv_poll_init(engine.loop, &watch.handle, fd) != 0) return false;
  fcntl(fd, F_SETFL, flags);
  watch.handle.data = reinterpret_cast<void *>(static_cast<intptr_t>(fd));
  uv_unref(AsHandle(watch.handle));
  return true;
}

void ApplyChange(const ScrIoChange &change) {
  const auto [place, is_new] = watches.try_emplace(change.fd);
  Watch &watch = place->second;
  if (is_new && (change.events == 0 || !InitWatch(watch, change.fd))) {
    watches.erase(place);
    return;
  }
  watch.events = static_cast<int>(change.events);
  if (watch.events != 0) {
    uv_poll_start(&watch.handle, watch.events, OnWatch);
  } else if (uv_is_active(AsHandle(watch.handle))) {
    uv_poll_stop(&watch.handle);
  }
}

void ReadIoState(bool is_before_poll) {
  ScrIoState state{};
  engine.host->io_state(is_before_poll, &state);
  for (size_t i = 0; i < state.change_count; i++) ApplyChange(state.changes[i]);
  (state.alive ? uv_ref : uv_unref)(AsHandle(before_poll));
  quiet = state.quiet;
  if (!is_before_poll) return;
  if (state.ready) {
    uv_idle_start(&ready, [](uv_idle_t *) {});
  } else {
    uv_idle_stop(&ready);
  }
  if (state.cap_ms >= 0) {
    uv_update_time(engine.loop);
    uv_timer_start(&cap, [](uv_timer_t *) {}, state.cap_ms, 0);
  } else {
    uv_timer_stop(&cap);
  }
}

void OnAfterPoll(uv_check_t *) {
  if (!quiet) Dispatch(SCR_IO_AFTER_POLL);
}

void OnAfterCheck(uv_check_t *) {
  if (!quiet) Dispatch(SCR_IO_AFTER_CHECK);
}

void RunCheckPhase() {
  const auto run = [](uv_handle_t *handle, void *) {
    auto *check = reinterpret_cast<uv_check_t *>(handle);
    const bool is_ours = check == &after_poll || check == &after_check;
    if (handle->type == UV_CHECK && !is_ours && uv_is_active(handle)) check->check_cb(check);
  };
  uv_walk(engine.loop, run, nullptr);
  OnAfterCheck(&after_check);
}

// UV_RUN_DEFAULT runs the due timers before its first turn, and a stop keeps it from that turn.
void RunTimersPhase() {
  uv_timer_start(&end_of_timers, [](uv_timer_t *) { uv_stop(engine.loop); }, 0, 0);
  uv_run(engine.loop, UV_RUN_DEFAULT);
}

// As libuv does after the timers that precede its first turn, even if they were the last work.
void RunTurnRegardless() {
  if (!IsAlive()) uv_ref(AsHandle(before_poll));
  uv_run(engine.loop, UV_RUN_ONCE);
}

bool IsEmpty(const uv__queue &queue) { return queue.next == &queue; }

// Half the cost of poll(2). The kernel cannot write to this buffer, so it fails with EFAULT if there
// is an event, and leaves that event first in line for libuv.
bool DescriptorIsReady() {
  static const epoll_event read_only = {EPOLLIN, {}};
  return epoll_wait(uv_backend_fd(engine.loop), const_cast<epoll_event *>(&read_only), 1, 0) != 0;
}

bool TimerIsDue() {
  const char *first = static_cast<const char *>(engine.loop->timer_heap.min);
  if (!first) return false;
  uv_update_time(engine.loop);
  return uv_timer_get_due_in(reinterpret_cast<const uv_timer_t *>(first - offsetof(uv_timer_t, node))) == 0;
}

}  // namespace

void HostLoopBeforeNode() {
  uv_check_init(engine.loop, &after_check);
  uv_check_start(&after_check, OnAfterCheck);
  uv_unref(AsHandle(after_check));
}

void HostLoopAfterNode(int core_descriptor) {
  uv_loop_t *loop = engine.loop;
  uv_prepare_init(loop, &before_poll);
  uv_prepare_start(&before_poll, [](uv_prepare_t *) {
    InterceptChildren();
    if (!quiet) ReadIoState(true);
  });
  uv_check_init(loop, &after_poll);
  uv_check_start(&after_poll, OnAfterPoll);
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
  for (const auto &[fd, watch] : watches) ApplyChange({fd, 0});
}

bool Dispatch(uint32_t reason, int32_t subject, uint32_t events) {
  quiet = false;
  return engine.host->io_dispatch(reason, subject, events);
}

void IoChanged() { ReadIoState(false); }

bool WatchesDescriptor(int32_t fd) {
  return static_cast<unsigned>(fd) < engine.loop->nwatchers && engine.loop->watchers[fd] != nullptr;
}

bool TurnIsEmpty() {
  const uv_loop_t *loop = engine.loop;
  return QueuesAreEmpty() && !loop->closing_handles && IsEmpty(loop->pending_queue) &&
         IsEmpty(loop->watcher_queue) && !TimerIsDue() && !DescriptorIsReady();
}

bool IsAlive() { return uv_loop_alive(engine.loop); }

void RunLoop(uint32_t from) {
  v8::HandleScope handles(engine.isolate);
  LeaveMainBody();
  const v8::SealHandleScope sealed(engine.isolate);
  if (from == SCR_FROM_START) {
    uv_run(engine.loop, UV_RUN_DEFAULT);
    return;
  }
  if (from == SCR_FROM_POLL) RunTurnRegardless();
  if (from == SCR_FROM_CHECK) RunCheckPhase();
  if (from == SCR_FROM_CHECK || from == SCR_FROM_TIMERS) RunTimersPhase();
  while (IsAlive()) uv_run(engine.loop, UV_RUN_ONCE);
}

}  // namespace scr
