// Looking at JavaScript from inside it.
#include <string_view>

#include "engine.h"

namespace scr {
namespace {

using v8::Local;

constexpr int kFramesSearched = 256;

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
      .ask = scr::Ask,
      .call = scr::CallInPlace,
      .place = scr::Place,
      .save_jobs = scr::SaveJobs,
      .has_no_microtasks = scr::HasNoMicrotasks,
  };
  return &table;
}
