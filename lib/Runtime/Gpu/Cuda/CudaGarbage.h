// The memory and the modules that their owners have dropped on one device.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_CUDA_CUDAGARBAGE_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_CUDA_CUDAGARBAGE_H

#include "CudaApi.h"

#include <set>
#include <vector>

namespace mlir::tx::runtime::cuda {

/// Dropping calls no driver: by then the stream may be destroyed or capturing,
/// the driver shut down, or the process a fork's child. A later call frees what
/// was dropped. Thread-safe, also in the child of a fork.
class Garbage {
public:
  struct Item {
    Pointer memory = 0;
    uint64_t bytes = 0;
    Module module = nullptr;
    /// The one stream that may still use it, if only one may.
    std::optional<StreamId> stream;
  };

  void add(Item item);
  /// Says that a second stream uses the result at `memory`.
  void markShared(Pointer memory);
  bool isEmpty() const;

  /// Frees in the order of `stream` what only it may use. If much else is left,
  /// goes on as `collectAll`.
  void collect(const Api &api, Stream stream, std::optional<StreamId> id);
  /// Waits for the whole device first, and frees nothing if that fails, as it
  /// does while any stream captures a graph.
  bool collectAll(const Api &api, Stream stream);

private:
  // Under `lockPools`.
  std::vector<Item> items;
  std::set<Pointer> shared;
};

} // namespace mlir::tx::runtime::cuda

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_CUDA_CUDAGARBAGE_H
