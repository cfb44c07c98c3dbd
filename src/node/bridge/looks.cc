// Looking at JavaScript from inside it, and stopping a promise job without losing the others.
#include <string_view>
#include <utility>

#include "engine.h"

namespace scr {
namespace {

using v8::Local;

constexpr int kFramesSearched = 256;

// The fields that follow the vtable in V8's queue of microtasks. It has no public way to keep its jobs.
struct Jobs {
  intptr_t size, capacity, start;
  void *ring;
};

Jobs &JobsOf(v8::MicrotaskQueue *queue) { return *reinterpret_cast<Jobs *>(reinterpret_cast<void **>(queue) + 1); }

// A second queue, which never runs. The collector keeps its jobs alive. Null if V8's layout is not the one above.
v8::MicrotaskQueue *NewShelter() {
  v8::MicrotaskQueue *queue = v8::MicrotaskQueue::New(engine.isolate, v8::MicrotasksPolicy::kExplicit).release();
  Jobs &jobs = JobsOf(queue);
  if (jobs.size || jobs.capacity || jobs.start || jobs.ring) return nullptr;
  for (int count = 0; count < 3; count++) queue->EnqueueMicrotask(engine.isolate, [](void *) {});
  if (jobs.size != 3 || jobs.capacity != 8 || jobs.start != 0 || !jobs.ring) return nullptr;
  jobs.size = 0;
  return queue;
}

v8::MicrotaskQueue *queue, *shelter;
// Set while the jobs are in the shelter.
void (*on_unwound)();

// V8 has left its queue, which is empty, whether or not the job was stopped before it ended.
void BringJobsBack(v8::Isolate *, void *) {
  if (!on_unwound) return;
  std::swap(JobsOf(queue), JobsOf(shelter));
  std::exchange(on_unwound, nullptr)();
}

bool SaveJobs(void (*unwound)()) {
  v8::HandleScope handles(engine.isolate);
  if (!queue) {
    queue = engine.context.Get(engine.isolate)->GetMicrotaskQueue();
    queue->AddMicrotasksCompletedCallback(BringJobsBack);
    shelter = NewShelter();
  }
  if (!queue->IsRunningMicrotasks() || on_unwound) return true;
  if (!shelter) return false;
  std::swap(JobsOf(queue), JobsOf(shelter));
  on_unwound = unwound;
  return true;
}

void Ask(void (*look)()) {
  const auto run = [](v8::Isolate *, void *data) { reinterpret_cast<void (*)()>(data)(); };
  engine.isolate->RequestInterrupt(run, reinterpret_cast<void *>(look));
}

double CallInPlace(uint32_t entry, double argument) {
  v8::Isolate *isolate = engine.isolate;
  v8::HandleScope handles(isolate);
  const v8::TryCatch caught(isolate);
  Local<v8::Value> given = v8::Number::New(isolate, argument), result;
  if (engine.entries[entry].Get(isolate)->Call(engine.context.Get(isolate), given, 1, &given).ToLocal(&result)) {
    return result->IsNumber() ? result.As<v8::Number>()->Value() : 0;
  }
  // An interrupt cannot unwind what it has paused, so that must meet the termination by itself.
  if (caught.HasTerminated()) {
    isolate->CancelTerminateExecution();
    isolate->TerminateExecution();
  }
  return 0;
}

uint32_t Place(bool past_host) {
  v8::Isolate *isolate = engine.isolate;
  v8::HandleScope handles(isolate);
  const Local<v8::StackTrace> stack = v8::StackTrace::CurrentStackTrace(isolate, kFramesSearched);
  uint32_t place = SCR_IN_HOST;
  for (int index = 0; index < stack->GetFrameCount(); index++) {
    const v8::String::Utf8Value name(isolate, stack->GetFrame(isolate, index)->GetScriptName());
    const std::string_view script = *name ? *name : "";
    if (script.starts_with("procstate:") && place == SCR_IN_HOST) {
      if (!past_host) return SCR_IN_HOST;
    } else if (script.starts_with("node:internal/modules/")) {
      return SCR_IN_LOADING;
    } else if (place == SCR_IN_HOST) {
      place = script.starts_with("node:") ? SCR_IN_NODE : SCR_IN_PROGRAM;
    }
  }
  return place;
}

}  // namespace
}  // namespace scr

extern "C" __attribute__((visibility("default"))) const ScrNodeLooks *scr_node_looks(void) {
  static const ScrNodeLooks table = {
      .ask = scr::Ask, .call = scr::CallInPlace, .place = scr::Place, .save_jobs = scr::SaveJobs};
  return &table;
}
