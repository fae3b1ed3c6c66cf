// The part of CUDA's driver API that we call, so that building needs no cuda.h.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_CUDA_CUDAAPI_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_CUDA_CUDAAPI_H

#include "Runtime/Gpu/Queue.h"

#include <array>
#include <cstddef>
#include <cstdint>

// The driver's opaque types, under the names that cuda.h gives them.
// NOLINTBEGIN(readability-identifier-naming)
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmemPoolHandle_st;
struct CUmod_st;
struct CUstream_st;
// NOLINTEND(readability-identifier-naming)

namespace mlir::tx::runtime::cuda {

using Context = CUctx_st *;
using Event = CUevent_st *;
using Function = CUfunc_st *;
using Module = CUmod_st *;
using Pool = CUmemPoolHandle_st *;
using Stream = CUstream_st *;
using Pointer = unsigned long long;
/// Unlike its handle, a stream's id is never given to a later one.
using StreamId = unsigned long long;
/// Any of the driver's enums.
using Enum = unsigned;
using Result = Enum;

/// `X(our name, the name in cuda.h, value)`.
#define TX_CUDA_CONSTANTS(X)                                                   \
  X(kSuccess, CUDA_SUCCESS, 0)                                                 \
  X(kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                 \
  X(kNotInitialized, CUDA_ERROR_NOT_INITIALIZED, 3)                            \
  X(kStubLibrary, CUDA_ERROR_STUB_LIBRARY, 34)                                 \
  X(kPtxTooNew, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                       \
  X(kWouldJoinCapture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906)                \
  X(kNoDevice, CUDA_ERROR_NO_DEVICE, 100)                                      \
  X(kCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)        \
  X(kCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)        \
  X(kMaxGridSize, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                       \
  X(kHasPools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115)                \
  X(kUsesHostPageTables,                                                       \
    CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, 100)     \
  X(kErrorLog, CU_JIT_ERROR_LOG_BUFFER, 5)                                     \
  X(kErrorLogSize, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                      \
  X(kPinnedAllocation, CU_MEM_ALLOCATION_TYPE_PINNED, 1)                       \
  X(kDeviceLocation, CU_MEM_LOCATION_TYPE_DEVICE, 1)                           \
  X(kReleaseThreshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)                   \
  X(kMemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                          \
  X(kNotCapturing, CU_STREAM_CAPTURE_STATUS_NONE, 0)                           \
  X(kRelaxedCapture, CU_STREAM_CAPTURE_MODE_RELAXED, 2)                        \
  X(kEventWithoutTiming, CU_EVENT_DISABLE_TIMING, 2)

#define TX_CUDA_DEFINE(name, original, value)                                  \
  inline constexpr Enum name = value;
TX_CUDA_CONSTANTS(TX_CUDA_DEFINE)
#undef TX_CUDA_DEFINE

/// `CUmemPoolProps`.
struct PoolProperties {
  Enum allocationType;
  Enum handleTypes;
  Enum locationType;
  int locationId;
  void *securityAttributes;
  std::array<unsigned char, 64> reserved;
};

/// `X(our name, exported symbol, parameters)`. Each returns a `Result`.
#define TX_CUDA_FUNCTIONS(X)                                                   \
  X(getVersion, cuDriverGetVersion, (int *))                                   \
  X(getErrorString, cuGetErrorString, (Result, const char **))                 \
  X(init, cuInit, (unsigned))                                                  \
  X(getDeviceCount, cuDeviceGetCount, (int *))                                 \
  X(getDevice, cuDeviceGet, (int *, int))                                      \
  X(getAttribute, cuDeviceGetAttribute, (int *, Enum, int))                    \
  X(getTotalMemory, cuDeviceTotalMem_v2, (size_t *, int))                      \
  X(retainPrimaryContext, cuDevicePrimaryCtxRetain, (Context *, int))          \
  X(releasePrimaryContext, cuDevicePrimaryCtxRelease_v2, (int))                \
  X(pushContext, cuCtxPushCurrent_v2, (Context))                               \
  X(popContext, cuCtxPopCurrent_v2, (Context *))                               \
  X(synchronizeContext, cuCtxSynchronize, ())                                  \
  X(loadModule, cuModuleLoadDataEx,                                            \
    (Module *, const void *, unsigned, Enum *, void **))                       \
  X(unloadModule, cuModuleUnload, (Module))                                    \
  X(getFunction, cuModuleGetFunction, (Function *, Module, const char *))      \
  X(launchKernel, cuLaunchKernel,                                              \
    (Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,     \
     unsigned, Stream, void **, void **))                                      \
  X(createPool, cuMemPoolCreate, (Pool *, const PoolProperties *))             \
  X(setPoolAttribute, cuMemPoolSetAttribute, (Pool, Enum, void *))             \
  X(destroyPool, cuMemPoolDestroy, (Pool))                                     \
  X(allocate, cuMemAllocFromPoolAsync, (Pointer *, size_t, Pool, Stream))      \
  X(release, cuMemFreeAsync, (Pointer, Stream))                                \
  X(getPointerAttributes, cuPointerGetAttributes,                              \
    (unsigned, Enum *, void **, Pointer))                                      \
  X(upload, cuMemcpyHtoDAsync_v2, (Pointer, const void *, size_t, Stream))     \
  X(download, cuMemcpyDtoHAsync_v2, (void *, Pointer, size_t, Stream))         \
  X(copy, cuMemcpyDtoDAsync_v2, (Pointer, Pointer, size_t, Stream))            \
  X(synchronizeStream, cuStreamSynchronize, (Stream))                          \
  X(getCaptureStatus, cuStreamIsCapturing, (Stream, Enum *))                   \
  X(swapCaptureMode, cuThreadExchangeStreamCaptureMode, (Enum *))              \
  X(createEvent, cuEventCreate, (Event *, unsigned))                           \
  X(recordEvent, cuEventRecord, (Event, Stream))                               \
  X(awaitEvent, cuStreamWaitEvent, (Stream, Event, unsigned))                  \
  X(destroyEvent, cuEventDestroy_v2, (Event))

/// Likewise, but null before CUDA 12.0.
#define TX_CUDA_12_FUNCTIONS(X)                                                \
  X(getStreamId, cuStreamGetId, (Stream, StreamId *))

struct Api {
  /// Opens the driver's library.
  Failure load();
  /// Fails unless the driver has the device `ordinal`.
  Failure start(int32_t ordinal) const;
  std::string describe(Result result) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are not expressions.
#define TX_CUDA_DECLARE(name, symbol, parameters) Result(*name) parameters;
  TX_CUDA_FUNCTIONS(TX_CUDA_DECLARE)
  TX_CUDA_12_FUNCTIONS(TX_CUDA_DECLARE)
#undef TX_CUDA_DECLARE
};

/// Makes a context current on this thread, for as long as it lives.
///
/// It also relaxes the thread's mode of capture. Otherwise a wait or an
/// allocation on any stream would ruin a graph that another stream captures.
class ContextScope {
public:
  ContextScope(const Api &api, Context context);
  ContextScope(const ContextScope &) = delete;
  ContextScope &operator=(const ContextScope &) = delete;
  ~ContextScope();

  /// Of entering the context.
  Result getResult() const { return result; }

private:
  const Api &api;
  Result result;
  Enum captureMode = kRelaxedCapture;
};

} // namespace mlir::tx::runtime::cuda

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_CUDA_CUDAAPI_H
