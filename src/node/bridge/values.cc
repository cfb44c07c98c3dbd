// What the value layer cannot do well through Node-API: its two calls, which are on every hot path,
// and a Buffer that is freed without waiting for the loop.
#include <node_buffer.h>

#include <bit>

#include "engine.h"

namespace scr {
namespace {

using v8::Local;

auto &tape_reader = *new v8::Global<v8::Function>;
void (*serve_call)();

// A napi_value has the bits of a Local.
void *ToNodeApi(Local<v8::Value> value) { return std::bit_cast<void *>(value); }

void OnCall(const v8::FunctionCallbackInfo<v8::Value> &) {
  const CallFromJavaScript call;
  serve_call();
}

}  // namespace

ScrNodeApi api;

void OfferNodeApi() {
  const auto open = [](napi_env env, napi_value exports) {
    if (!api.env) napi_create_reference(env, exports, 1, reinterpret_cast<napi_ref *>(&api.helpers));
    if (!api.env) api.env = env;
    return exports;
  };
  node::AddLinkedBinding(engine.env, "procstate", open, NAPI_VERSION);
}

void *ConnectValues(void *reader, void (*serve)()) {
  tape_reader.Reset(engine.isolate, std::bit_cast<Local<v8::Function>>(reader));
  serve_call = serve;
  const Local<v8::Context> context = engine.context.Get(engine.isolate);
  return ToNodeApi(v8::Function::New(context, OnCall, {}, 0, v8::ConstructorBehavior::kThrow).ToLocalChecked());
}

void *ReadTape() {
  v8::Isolate *isolate = engine.isolate;
  const v8::TryCatch caught(isolate);
  Local<v8::Value> result;
  const auto called = tape_reader.Get(isolate)->Call(engine.context.Get(isolate), v8::Undefined(isolate), 0, nullptr);
  return called.ToLocal(&result) ? ToNodeApi(result) : nullptr;
}

void *NewBuffer(void *data, size_t length, ScrFree free) {
  const auto bytes = v8::ArrayBuffer::New(engine.isolate, v8::ArrayBuffer::NewBackingStore(data, length, free, nullptr));
  Local<v8::Uint8Array> buffer;
  return node::Buffer::New(engine.isolate, bytes, 0, length).ToLocal(&buffer) ? ToNodeApi(buffer) : nullptr;
}

}  // namespace scr
