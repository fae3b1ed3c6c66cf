// What the process keeps of each of CUDA's devices.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_CUDA_CUDADEVICE_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_CUDA_CUDADEVICE_H

#include "CudaApi.h"
#include "CudaGarbage.h"

#include <set>

namespace mlir::tx::runtime::cuda {

/// Outlives every model and result, since only the end of `leaseCudaDevices`
/// closes it. Thread-safe.
class Device {
public:
  static Failure open(int32_t ordinal, Device *&device);
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  ~Device();

  const Api &getApi() const { return api; }
  Context getContext() const { return context; }
  Pool getPool() const { return pool; }
  Garbage &getGarbage() { return garbage; }
  int64_t getMaxBlocks() const { return maxBlocks; }
  /// Such a device, as Grace Hopper, needs no staged copy of pageable memory.
  bool readsPageableMemory() const { return usesHostPageTables != 0; }

  /// "CUDA device 0", for messages.
  std::string getName() const;
  Failure check(Result result, const char *action) const;

  /// A copy that lasts as long as any graph that uploads it.
  const void *keepForGraph(const void *data, uint64_t bytes);

private:
  Device(const Api &api, int32_t ordinal) : api(api), ordinal(ordinal) {}
  Failure initialize();
  Failure createPool();

  const Api api;
  const int32_t ordinal;
  int handle = 0;
  Context context = nullptr;
  Pool pool = nullptr;
  int maxBlocks = 0;
  int usesHostPageTables = 0;
  Garbage garbage;
  /// Under `lockPools`.
  std::set<std::string> graphData;
};

} // namespace mlir::tx::runtime::cuda

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_CUDA_CUDADEVICE_H
