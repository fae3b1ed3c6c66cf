// What the host code of a GPU model needs beyond `Runtime.h`. Only our runtime
// provides it, and both are linked together, so it may change with any release.

#ifndef TENSOR_OPT_C_GPU_H
#define TENSOR_OPT_C_GPU_H

#include "tensor-opt-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Every parameter of a kernel is a 64-bit word. The first two are implied: the
/// number of the launch's first block, and the address of a `TxGpuStatus`.
typedef struct TxGpuKernel {
  const char *name;
  /// A letter for each further parameter: `s` for a scalar, `r` for a buffer
  /// that is only read, `w` for one that is written, and perhaps read.
  const char *parameters;
  /// In one block. Blocks and grids have one axis.
  int64_t threads;
} TxGpuKernel;

/// The text of a check that runs on the device, as for `TxContext::fail`.
typedef struct TxGpuCheck {
  const char *source;
  const char *message;
} TxGpuCheck;

/// A constant of the generated code.
typedef struct TxGpuProgram {
  /// PTX, which ends with a zero byte, or SPIR-V.
  const void *code;
  int64_t codeBytes;
  const TxGpuKernel *kernels;
  int64_t kernelCount;
  const TxGpuCheck *checks;
  int64_t checkCount;
} TxGpuProgram;

/// The driver has ended a kernel's loops early, as lavapipe does.
#define TX_GPU_LOOPS_CUT INT64_C(-1)

/// Device memory that is zero when a call starts. The first check to fail
/// fills it in, and the kernels after it run on, since they clamp their
/// indices. The host looks at it before it reads a buffer, before it reports an
/// error of its own, and at the end.
typedef struct TxGpuStatus {
  /// One more than the position of the check in its program, or
  /// `TX_GPU_LOOPS_CUT`.
  int64_t check;
  int64_t values[7];
} TxGpuStatus;

/// The context of a GPU model's `TxEntry`. Here `allocate`, `release` and
/// `TxBuffer::data` deal in handles, not addresses. A handle's elements come to
/// exist on the device or on the host as each side asks for them, aligned to 16
/// bytes, and are copied when the other side has written them.
///
/// A function that returns null or a nonzero status has recorded why, and the
/// entry point then returns at once.
typedef struct TxGpuContext {
  TxContext base;
  /// The handle of a constant, which needs no release. `data` lives as long as
  /// the code does, and is uploaded once.
  void *(*getConstant)(struct TxGpuContext *context, const void *data,
                       uint64_t bytes);
  /// The elements on the host, until the next launch or release of the handle.
  void *(*map)(struct TxGpuContext *context, void *handle, int32_t writes);
  /// Copies a few bytes to the host, and leaves the rest where it is.
  int32_t (*read)(struct TxGpuContext *context, void *handle, uint64_t offset,
                  uint64_t bytes, void *target);
  /// Queues `blocks` blocks: none, or more than one grid holds. `arguments` has
  /// a word for each letter of the kernel's parameters; a buffer is a handle.
  int32_t (*launch)(struct TxGpuContext *context, const TxGpuProgram *program,
                    int64_t kernel, int64_t blocks, const int64_t *arguments);
} TxGpuContext;

#ifdef __cplusplus
}
#endif

#endif // TENSOR_OPT_C_GPU_H
