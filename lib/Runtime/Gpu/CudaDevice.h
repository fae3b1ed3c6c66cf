// CUDA's driver, and what the process keeps of each of its devices.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_CUDADEVICE_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_CUDADEVICE_H

#include "CudaApi.h"
#include "Device.h"

#include <set>
#include <vector>

namespace mlir::tx::runtime::cuda {

/// Never destroyed, so it outlives every result. Thread-safe.
class Device {
public:
  /// Memory or a module that its owner has dropped. Dropping calls no driver:
  /// by then the stream may be destroyed or capturing, the driver shut down, or
  /// the process a fork's child. A later call frees it.
  struct Garbage {
    Pointer memory = 0;
    uint64_t bytes = 0;
    Module module = nullptr;
    /// The one stream that may still use it, if only one may.
    std::optional<Stream> stream;
  };

  static Failure open(int32_t ordinal, Device *&device);

  /// Gives the driver what is idle on each device that this process has opened.
  static void trimAll();

  const Api &getApi() const { return api; }
  Context getContext() const { return context; }
  Pool getPool() const { return pool; }
  int64_t getMaxBlocks() const { return maxBlocks; }

  /// "CUDA device 0", for messages.
  std::string getName() const;
  Failure check(Result result, const char *action) const;

  void discard(Garbage item);
  /// Says that a second stream uses the result at `memory`.
  void markShared(Pointer memory);
  bool hasGarbage() const;
  /// Frees the garbage of `stream`, in its order. Waits for the whole device to
  /// free the rest, if there is much of it or if `isUrgent`.
  void collectGarbage(Stream stream, bool isUrgent);

  /// A copy that lasts as long as any graph that uploads it.
  const void *keepForGraph(const void *data, uint64_t bytes);

private:
  Device(const Api &api, int32_t ordinal) : api(api), ordinal(ordinal) {}
  Failure initialize();
  Failure createPool(int handle);
  void trim();

  const Api api;
  const int32_t ordinal;
  Context context = nullptr;
  Pool pool = nullptr;
  int maxBlocks = 0;

  // Under `lockPools`, which a fork leaves usable.
  std::vector<Garbage> garbage;
  std::set<Pointer> shared;
  std::set<std::string> graphData;
};

} // namespace mlir::tx::runtime::cuda

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_CUDADEVICE_H
