/* Parses its options with GLib, which sets the used-up places of argv to NULL, and then has Node set a title. */
#include <procstate.h>
#include <stdio.h>

/* The few declarations of GLib that it needs, whose own headers take flags to find. */
typedef struct {
  const char *name;
  char letter;
  int flags, kind;
  void *value;
  const char *help, *placeholder;
} GOptionEntry;
void *g_option_context_new(const char *summary);
void g_option_context_add_main_entries(void *context, const GOptionEntry *entries, const char *domain);
int g_option_context_parse(void *context, int *argc, char ***argv, void *error);

int main(int argc, char **argv) {
  int verbose = 0;
  void *context = g_option_context_new("");
  const GOptionEntry entries[] = {{.name = "verbose", .letter = 'v', .value = &verbose}, {0}};
  g_option_context_add_main_entries(context, entries, NULL);
  g_option_context_parse(context, &argc, &argv, NULL);
  argv[0] = "replaced";
  const char *script =
      "[\"process.title = 'a title'.padEnd(999, '.'); [process.argv.slice(2), "
      "process.getBuiltinModule('fs').readFileSync('/proc/self/cmdline', 'utf8').slice(0, 7)]\"]";
  char *result;
  if (procstate_call_sync("node:vm", "runInThisContext", script, &result)) return puts(procstate_last_error()->message), 1;
  printf("%d %s %s %s\n", verbose, argv[0], argv[1], result);
  return 0;
}
