// Node's and V8's queues, reached without running JavaScript.
#include "engine.h"

namespace scr {

uint8_t *tick_flags;

namespace {

using v8::Local;

const int32_t *exiting;
const uint32_t *hook_count;
const uint32_t *immediate_count;
const uint32_t *runs_immediates;

template <typename Element>
Element *Field(Local<v8::Object> fields, const char *name) {
  const auto view = Property(fields, name).As<v8::ArrayBufferView>();
  return reinterpret_cast<Element *>(static_cast<char *>(view->Buffer()->Data()) + view->ByteOffset());
}

}  // namespace

void FindQueues(Local<v8::Object> fields) {
  tick_flags = Field<uint8_t>(fields, "tickFlags");
  exiting = Field<int32_t>(fields, "exiting");
  hook_count = Field<uint32_t>(fields, "hookCount");
  immediate_count = Field<uint32_t>(fields, "immediateCount");
  runs_immediates = Field<uint32_t>(fields, "runsImmediates");
  microtasks = engine.isolate->GetCurrentContext()->GetMicrotaskQueue();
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

ScrStatus Status() {
  v8::HandleScope handles(engine.isolate);
  const bool hooked = *hook_count > 0;
  const bool plain = !hooked && ContextFrame() == v8::Undefined(engine.isolate);
  return {*exiting != 0, hooked, plain, tick_flags[0] || tick_flags[1], *immediate_count + *runs_immediates};
}

}  // namespace scr
