// What a model takes and returns. Stored libraries depend on these layouts.

#ifndef TENSOR_OPT_C_TENSOR_H
#define TENSOR_OPT_C_TENSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A boolean takes a byte. In an input on the host, any but 0 is true; on a
/// device it must be 0 or 1.
typedef enum TxElementType {
  TxBool,
  TxInt8,
  TxInt16,
  TxInt32,
  TxInt64,
  TxUInt8,
  TxUInt16,
  TxUInt32,
  TxUInt64,
  TxFloat16,
  TxBFloat16,
  TxFloat32,
  TxFloat64
} TxElementType;

/// A view of dense row-major elements.
typedef struct TxTensor {
  TxElementType elementType;
  size_t rank;
  const int64_t *sizes;
  void *data;
  /// `data` is an address on the call's GPU. For CUDA models alone.
  bool isOnDevice;
} TxTensor;

/// A size that is known only at run time.
#define TX_DYNAMIC INT64_MIN

/// An input or a result. Its pointers live as long as the model.
typedef struct TxValueInfo {
  const char *name;
  TxElementType elementType;
  bool hasRank;
  size_t rank;
  const int64_t *sizes;
} TxValueInfo;

/// A framework's allocator of CUDA memory, ordered on the call's stream.
typedef struct TxDeviceAllocator {
  /// Returns an address that is aligned to 16 bytes, and sets `owner`; or null.
  void *(*allocate)(int32_t ordinal, uint64_t bytes, void **owner);
  /// A result's memory is released by whichever thread destroys the result.
  void (*release)(void *owner);
} TxDeviceAllocator;

/// Where a GPU model runs one call. Zeros are the defaults.
typedef struct TxPlacement {
  /// Which of the machine's GPUs, as its driver counts them.
  int32_t ordinal;
  /// The `CUstream` on which the call's work is queued, in the GPU's primary
  /// context. What is on the device is read and written in this stream's order.
  void *stream;
  /// Leaves new results on the device. For CUDA models alone.
  bool keepsResultsOnDevice;
  /// For results and temporaries, in place of the runtime's pool, if not null.
  const TxDeviceAllocator *allocator;
} TxPlacement;

#ifdef __cplusplus
}
#endif

#endif // TENSOR_OPT_C_TENSOR_H
