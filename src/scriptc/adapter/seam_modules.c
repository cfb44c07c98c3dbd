/* Imports. A key is what src/compile/scriptc/imports.mjs wrote in place of a module's path. */
#include "seam.h"

/* The generated main calls this first. Its tables hold no code, as Node reads the packages' own files. */
void scr_island_modules(const ScrIslandModule *modules, size_t module_count, const ScrIslandEdge *edges,
                        size_t edge_count) {
  (void)modules, (void)module_count, (void)edges, (void)edge_count;
}

ScrJsval *scr_jsval_import_dyn(const ScrStr *key) {
  ScrJsval *request = scr_jsval_from_str(key);
  ScrJsval *promise = HELPER("importLater", request);
  scr_jsval_release(request);
  return promise;
}

static bool await_module(const ScrStr *key) {
  ScrJsval *loading = scr_jsval_import_dyn(key);
  ScrPromise *promise = loading ? scr_jsval_bridge_promise(loading, SCR_ISLP_VOID) : NULL;
  scr_jsval_release(loading);
  if (promise) scr_promise_await_settled(promise);
  scr_promise_release(promise);
  return !scr_exc_pending();
}

ScrJsval *scr_jsval_import(const ScrStr *key, const ScrStr *name, const ScrStr *specifier) {
  (void)specifier;
  ScrJsval *request = scr_jsval_from_str(key), *export = scr_jsval_from_str(name), *value = NULL;
  /* A package may await at its top level, and a module that does so itself runs on a fiber. */
  int loaded = seam_truth(HELPER("load", request, scr_jsval_from_bool(scr_on_fiber())));
  if (loaded > 0 || (loaded == 0 && await_module(key))) value = HELPER("exportOf", request, export);
  scr_jsval_release(export);
  scr_jsval_release(request);
  return value;
}

ScrStr *scr_island_eval(ScrStr *source) {
  ScrJsval *text = scr_jsval_from_str(source);
  ScrJsval *result = HELPER("evaluate", text);
  scr_jsval_release(text);
  return seam_text(result);
}

/* The generated main asks for these two on its way out. */
int scr_island_exit_code(void) {
  int32_t code = 0;
  procstate_exit_code(&code, &(bool){false});
  return code;
}

/* It is only compared with an earlier answer, to see whether the code has changed. */
size_t scr_island_exit_code_version(void) { return (size_t)scr_island_exit_code(); }
