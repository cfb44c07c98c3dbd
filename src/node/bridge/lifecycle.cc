// Starting Node, loading the host script into it, and shutting it down.
#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <future>
#include <map>
#include <span>
#include <string>

#include "engine.h"

namespace scr {
namespace {

using v8::Local;

int process_argc;
char **process_argv;
// Heap-allocated, because the isolate stays entered for as long as Node lives.
v8::Locker *locker;
v8::Global<v8::Function> &load_imports = *new v8::Global<v8::Function>;
auto &script_texts = *new std::map<std::string, std::string_view>;
auto &first_script = *new std::string;
std::span<const uint8_t> carried_modules;

// glibc hands every constructor the real command line, in which process.title is written.
__attribute__((constructor)) void NoteCommandLine(int argc, char **argv) {
  process_argc = argc;
  process_argv = argv;
}

// A title overwrites the command line's text, so the program's own argv moves to libuv's copy. An option
// parser may have reordered, replaced or cleared the entries of argv, so the text is found without it.
void MakeRoomForTitle() {
  // The kernel puts the text between these two, with the environment's behind it.
  const auto low = reinterpret_cast<char *>(process_argv), high = reinterpret_cast<char *>(getauxval(AT_EXECFN));
  char *const start = program_invocation_name, *end = start;
  static auto &words = *new std::vector<char *>;
  for (; start > low && end < high && std::ssize(words) < process_argc; end += strlen(end) + 1) words.push_back(end);
  // Without the text, a title is only remembered.
  if (words.empty()) words.push_back(strdup(start));
  char *const copy = uv_setup_args(static_cast<int>(words.size()), words.data())[0];
  for (char *&argument : std::span(process_argv, process_argc)) {
    if (argument >= start && argument < end) argument = copy + (argument - start);
  }
}

node::ProcessFlags::Flags ProcessFlags(bool whole_program) {
  using namespace node::ProcessFlags;
  uint32_t flags = kNoDefaultSignalHandling | kNoStdioInitialization | kNoAdjustResourceLimits;
  // Node would set close-on-exec on an embedder's stdio.
  if (!whole_program) flags |= kEnableStdioInheritance;
  return static_cast<Flags>(flags);
}

// A worker's thread runs scripts too, so these use the current isolate and not the engine's.
Local<v8::String> ThreadText(std::string_view text) {
  const int length = static_cast<int>(text.size());
  return v8::String::NewFromUtf8(v8::Isolate::GetCurrent(), text.data(), v8::NewStringType::kNormal, length)
      .ToLocalChecked();
}

// Takes over `code`. V8 compiles the text if that does not fit.
v8::MaybeLocal<v8::Function> CompileScript(const std::string &name, v8::ScriptCompiler::CachedData *code = nullptr) {
  const v8::ScriptOrigin origin(ThreadText("procstate:" + name));
  v8::ScriptCompiler::Source source(ThreadText(script_texts.at(name)), origin, code);
  Local<v8::String> parameters[] = {ThreadText("module"), ThreadText("require"), ThreadText("process")};
  const auto how = code ? v8::ScriptCompiler::kConsumeCodeCache : v8::ScriptCompiler::kNoCompileOptions;
  const Local<v8::Context> context = v8::Isolate::GetCurrent()->GetCurrentContext();
  return v8::ScriptCompiler::CompileFunction(context, &source, 3, parameters, 0, nullptr, how);
}

// Many programs need only half of the scripts, so each is compiled when it is first required.
void CompileForLoader(const v8::FunctionCallbackInfo<v8::Value> &call) {
  const v8::String::Utf8Value name(call.GetIsolate(), call[0]);
  Local<v8::Function> script;
  v8::ScriptCompiler::CachedData *code = nullptr;
  if (call[1]->IsUint8Array()) {
    const auto bytes = call[1].As<v8::Uint8Array>();
    const uint8_t *start = static_cast<const uint8_t *>(bytes->Buffer()->Data()) + bytes->ByteOffset();
    code = new v8::ScriptCompiler::CachedData(start, static_cast<int>(bytes->ByteLength()));
  }
  if (CompileScript(*name, code).ToLocal(&script)) call.GetReturnValue().Set(script);
}

Local<v8::Value> CarriedModules(v8::Isolate *isolate) {
  if (carried_modules.empty()) return v8::Undefined(isolate);
  void *start = const_cast<uint8_t *>(carried_modules.data());
  return v8::ArrayBuffer::New(
      isolate, v8::ArrayBuffer::NewBackingStore(start, carried_modules.size(), v8::BackingStore::EmptyDeleter, nullptr));
}

// Gives what load_scripts.cjs returns. A worker has no `requests`.
v8::MaybeLocal<v8::Value> LoadScripts(Local<v8::Value> process, Local<v8::Value> require, Local<v8::Value> requests) {
  v8::Isolate *isolate = v8::Isolate::GetCurrent();
  const Local<v8::Context> context = isolate->GetCurrentContext();
  const Local<v8::Object> loader = v8::Object::New(isolate);
  Local<v8::Value> loader_arguments[] = {loader, require, process}, load;
  Local<v8::Function> script, compile;
  if (!CompileScript(first_script).ToLocal(&script) || script->Call(context, loader, 3, loader_arguments).IsEmpty() ||
      !loader->Get(context, ThreadText("exports")).ToLocal(&load) ||
      !v8::Function::New(context, CompileForLoader).ToLocal(&compile)) {
    return {};
  }
  Local<v8::Value> arguments[] = {compile, requests, CarriedModules(isolate)};
  return load.As<v8::Function>()->Call(context, loader, 3, arguments);
}

// A throw leaves Node's start-up with the exception pending, which Node then reports.
void LoadHost(const ScrNodeStart &options, Local<v8::Value> process, Local<v8::Value> require) {
  v8::Isolate *isolate = engine.isolate;
  const Local<v8::Context> context = isolate->GetCurrentContext();
  engine.process.Reset(isolate, process.As<v8::Object>());
  HostLoopAfterNode(options.core_descriptor);

  for (const ScrScript &script : std::span(options.scripts, options.script_count)) {
    script_texts[script.name] = {script.source, script.length};
  }
  first_script = options.scripts[0].name;
  carried_modules = {options.modules, options.modules_length};
  Local<v8::Value> exports;
  if (!LoadScripts(process, require, NewRequestFunctions(options)).ToLocal(&exports)) return;

  const Local<v8::Object> host = exports.As<v8::Object>();
  for (size_t i = 0; i < options.entry_count; i++) {
    engine.entries.emplace_back(isolate, Property(host, options.entries[i]).As<v8::Function>());
  }
  engine.describe.Reset(isolate, Property(host, "describe").As<v8::Function>());
  load_imports.Reset(isolate, Property(host, "loadImports").As<v8::Function>());
  FindQueues(Property(host, "fields").As<v8::Object>());
  Local<v8::Value> settings[] = {v8::Boolean::New(isolate, options.whole_program), Text(options.compile_cache)};
  Property(host, "install").As<v8::Function>()->Call(context, host, 2, settings).IsEmpty();
}

// Workers run the preload too, long after `options` is gone; they need only the path and the carried modules.
node::EmbedderPreloadCallback Preload(const ScrNodeStart *options) {
  const std::string exec_path = options->arguments[0];
  return [options, exec_path](node::Environment *env, Local<v8::Value> process, Local<v8::Value> require) {
    v8::Isolate *isolate = v8::Isolate::GetCurrent();
    const auto key = v8::String::NewFromUtf8Literal(isolate, "execPath");
    const auto path = v8::String::NewFromUtf8(isolate, exec_path.c_str()).ToLocalChecked();
    const Local<v8::Context> context = isolate->GetCurrentContext();
    Local<v8::Value> argv;
    if (process.As<v8::Object>()->Set(context, key, path).IsNothing() ||
        !process.As<v8::Object>()->Get(context, v8::String::NewFromUtf8Literal(isolate, "argv")).ToLocal(&argv) ||
        argv.As<v8::Object>()->Set(context, 0, path).IsNothing()) {
      return;
    }
    if (env == engine.env && engine.process.IsEmpty()) LoadHost(*options, process, require);
    if (env != engine.env && !carried_modules.empty()) {
      LoadScripts(process, require, v8::Undefined(isolate)).IsEmpty();
    }
  };
}

v8::MaybeLocal<v8::Value> LoadImports(const node::StartExecutionCallbackInfo &) {
  v8::Isolate *isolate = engine.isolate;
  return load_imports.Get(isolate)->Call(isolate->GetCurrentContext(), v8::Undefined(isolate), 0, nullptr);
}

uint32_t Fail(std::string message, ScrValue *result) {
  static std::string &kept = *new std::string;
  kept = std::move(message);
  *result = {SCR_TEXT, 0, kept.data(), kept.size()};
  return SCR_THREW;
}

using Snapshot = node::EmbedderSnapshotData::Pointer;

// Node makes a copy of its own, so the file's pages need not stay in memory.
Snapshot CopySnapshot(std::string_view mapped) {
  Snapshot copy = node::EmbedderSnapshotData::FromBlob(mapped);
  const size_t into_page = reinterpret_cast<uintptr_t>(mapped.data()) % getauxval(AT_PAGESZ);
  madvise(const_cast<char *>(mapped.data()) - into_page, mapped.size() + into_page, MADV_DONTNEED);
  return copy;
}

// Null for a start without one. The isolates of workers use it too, so it is never freed.
const node::EmbedderSnapshotData *UsableSnapshot(const ScrNodeStart &options, std::future<Snapshot> &copy,
                                                 const node::InitializationResult &initialized) {
  if (!copy.valid()) return nullptr;
  Snapshot snapshot = copy.get();
  // Only the tag shows whether an option has changed V8's flags. It differs on another processor too,
  // which matters no more than for the official binaries: a snapshot holds no machine code.
  const bool has_options = !initialized.exec_args().empty() || getenv("NODE_OPTIONS") != nullptr;
  if (has_options && v8::ScriptCompiler::CachedDataVersionTag() != options.snapshot_tag) return nullptr;
  return snapshot.release();
}

// V8's young generation starts so small that loading modules sets off one collection after another. Above 2 MiB, it
// would also end up larger than in Node. A snapshot is used only if the user has set no flag of V8's.
v8::Isolate *NewIsolate(node::ArrayBufferAllocator *allocator, const node::EmbedderSnapshotData *snapshot) {
  if (snapshot) v8::V8::SetFlagsFromString("--min-semi-space-size=2");
  v8::Isolate *isolate = node::NewIsolate(allocator, engine.loop, engine.platform, snapshot);
  // V8 takes compiled code only under the flags that made it.
  if (snapshot) v8::V8::SetFlagsFromString("--min-semi-space-size=0");
  return isolate;
}

bool CreateEnvironment(const ScrNodeStart &options, const node::EmbedderSnapshotData *snapshot,
                       const node::InitializationResult &initialized) {
  engine.platform = initialized.platform();
  engine.loop = uv_default_loop();
  if (!engine.loop) return false;
  uv_loop_configure(engine.loop, UV_METRICS_IDLE_TIME);
  node::ArrayBufferAllocator *allocator = node::CreateArrayBufferAllocator();
  v8::Isolate *isolate = engine.isolate = NewIsolate(allocator, snapshot);
  if (!isolate) return false;
  locker = new v8::Locker(isolate);
  isolate->Enter();
  FollowStackLimit();

  v8::HandleScope handles(isolate);
  engine.isolate_data = node::CreateIsolateData(isolate, engine.loop, engine.platform, allocator, snapshot);
  // Given no context, Node takes the snapshot's.
  Local<v8::Context> context;
  if (!snapshot) {
    context = node::NewContext(isolate);
    if (context.IsEmpty()) return false;
    context->Enter();
  }
  using namespace node::EnvironmentFlags;
  const auto flags = Flags(kDefaultFlags | (options.inspector_signal ? kNoFlags : kNoStartDebugSignalHandler));
  engine.env =
      node::CreateEnvironment(engine.isolate_data, context, initialized.args(), initialized.exec_args(), flags);
  if (!engine.env) return false;
  if (snapshot) {
    context = node::GetMainContext(engine.env);
    context->Enter();
  }
  engine.context.Reset(isolate, context);
  return true;
}

// Node 22 has no single call for the two steps, whose order V8 changed.
template <typename Platform>
void DisposeIsolate(Platform *platform, v8::Isolate *isolate) {
  if constexpr (requires { platform->DisposeIsolate(isolate); }) {
    platform->DisposeIsolate(isolate);
  } else {
    platform->UnregisterIsolate(isolate);
    isolate->Dispose();
  }
}

}  // namespace

uint32_t Start(const ScrNodeStart *options, const ScrNodeBridgeHost *host, ScrValue *result) {
  engine.host = host;
  MakeRoomForTitle();
  if (options->whole_program) setvbuf(stdout, nullptr, _IONBF, 0);
  if (options->wasm_traps) v8::V8::EnableWebAssemblyTrapHandler(false);
  const std::vector<std::string> arguments(options->arguments, options->arguments + options->argument_count);
  // The copy takes about as long as setting up the process, and needs nothing of that.
  std::future<Snapshot> copy;
  if (options->snapshot_length > 0) copy = std::async(CopySnapshot, std::string_view(options->snapshot, options->snapshot_length));
  const auto initialized = node::InitializeOncePerProcess(arguments, ProcessFlags(options->whole_program));

  std::string errors;
  for (const std::string &error : initialized->errors()) errors += arguments[0] + ": " + error + "\n";
  if (initialized->early_return() && !options->whole_program) return Fail(errors, result);
  fputs(errors.c_str(), stderr);
  if (initialized->early_return()) {
    *result = {SCR_NUMBER, static_cast<double>(initialized->exit_code()), nullptr, 0};
    return SCR_STOPPED;
  }
  if (!CreateEnvironment(*options, UsableSnapshot(*options, copy, *initialized), *initialized)) {
    return Fail("its environment could not be created", result);
  }

  node::SetProcessExitHandler(engine.env, [](node::Environment *env, int status) {
    engine.host->exit(status);
    node::DefaultProcessExitHandler(env, status);
  });
  HostLoopBeforeNode();
  OfferNodeApi();
  v8::HandleScope handles(engine.isolate);
  if (options->whole_program) {
    node::LoadEnvironment(engine.env, node::StartExecutionCallback(), Preload(options));
    return SCR_DONE;
  }
  Local<v8::Value> imports;
  if (!node::LoadEnvironment(engine.env, LoadImports, Preload(options)).ToLocal(&imports)) {
    return Fail("procstate's host script did not load", result);
  }
  engine.is_preloading = imports->IsPromise();
  while (engine.is_preloading) {
    engine.is_preloading =
        imports.As<v8::Promise>()->State() == v8::Promise::kPending && uv_run(engine.loop, UV_RUN_ONCE) != 0;
  }
  // Each task that V8 posts while Node starts ends in a checkpoint. In Node they are all over by the
  // first poll, so a later poll must not meet them.
  if (options->loop_has_polled) engine.platform->FlushForegroundTasks(engine.isolate);
  return SCR_DONE;
}

int32_t EmitExit() {
  FollowStackLimit();
  EndNativeCallback();
  v8::HandleScope handles(engine.isolate);
  return node::EmitProcessExit(engine.env).FromMaybe(1);
}

int32_t RunProgram() { return node::SpinEventLoop(engine.env).FromMaybe(1); }

void Stop() {
  v8::Isolate *isolate = engine.isolate;
  EndNativeCallback();
  LeaveLoop();
  {
    v8::HandleScope handles(isolate);
    const Local<v8::Context> context = engine.context.Get(isolate);
    node::FreeEnvironment(engine.env);
    context->Exit();
  }
  node::FreeIsolateData(engine.isolate_data);
  isolate->Exit();
  delete locker;
  DisposeIsolate(engine.platform, isolate);
  node::TearDownOncePerProcess();
}

}  // namespace scr
