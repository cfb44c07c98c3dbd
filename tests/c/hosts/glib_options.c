/* Parses its options with GLib, which sets the used-up places of argv to NULL, and then has Node set a title. */
#include <glib.h>
#include <procstate.h>
#include <stdio.h>

int main(int argc, char **argv) {
  gboolean verbose = FALSE;
  GOptionContext *context = g_option_context_new("");
  const GOptionEntry entries[] = {{"verbose", 'v', 0, G_OPTION_ARG_NONE, &verbose, NULL, NULL}, {0}};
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
