// What the bridge's files share.
#pragma once

#include <node.h>
#include <node_api.h>
#include <uv.h>

#include <vector>

#include "scr_node_bridge.h"

namespace scr {

// The one Node of this process. It is never destroyed, as the process may exit from inside it.
struct Engine {
  const ScrNodeBridgeHost *host = nullptr;
  uv_loop_t *loop = nullptr;
  node::MultiIsolatePlatform *platform = nullptr;
  v8::Isolate *isolate = nullptr;
  node::IsolateData *isolate_data = nullptr;
  node::Environment *env = nullptr;
  v8::Global<v8::Context> context;
  v8::Global<v8::Object> process;
  std::vector<v8::Global<v8::Function>> entries;
  v8::Global<v8::Function> describe;
  // While Node runs its loop for the modules of --import, native work waits.
  bool is_preloading = false;
  // How many calls between native code and JavaScript, in either direction, are on the stack.
  unsigned open_calls = 0;
  uintptr_t stack_limit = 0;
};

extern Engine &engine;

inline v8::Local<v8::String> Text(const char *data, int length = -1) {
  return v8::String::NewFromUtf8(engine.isolate, data, v8::NewStringType::kNormal, length).ToLocalChecked();
}

inline v8::Local<v8::Value> Property(v8::Local<v8::Object> object, const char *name) {
  return object->Get(engine.isolate->GetCurrentContext(), Text(name)).ToLocalChecked();
}

inline void FollowStackLimit() {
  const uintptr_t limit = engine.host->stack_limit();
  if (limit != engine.stack_limit) engine.isolate->SetStackLimit(engine.stack_limit = limit);
}

// Lives for as long as native code that JavaScript has called is running.
struct CallFromJavaScript {
  CallFromJavaScript() { engine.open_calls++; }
  ~CallFromJavaScript() {
    engine.open_calls--;
    FollowStackLimit();
  }
};

// lifecycle.cc
uint32_t Start(const ScrNodeStart *options, const ScrNodeBridgeHost *host, ScrValue *result);
int32_t EmitExit();
int32_t RunProgram();
void Stop();

// calls.cc
v8::Local<v8::Object> NewRequestFunctions(const ScrNodeStart &options);
uint32_t Call(uint32_t entry, const ScrValue *arguments, size_t count, ScrValue *result);
bool Callback(uint32_t entry, const ScrValue *arguments, size_t count);
void Enter(void (*run)(void *), void *data);
void EndNativeCallback();
void Terminate(bool on);

// values.cc
extern ScrNodeApi api;
void OfferNodeApi();
void *ConnectValues(void *reader, void (*serve)());
void *ReadTape();
void *NewBuffer(void *data, size_t length, ScrFree free);

// queues.cc
void FindQueues(v8::Local<v8::Object> fields);
ScrStatus Status();
v8::Local<v8::Data> ContextFrame();
void SetContextFrame(v8::Local<v8::Data> frame);
// The two flags that make the end of a callback drain ticks and report rejections.
extern uint8_t *tick_flags;

// microtasks.cc
extern v8::MicrotaskQueue *microtasks;
void QueueMicrotasks(size_t count);
bool HasNoMicrotasks();
bool SaveJobs(void (*unwound)());

// loop.cc
void HostLoopBeforeNode();
void HostLoopAfterNode(int core_descriptor);
void LeaveLoop();
void SetHeld(bool held);
bool Dispatch(uint32_t reason, int32_t subject = 0, uint32_t events = 0);
void Watch(int32_t fd, uint32_t events);
bool IsWatching(int32_t fd);
bool IsAlive();
void RunLoop(uint32_t part);

// children.cc
void InterceptChildren();
void PinSigchld(bool pinned);
bool HasChild(int32_t pid);
int ChildrenDescriptor();

}  // namespace scr
