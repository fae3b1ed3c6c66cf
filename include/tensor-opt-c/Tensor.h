// What a model takes and returns. Stored libraries depend on these layouts, so
// no struct here ever changes. `TxElementType` may gain values.

#ifndef TENSOR_OPT_C_TENSOR_H
#define TENSOR_OPT_C_TENSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A boolean takes a byte, which is 0 or 1.
typedef enum TxElementType {
  TxBool = 0,
  TxInt8 = 1,
  TxInt16 = 2,
  TxInt32 = 3,
  TxInt64 = 4,
  TxUInt8 = 5,
  TxUInt16 = 6,
  TxUInt32 = 7,
  TxUInt64 = 8,
  TxFloat16 = 9,
  TxBFloat16 = 10,
  TxFloat32 = 11,
  TxFloat64 = 12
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
