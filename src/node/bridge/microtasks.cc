// V8's queue of microtasks. It has no public way to say that it is empty, or to keep its jobs when one is stopped.
#include <utility>

#include "engine.h"

namespace scr {

v8::MicrotaskQueue *microtasks;

namespace {

// The fields that follow the queue's vtable.
struct Jobs {
  intptr_t size, capacity, start;
  void *ring;
};

Jobs &JobsOf(v8::MicrotaskQueue *queue) { return *reinterpret_cast<Jobs *>(reinterpret_cast<void **>(queue) + 1); }

v8::MicrotaskQueue *NewCheckedQueue() {
  v8::HandleScope handles(engine.isolate);
  v8::MicrotaskQueue *queue = v8::MicrotaskQueue::New(engine.isolate, v8::MicrotasksPolicy::kExplicit).release();
  Jobs &jobs = JobsOf(queue);
  if (jobs.size || jobs.capacity || jobs.start || jobs.ring) return nullptr;
  for (int count = 0; count < 3; count++) queue->EnqueueMicrotask(engine.isolate, [](void *) {});
  if (jobs.size != 3 || jobs.capacity != 8 || jobs.start != 0 || !jobs.ring) return nullptr;
  jobs.size = 0;
  return queue;
}

// A second queue, which never runs. The collector keeps its jobs alive. Null if V8's layout is not the one above.
v8::MicrotaskQueue *Shelter() {
  static v8::MicrotaskQueue *const shelter = NewCheckedQueue();
  return shelter;
}

// Set while the jobs are in the shelter.
void (*on_unwound)();

// V8 has left its queue, which is empty, whether or not the job was stopped before it ended.
void BringJobsBack(v8::Isolate *, void *) {
  if (!on_unwound) return;
  std::swap(JobsOf(microtasks), JobsOf(Shelter()));
  std::exchange(on_unwound, nullptr)();
}

}  // namespace

void QueueMicrotasks(size_t count) {
  const auto run = [](void *data) {
    const CallFromJavaScript call;
    engine.host->run_microtasks(reinterpret_cast<size_t>(data));
  };
  microtasks->EnqueueMicrotask(engine.isolate, run, reinterpret_cast<void *>(count));
}

bool HasNoMicrotasks() { return Shelter() && JobsOf(microtasks).size == 0 && !on_unwound; }

bool SaveJobs(void (*unwound)()) {
  if (!microtasks->IsRunningMicrotasks() || on_unwound) return true;
  if (!Shelter()) return false;
  // V8 keeps one of each callback.
  microtasks->AddMicrotasksCompletedCallback(BringJobsBack);
  std::swap(JobsOf(microtasks), JobsOf(Shelter()));
  on_unwound = unwound;
  return true;
}

}  // namespace scr
