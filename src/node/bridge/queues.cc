// What Node's and V8's queues hold, read without running JavaScript.
#include <cstring>

#include "engine.h"

namespace scr {

uint8_t *tick_flags;

namespace {

using v8::Local;

const int32_t *exiting;
const uint32_t *hook_count;
const uint32_t *immediate_count;
const char *microtask_count;

template <typename Element>
Element *Field(Local<v8::Object> fields, const char *name) {
  const auto view = Property(fields, name).As<v8::ArrayBufferView>();
  return reinterpret_cast<Element *>(static_cast<char *>(view->Buffer()->Data()) + view->ByteOffset());
}

intptr_t ReadWord(const char *address) {
  intptr_t word;
  std::memcpy(&word, address, sizeof word);
  return word;
}

// V8 has no call for a microtask queue's length. So fill a scratch queue and see which of its first
// words counts along. If none does, the queue never counts as empty, which costs only speed.
const char *FindLength(const v8::MicrotaskQueue *queue) {
  constexpr size_t kWordsSearched = 6;
  const auto scratch = v8::MicrotaskQueue::New(engine.isolate, v8::MicrotasksPolicy::kExplicit);
  const char *words = reinterpret_cast<const char *>(&*scratch);
  unsigned candidates = (1u << kWordsSearched) - 1;
  for (intptr_t length = 0; length < 4; length++) {
    for (size_t i = 0; i < kWordsSearched; i++) {
      if (ReadWord(words + i * sizeof(intptr_t)) != length) candidates &= ~(1u << i);
    }
    scratch->EnqueueMicrotask(engine.isolate, [](void *) {}, nullptr);
  }
  if (__builtin_popcount(candidates) != 1) return nullptr;
  return reinterpret_cast<const char *>(queue) + __builtin_ctz(candidates) * sizeof(intptr_t);
}

bool NoMicrotasks() { return microtask_count && ReadWord(microtask_count) == 0; }

}  // namespace

void FindQueues(Local<v8::Object> fields) {
  tick_flags = Field<uint8_t>(fields, "tickFlags");
  exiting = Field<int32_t>(fields, "exiting");
  hook_count = Field<uint32_t>(fields, "hookCount");
  immediate_count = Field<uint32_t>(fields, "immediateCount");
  microtask_count = FindLength(engine.isolate->GetCurrentContext()->GetMicrotaskQueue());
}

#if V8_MAJOR_VERSION >= 14
Local<v8::Data> ContextFrame() { return engine.isolate->GetContinuationPreservedEmbedderDataV2(); }
void SetContextFrame(Local<v8::Data> frame) { engine.isolate->SetContinuationPreservedEmbedderDataV2(frame); }
#else
Local<v8::Data> ContextFrame() { return engine.isolate->GetContinuationPreservedEmbedderData(); }
void SetContextFrame(Local<v8::Data> frame) {
  engine.isolate->SetContinuationPreservedEmbedderData(frame.As<v8::Value>());
}
#endif

uint32_t Status() {
  v8::HandleScope handles(engine.isolate);
  const bool hooked = *hook_count > 0;
  const bool root_context = !hooked && ContextFrame() == v8::Undefined(engine.isolate);
  return (*exiting ? SCR_EXITING : 0) | (hooked ? SCR_HOOKED : 0) | (root_context ? SCR_ROOT_CONTEXT : 0) |
         (NoMicrotasks() ? SCR_NO_MICROTASKS : 0);
}

bool QueuesAreEmpty() {
  return !tick_flags[0] && !tick_flags[1] && *immediate_count == 0 && *hook_count == 0 && NoMicrotasks();
}

}  // namespace scr
