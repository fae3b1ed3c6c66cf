// The options of every sanitized program. ASAN_OPTIONS and the like override
// them. A finding aborts, so that a test cannot take it for a refusal.

const char *__asan_default_options(void) {
  // LLVM's allocators are inline code that poisons free space. Their copies in
  // an uninstrumented MLIR hand it out again, still poisoned.
  return "abort_on_error=1 allocator_may_return_null=1 allow_user_poisoning=0";
}

const char *__lsan_default_suppressions(void) {
  // It loses some kilobytes with each device, and reports what we leak itself.
  return "leak:libVkLayer_khronos_validation.so\n";
}

const char *__lsan_default_options(void) { return "print_suppressions=0"; }

const char *__ubsan_default_options(void) {
  return "abort_on_error=1 halt_on_error=1 print_stacktrace=1";
}

const char *__tsan_default_options(void) {
  // The thread pool starts threads in a forked child.
  return "abort_on_error=1 allocator_may_return_null=1 die_after_fork=0 "
         "halt_on_error=1";
}
