/* The functions on values. Each failed expectation ends the program with its line. */
#include <assert.h>
#include <procstate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) assert((call) == PROCSTATE_OK)

static procstate_value string(const char *text) {
  procstate_value value;
  OK(procstate_value_string(text, strlen(text), &value));
  return value;
}

static procstate_value run(const char *body, procstate_value argument) {
  procstate_value global, class, function, result, source[] = {string("it"), string(body)};
  OK(procstate_global(&global));
  OK(procstate_value_get(global, "Function", &class));
  OK(procstate_value_construct(class, 2, source, &function));
  OK(procstate_value_call(function, 0, 1, &argument, &result));
  return result;
}

static void print(procstate_value value) {
  char *text;
  OK(procstate_value_to_string(value, &text, NULL));
  puts(text);
  free(text);
}

static procstate_value kept, settle;

static procstate_value keep_first(void *data, size_t count, const procstate_value *arguments) {
  (void)data;
  if (count == 0) OK(procstate_throw(&(procstate_thrown){.name = "RangeError", .message = "from C"}));
  else OK(procstate_value_keep(arguments[0], &kept));
  return count > 0 ? arguments[0] : 0;
}

static procstate_value answer_later(void *data, size_t count, const procstate_value *arguments) {
  (void)data, (void)count, (void)arguments;
  procstate_value promise;
  OK(procstate_value_promise(&promise, &settle));
  return promise;
}

static void awaited(void *data, procstate_value value, const procstate_thrown *thrown) {
  if (thrown) printf("%s: %s\n", (const char *)data, thrown->code);
  else print(value);
}

static void count_release(void *count) { ++*(int *)count; }

static void bad_input_is_refused_without_node(void) {
  procstate_value value;
  double number;
  int released = 0;
  assert(procstate_value_json("{", &value) == PROCSTATE_INVALID_ARGUMENT);
  assert(procstate_value_bytes(NULL, 1, &value) == PROCSTATE_NULL_POINTER);
  assert(procstate_value_function(NULL, count_release, &released, &value) == PROCSTATE_NULL_POINTER && released == 1);
  assert(procstate_value_to_number(value = string("1"), &number) == PROCSTATE_INVALID_ARGUMENT);
  OK(procstate_value_release(value));
  assert(procstate_value_release(value) == PROCSTATE_STALE_HANDLE);
  OK(procstate_value_release(0));
  bool loaded;
  OK(procstate_node_is_loaded(&loaded));
  assert(!loaded);
}

int main(void) {
  bad_input_is_refused_without_node();

  procstate_value object, value, function, outcome[2];
  procstate_kind kind;
  double number;
  OK(procstate_value_json(" {\"list\": [true]}", &object));
  OK(procstate_value_number(2.5, &value));
  OK(procstate_value_set(object, "number", value));
  print(run("return JSON.stringify(it)", object));
  OK(procstate_value_to_number(run("return it.list[0]", object), &number));
  OK(procstate_value_kind(run("return Symbol()", 0), &kind));
  assert(number == 1 && kind == PROCSTATE_KIND_SYMBOL);
  assert(procstate_value_get(0, "key", &value) == PROCSTATE_THROWN);
  puts(procstate_last_error()->name);

  OK(procstate_value_function(keep_first, NULL, NULL, &function));
  print(run("const mine = globalThis.mine = {}; return it(mine) === mine", function));
  print(run("return it === globalThis.mine", kept));
  print(run("try { it(); } catch (error) { return `${error instanceof RangeError} ${error.message}`; }", function));

  OK(procstate_value_function(answer_later, NULL, NULL, &function));
  OK(procstate_value_await(run("return it().then((text) => text + '!')", function), awaited, "answer"));
  OK(procstate_value_json("true", &outcome[0]));
  outcome[1] = string("later");
  OK(procstate_value_call(settle, 0, 2, outcome, NULL));
  OK(procstate_import("node:nothing", &value));
  OK(procstate_value_await(value, awaited, "import"));
  procstate_run_from(PROCSTATE_PHASE_MAIN);
}
