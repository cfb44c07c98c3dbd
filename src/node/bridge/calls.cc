// Calls between the core and the host script.
#include <algorithm>
#include <cstring>
#include <forward_list>
#include <optional>
#include <string>

#include "engine.h"

namespace scr {
namespace {

using v8::Local;

constexpr size_t kMaxArguments = 6;

// Text too long for V8 arrives as undefined.
Local<v8::Value> ToJavaScript(const ScrValue &value) {
  v8::Isolate *isolate = engine.isolate;
  if (value.kind == SCR_NUMBER) return v8::Number::New(isolate, value.number);
  if (value.kind == SCR_TEXT && value.length <= static_cast<size_t>(v8::String::kMaxLength)) {
    return Text(value.data, static_cast<int>(value.length));
  }
  if (value.kind != SCR_BYTES) return v8::Undefined(isolate);
  const Local<v8::ArrayBuffer> buffer = v8::ArrayBuffer::New(isolate, value.length);
  if (value.length > 0) std::memcpy(buffer->Data(), value.data, value.length);
  return buffer;
}

// The checks that V8's header inlines come first. `storage` gives a string to keep text in.
template <typename Storage>
void FromJavaScript(Local<v8::Value> value, ScrValue &to, Storage storage) {
  if (value->IsUndefined()) {
    to = {};
  } else if (value->IsString()) {
    const v8::String::Utf8Value text(engine.isolate, value);
    const std::string &kept = storage().assign(*text, text.length());
    to = {SCR_TEXT, 0, kept.data(), kept.size()};
  } else if (value->IsNumber()) {
    to = {SCR_NUMBER, value.As<v8::Number>()->Value(), nullptr, 0};
  } else if (value->IsBoolean()) {
    to = {SCR_NUMBER, value->IsTrue() ? 1.0 : 0.0, nullptr, 0};
  } else if (value->IsArrayBufferView()) {
    const auto view = value.As<v8::ArrayBufferView>();
    to = {SCR_BYTES, 0, static_cast<const char *>(view->Buffer()->Data()) + view->ByteOffset(), view->ByteLength()};
  } else {
    to = {};
  }
}

std::string &LastResult() {
  static std::string &text = *new std::string;
  return text;
}

void OnRequest(const v8::FunctionCallbackInfo<v8::Value> &info) {
  const size_t count = std::min<size_t>(info.Length(), kMaxArguments);
  std::forward_list<std::string> texts;
  ScrValue arguments[kMaxArguments];
  for (size_t i = 0; i < count; i++) {
    FromJavaScript(info[static_cast<int>(i)], arguments[i], [&]() -> std::string & { return texts.emplace_front(); });
  }
  ScrValue result{};
  {
    const CallFromJavaScript call;
    engine.host->request(info.Data().As<v8::Uint32>()->Value(), arguments, count, &result);
  }
  if (result.kind == SCR_NUMBER) {
    info.GetReturnValue().Set(result.number);
  } else if (result.kind != SCR_UNDEFINED) {
    info.GetReturnValue().Set(ToJavaScript(result));
  }
}

struct Arguments {
  Arguments(const ScrValue *given, size_t given_count) : count(std::min(given_count, kMaxArguments)) {
    std::transform(given, given + count, values, ToJavaScript);
  }
  int count;
  Local<v8::Value> values[kMaxArguments];
};

// JavaScript always runs inside a callback scope in Node, and only the outermost one drains the
// queues when it closes. This is that scope for the program's main body, or for a native callback
// of the loop. It opens at the first call, and closes with nothing drained.
class NativeCallback {
 public:
  NativeCallback() : handles_(engine.isolate) {
    scope_.emplace(engine.env, v8::Object::New(engine.isolate), node::async_context{0, 0});
  }

  ~NativeCallback() {
    const uint8_t flags[] = {tick_flags[0], tick_flags[1]};
    tick_flags[0] = tick_flags[1] = 0;
    {
      const v8::Isolate::SuppressMicrotaskExecutionScope no_microtasks(engine.isolate);
      scope_.reset();
    }
    std::copy_n(flags, 2, tick_flags);
    // A store that the callback entered ends with it.
    SetContextFrame(v8::Undefined(engine.isolate));
  }

 private:
  v8::HandleScope handles_;
  std::optional<node::CallbackScope> scope_;
};

auto &native_callback = *new std::optional<NativeCallback>;

// One call into JavaScript.
struct OpenCall {
  OpenCall() {
    FollowStackLimit();
    if (engine.open_calls++ == 0 && !native_callback) native_callback.emplace();
  }
  ~OpenCall() { engine.open_calls--; }
};

}  // namespace

void Enter(void (*run)(void *), void *data) {
  const OpenCall call;
  v8::HandleScope handles(engine.isolate);
  run(data);
}

void Terminate(bool on) { on ? engine.isolate->TerminateExecution() : engine.isolate->CancelTerminateExecution(); }

void EndNativeCallback() {
  if (engine.open_calls == 0) native_callback.reset();
}

Local<v8::Object> NewRequestFunctions(const ScrNodeStart &options) {
  v8::Isolate *isolate = engine.isolate;
  const Local<v8::Context> context = isolate->GetCurrentContext();
  const Local<v8::Object> functions = v8::Object::New(isolate);
  for (uint32_t i = 0; i < options.request_count; i++) {
    const auto index = v8::Integer::NewFromUnsigned(isolate, i);
    auto function = v8::Function::New(context, OnRequest, index, 0, v8::ConstructorBehavior::kThrow);
    functions->Set(context, Text(options.requests[i]), function.ToLocalChecked()).Check();
  }
  return functions;
}

uint32_t Call(uint32_t entry, const ScrValue *given, size_t count, ScrValue *result) {
  v8::Isolate *isolate = engine.isolate;
  if (isolate->IsExecutionTerminating()) return SCR_STOPPED;
  const OpenCall call;
  v8::HandleScope handles(isolate);
  const Local<v8::Context> context = engine.context.Get(isolate);
  const Local<v8::Value> receiver = v8::Undefined(isolate);
  Arguments arguments(given, count);
  v8::TryCatch caught(isolate);
  Local<v8::Value> value;
  if (engine.entries[entry].Get(isolate)->Call(context, receiver, arguments.count, arguments.values).ToLocal(&value)) {
    FromJavaScript(value, *result, LastResult);
    return SCR_DONE;
  }
  if (!caught.CanContinue()) return SCR_STOPPED;
  Local<v8::Value> error = caught.Exception();
  caught.Reset();
  if (!engine.describe.Get(isolate)->Call(context, receiver, 1, &error).ToLocal(&value)) return SCR_STOPPED;
  FromJavaScript(value, *result, LastResult);
  return SCR_THREW;
}

bool Callback(uint32_t entry, const ScrValue *given, size_t count) {
  v8::Isolate *isolate = engine.isolate;
  FollowStackLimit();
  EndNativeCallback();
  v8::HandleScope handles(isolate);
  Arguments arguments(given, count);
  const Local<v8::Function> function = engine.entries[entry].Get(isolate);
  Local<v8::Value> value;
  // At the top level a failed callback comes back as undefined, so every entry returns true.
  return node::MakeCallback(isolate, engine.process.Get(isolate), function, arguments.count, arguments.values, {0, 0})
             .ToLocal(&value) &&
         value->IsTrue();
}

}  // namespace scr
