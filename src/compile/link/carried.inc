/* The end of the C file that `link.rs` writes for a program that has Node. */
__asm__(".pushsection .rodata.procstate_modules, \"a\"\n"
        ".balign 8\n"
        "procstate_modules: .incbin \"carried.modules\"\n"
        ".popsection");
extern const char procstate_modules[] __attribute__((visibility("hidden")));

static const struct {
  const char *places[4], *main_file, *modules;
  unsigned long modules_length;
  _Bool is_compiled;
} program = {{PLACES}, procstate_main_file, procstate_modules, MODULES_LENGTH, IS_COMPILED};

void scriptc_core_start_built_program(const void *program);

#if IS_COMPILED
__attribute__((constructor)) static void start(void) { scriptc_core_start_built_program(&program); }
#else
int main(void) { scriptc_core_start_built_program(&program); }
#endif
