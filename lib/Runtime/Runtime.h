// Threads, memory and errors for generated code. Does not depend on LLVM.

#ifndef TENSOR_OPT_LIB_RUNTIME_RUNTIME_H
#define TENSOR_OPT_LIB_RUNTIME_RUNTIME_H

#include "tensor-opt-c/Library.h"
#include "tensor-opt-c/Runtime.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace mlir::tx::runtime {

class MemoryPool;
class ThreadPool;

/// The outcome of one call of an entry point.
struct CallResult {
  /// The data of each output. It owns all but the caller's own buffers, and may
  /// outlive the runtime. Empty after an error.
  std::vector<std::shared_ptr<void>> outputs;
  /// "<source>: <message>".
  std::optional<std::string> error;
};

/// Safe to use from several threads, and in the child of a fork.
class Runtime {
public:
  static constexpr unsigned kMaxThreads = 1024;

  /// `threads` counts the caller; 0 takes every CPU that the process may use.
  explicit Runtime(unsigned threads = 0);
  /// Takes memory and threads from `host`, as far as that has them.
  explicit Runtime(const TxHost &host);
  ~Runtime();

  unsigned getThreadCount() const;
  ThreadPool &getThreads() { return *threads; }
  const std::shared_ptr<MemoryPool> &getMemory() { return memory; }

  /// The arguments are those of `TxEntry`. If it throws `std::bad_alloc`, the
  /// call has left nothing behind.
  CallResult call(TxEntry entry, std::span<const TxBuffer> inputs,
                  std::span<TxBuffer> outputs);

private:
  std::unique_ptr<ThreadPool> threads;
  std::shared_ptr<MemoryPool> memory;
};

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_RUNTIME_H
