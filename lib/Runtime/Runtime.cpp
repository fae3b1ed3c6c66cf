// One call of an entry point: its context, its allocations and its error.

#include "Runtime.h"

#include "MemoryPool.h"
#include "Support/Message.h"
#include "ThreadPool.h"

#include <algorithm>
#include <cassert>
#include <new>
#include <utility>

namespace mlir::tx::runtime {

namespace {
/// Owns whatever the entry point has allocated and not released. No exception
/// passes through generated code.
class Call : public TxContext {
public:
  Call(ThreadPool &threads, MemoryPool &memory)
      : TxContext{onAllocate, onRelease, onParallelFor, onFail,
                  threads.getThreadCount()},
        threads(threads), memory(memory) {}
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;

  ~Call() {
    for (MemoryPool::Block block : live)
      memory.release(block);
  }

  /// Hands over the allocation at `data`, if there is one.
  MemoryPool::Block take(void *data) {
    auto found = std::ranges::find(live, data, &MemoryPool::Block::data);
    if (found == live.end())
      return {};
    MemoryPool::Block block = std::exchange(*found, live.back());
    live.pop_back();
    return block;
  }

  std::string describeFailure(int32_t status) const {
    if (error)
      return *error;
    if (hasLostError)
      return "out of memory";
    if (refusedBytes)
      return "out of memory: cannot allocate " + std::to_string(*refusedBytes) +
             " bytes";
    return "the model failed with status " + std::to_string(status);
  }

private:
  /// Releases `block` if it cannot be recorded.
  bool adopt(MemoryPool::Block block) {
    try {
      live.push_back(block);
      return true;
    } catch (const std::bad_alloc &) {
      memory.release(block);
      return false;
    }
  }

  static Call &from(TxContext *context) {
    return *static_cast<Call *>(context);
  }

  static void *onAllocate(TxContext *context, uint64_t bytes,
                          const char *source) {
    Call &call = from(context);
    MemoryPool::Block block = call.memory.allocate(bytes);
    if (block.data && call.adopt(block))
      return block.data;
    call.refusedBytes = bytes;
    return nullptr;
  }

  static void onRelease(TxContext *context, void *data) {
    Call &call = from(context);
    MemoryPool::Block block = call.take(data);
    assert(block.data == data && "not a live allocation of this call");
    if (block.data)
      call.memory.release(block);
  }

  static void onParallelFor(TxContext *context, TxTask task, void *closure,
                            int64_t count, int64_t cost) {
    from(context).threads.parallelFor(task, closure, count, cost);
  }

  static void onFail(TxContext *context, const char *source,
                     const char *message, const int64_t *values) {
    Call &call = from(context);
    try {
      call.error = std::string(source) + ": " +
                   formatMessage(message, [&](size_t k) { return values[k]; });
    } catch (const std::bad_alloc &) {
      call.hasLostError = true;
    }
  }

  ThreadPool &threads;
  MemoryPool &memory;
  std::vector<MemoryPool::Block> live;
  std::optional<std::string> error;
  /// There was no memory for the message.
  bool hasLostError = false;
  std::optional<uint64_t> refusedBytes;
};
} // namespace

Runtime::Runtime(unsigned threads)
    : threads(std::make_unique<ThreadPool>(threads)),
      memory(std::make_shared<MemoryPool>()) {}

Runtime::Runtime(const TxHost &host)
    : threads(std::make_unique<ThreadPool>(host)),
      memory(std::make_shared<MemoryPool>(host)) {}

Runtime::~Runtime() = default;

unsigned Runtime::getThreadCount() const { return threads->getThreadCount(); }

CallResult Runtime::call(TxEntry entry, std::span<const TxBuffer> inputs,
                         std::span<TxBuffer> outputs) {
  Call call(*threads, *memory);
  CallResult result;
  if (int32_t status = entry(&call, inputs.data(), outputs.data())) {
    result.error = call.describeFailure(status);
    return result;
  }
  result.outputs.reserve(outputs.size());
  for (const TxBuffer &output : outputs) {
    if (MemoryPool::Block block = call.take(output.data); block.data)
      result.outputs.emplace_back(
          block.data, [pool = memory, block](void *) { pool->release(block); });
    else
      result.outputs.emplace_back(std::shared_ptr<void>(), output.data);
  }
  return result;
}

} // namespace mlir::tx::runtime
