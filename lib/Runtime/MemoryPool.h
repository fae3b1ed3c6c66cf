// The memory behind `TxContext::allocate`.

#ifndef TENSOR_OPT_LIB_RUNTIME_MEMORYPOOL_H
#define TENSOR_OPT_LIB_RUNTIME_MEMORYPOOL_H

#include "tensor-opt-c/Library.h"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace mlir::tx::runtime {

/// Keeps released blocks for later requests, because faulting in fresh pages
/// costs as much as the kernel that fills them. Thread-safe, and never throws
/// once it is made.
class MemoryPool {
public:
  struct Block {
    void *data = nullptr;
    size_t capacity = 0;
  };

  static constexpr size_t kAlignment = 64;
  static constexpr size_t kMaxIdleBlocks = 256;
  static constexpr size_t kDefaultMaxIdleBytes = size_t(1) << 30;

  explicit MemoryPool(size_t maxIdleBytes = kDefaultMaxIdleBytes);
  /// If `host` has an allocator, passes everything on to that.
  explicit MemoryPool(const TxHost &host);
  MemoryPool(const MemoryPool &) = delete;
  MemoryPool &operator=(const MemoryPool &) = delete;
  ~MemoryPool();

  /// At least `bytes` of uninitialized memory. `data` is null if there is none.
  Block allocate(uint64_t bytes);

  /// Takes `block` back, and frees the longest idle blocks beyond the limits.
  void release(Block block);

  size_t getIdleBytes() const;

private:
  Block takeIdle(size_t capacity);
  Block takeOutgrown(size_t capacity);
  Block takeOldest();
  Block keepOrEvict(Block block);
  /// Needs the lock. An empty block if `position` is the end.
  Block remove(std::vector<Block>::iterator position);
  void freeIdle();

  TxHost host = {};
  size_t maxIdleBytes;
  size_t idleBytes = 0;
  /// In order of release, with room for `kMaxIdleBlocks`.
  std::vector<Block> idle;
};

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_MEMORYPOOL_H
