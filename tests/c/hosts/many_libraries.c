/* Uses libraries that Node has too, before and after Node does, and prints the versions of both sides.
 * Arguments: the island module and the addon. With LATE defined it links none, and opens them after Node. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <procstate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (puts("failed: " #condition), exit(1)))

#include <curl/curl.h>
#include <openssl/ssl.h>
#include <sqlite3.h>
#include <zlib.h>

extern char **environ;
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

#ifdef LATE
#define FROM(library, name) ((__typeof__(&name))dlsym(dlopen(library, RTLD_NOW), #name))
#else
#define FROM(library, name) name
#endif

static int print_row(void *unused, int count, char **values, char **names) {
  (void)unused, (void)count, (void)names;
  return printf("host: sqlite %s", values[0]) < 0;
}

static void use_own(void) {
  sqlite3 *database;
  CHECK(FROM("libsqlite3.so.0", sqlite3_open)(":memory:", &database) == SQLITE_OK);
  CHECK(FROM("libsqlite3.so.0", sqlite3_exec)(database, "select sqlite_version()", print_row, NULL, NULL) == SQLITE_OK);
  CHECK(FROM("libssl.so.3", SSL_CTX_new)(FROM("libssl.so.3", TLS_method)()));
  Bytef packed[64];
  CHECK(FROM("libz.so.1", compress)(packed, &(uLongf){sizeof packed}, (const Bytef *)"hello", 5) == Z_OK);
  CHECK(FROM("libcurl.so.4", curl_easy_init)());
  char *type = FROM("libstdc++.so.6", __cxa_demangle)("i", NULL, NULL, NULL);
  CHECK(strcmp(type, "int") == 0);
  free(type);
  Dl_info cxx;
  CHECK(dladdr((void *)FROM("libstdc++.so.6", __cxa_demangle), &cxx));
  printf(", %s, zlib %s, %s, %s\n", FROM("libcrypto.so.3", OpenSSL_version)(OPENSSL_VERSION),
         FROM("libz.so.1", zlibVersion)(), FROM("libcurl.so.4", curl_version)(), cxx.dli_fname);
}

static void print_call(const char *module, const char *name, const char *arguments) {
  char *result;
  if (procstate_call_sync(module, name, arguments, &result)) puts(procstate_last_error()->message), exit(1);
  printf("node: %s\n", result);
}

int main(int argc, char **argv) {
  if (argc < 3) return use_own(), 0;
#ifndef LATE
  use_own();
#endif
  print_call(argv[1], "versions", argv[2]);
  use_own();
  print_call(argv[1], "versions", argv[2]);
  setenv("FROM_HOST", "shared", 1);
  print_call(argv[1], "setVariable", "[\"FROM_NODE\", \"too\"]");
  for (char **variable = environ; *variable; variable++) {
    if (strncmp(*variable, "FROM_NODE=", 10) == 0) puts(*variable);
  }
  return 0;
}
