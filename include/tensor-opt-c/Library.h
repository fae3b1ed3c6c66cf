// The ABI of a compiled model's library.
//
// A function that can fail returns a message for `releaseError`, or null on
// success. All may be called from several threads.

#ifndef TENSOR_OPT_C_LIBRARY_H
#define TENSOR_OPT_C_LIBRARY_H

#include "tensor-opt-c/Tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A later version only appends fields to `TxLibrary`, and values to
/// `TxElementType`. No other struct grows: new settings come with new
/// functions. So a program can use a library of any version, if it checks
/// `version` before it reads a field that is newer than 1.
#define TX_LIBRARY_VERSION 1

/// The caller's own memory and threads. Zeros leave them to the library.
typedef struct TxHost {
  /// Passed to the functions below, until the last result is released. Several
  /// threads may call them at once.
  void *userData;
  /// Returns at least `*bytes`, which may be 0, aligned to 64; or null. It may
  /// raise `*bytes`, and `release` then gets that count.
  void *(*allocate)(void *userData, uint64_t *bytes);
  void (*release)(void *userData, void *data, uint64_t bytes);
  /// Runs `task` on ranges that cover `[0, count)` once, and returns when all
  /// are done. No two running tasks of one loop share a `worker`, which is
  /// below `threads`. `cost` estimates the scalar operations in one item.
  void (*parallelFor)(void *userData,
                      void (*task)(void *closure, int64_t begin, int64_t end,
                                   int64_t worker),
                      void *closure, int64_t count, int64_t cost);
  /// Counts the caller. Without `parallelFor`, 0 takes every CPU that the
  /// process may use.
  uint32_t threads;
} TxHost;

/// A model with its threads, its idle memory and what it keeps on GPUs.
typedef struct TxInstance TxInstance;

typedef struct TxLibrary {
  /// The `TX_LIBRARY_VERSION` that the library was written with.
  uint32_t version;
  /// "cpu", "cuda" or "vulkan".
  const char *device;
  size_t inputCount;
  const TxValueInfo *inputs;
  size_t resultCount;
  const TxValueInfo *results;

  /// Fails on a CPU that lacks a feature which the code may use. A GPU's driver
  /// is loaded by the first run. `host` may be null, and is copied. A failure
  /// sets `*instance` to null.
  char *(*open)(const TxHost *host, TxInstance **instance);
  /// No run of the instance may be under way. Does nothing with null.
  void (*close)(TxInstance *instance);

  /// Checks the inputs, and only reads them. On the host their elements must be
  /// aligned, and booleans 0 or 1. Each result is for `releaseResult`, and may
  /// outlive the instance; a failure sets them all to null. `placement` may be
  /// null.
  char *(*run)(TxInstance *instance, const TxPlacement *placement,
               const TxTensor *inputs, size_t inputCount,
               const TxTensor **results, size_t resultCount);
  /// Computes the results in `outputs`, which must have their types and shapes,
  /// and overlap no input or other output. A dynamic size is checked last;
  /// after that error, or one of an op, their elements are unspecified.
  char *(*runInto)(TxInstance *instance, const TxPlacement *placement,
                   const TxTensor *inputs, size_t inputCount,
                   const TxTensor *outputs, size_t outputCount);
  /// Lets the CUDA stream `consumer` use the `data` of a result that a run with
  /// `placement` left on the device.
  char *(*shareResult)(const TxPlacement *placement, const void *data,
                       void *consumer);

  /// These do nothing with null.
  void (*releaseResult)(const TxTensor *result);
  void (*releaseError)(char *message);
} TxLibrary;

/// What every library exports, for `dlsym` or for the linker.
const TxLibrary *txGetLibrary(void);

#ifdef __cplusplus
}
#endif

#endif // TENSOR_OPT_C_LIBRARY_H
