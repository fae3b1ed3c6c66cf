// The contract between the code of `--tx-cpu-pipeline` and its caller. No
// struct here ever changes: code that needs more takes a context that begins
// with this one, as `TxGpuContext` does.

#ifndef TENSOR_OPT_C_RUNTIME_H
#define TENSOR_OPT_C_RUNTIME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Dense row-major elements, aligned for their type, and one size per axis.
typedef struct TxBuffer {
  void *data;
  int64_t *sizes;
} TxBuffer;

/// Runs the items `[begin, end)`. No two running tasks share a `worker`.
typedef void (*TxTask)(void *closure, int64_t begin, int64_t end,
                       int64_t worker);

/// All that generated code needs from outside. It calls these functions from
/// the calling thread alone, and never from within a task.
typedef struct TxContext {
  /// Returns memory aligned to 64 bytes, even for 0 bytes, or null. `source`
  /// names the op, for a context that finds the memory only when it is used.
  void *(*allocate)(struct TxContext *context, uint64_t bytes,
                    const char *source);
  void (*release)(struct TxContext *context, void *data);
  /// Runs `task` on ranges that cover `[0, count)` once, and returns when all
  /// are done. `cost` estimates the scalar operations in one item.
  void (*parallelFor)(struct TxContext *context, TxTask task, void *closure,
                      int64_t count, int64_t cost);
  /// Records why the entry point is about to fail. `source` is plain text that
  /// names the op; each `{}` in `message` stands for the next of `values`.
  /// In `{}<f64>` that value holds the bits of a `double`.
  void (*fail)(struct TxContext *context, const char *source,
               const char *message, const int64_t *values);
  /// Exceeds every `worker` that `parallelFor` passes.
  int64_t workerCount;
} TxContext;

/// Returns 0 on success. After a failure the caller releases every allocation
/// that is still live.
///
/// Each output comes with room for its `sizes`. If its `data` is null, the
/// callee fills in both, and `data` is an allocation of its own, which the
/// caller releases. Otherwise the output is a buffer of the caller's, which
/// overlaps no input or other output. The result is computed in its
/// elements, and the call fails if the result has other sizes. After a failure
/// any of its elements may have been written.
typedef int32_t (*TxEntry)(TxContext *context, const TxBuffer *inputs,
                           TxBuffer *outputs);

#ifdef __cplusplus
}
#endif

#endif // TENSOR_OPT_C_RUNTIME_H
