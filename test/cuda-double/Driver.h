// The state behind the driver's functions. README.md lists the
// environment variables that steer it.

#ifndef TENSOR_OPT_TEST_CUDA_DOUBLE_DRIVER_H
#define TENSOR_OPT_TEST_CUDA_DOUBLE_DRIVER_H

#include "Memory.h"
#include "Module.h"

#include "llvm/ADT/Twine.h"

#include <cuda.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <vector>

namespace mlir::tx::cuda_double {

using Graph = std::vector<std::function<void()>>;

/// The work of a stream that records it, and does not run it.
struct Capture {
  CUstreamCaptureMode mode;
  std::thread::id thread;
  Graph graph;
  std::set<CUdeviceptr> allocations;
  bool isRuined = false;
};

/// Work runs as late as it may, when something waits for it, so that a missing
/// wait shows.
struct Stream {
  Stream(int device, bool isBlocking)
      : device(device), isBlocking(isBlocking) {}

  uint64_t getEnd() const { return done + queue.size(); }
  void runUntil(uint64_t end);

  int device;
  /// Whether it keeps order with the default stream.
  bool isBlocking;
  std::deque<std::function<void()>> queue;
  uint64_t done = 0;
  std::optional<Capture> capture;
};

/// A place in a stream, if it has been recorded.
struct Event {
  void await() const {
    if (stream)
      stream->runUntil(end);
  }

  Stream *stream = nullptr;
  uint64_t end = 0;
};

/// A device's primary context.
struct Context {
  int device;
  Stream *defaultStream;
  /// The size of each allocation that no call has freed.
  std::map<CUdeviceptr, uint64_t> allocations;
  uint64_t usedBytes = 0;
  int64_t retainCount = 0;
};

struct Pool {
  int device;
};

struct Function {
  const Module *module;
  const ptx::Kernel *kernel;
  int device;
};

/// Owns objects whose addresses are handles, and knows a stale one.
template <typename Handle, typename Object>
struct Handles {
  Handle add(std::unique_ptr<Object> object) {
    auto handle = reinterpret_cast<Handle>(object.get());
    objects[handle] = std::move(object);
    return handle;
  }

  Object *find(Handle handle) const {
    auto found = objects.find(handle);
    return found == objects.end() ? nullptr : found->second.get();
  }

  std::map<Handle, std::unique_ptr<Object>> objects;
};

struct Driver {
  /// Calls `body` with the driver locked.
  static CUresult enter(const std::function<CUresult(Driver &)> &body);
  /// Likewise, if the thread has a current context.
  static CUresult
  enterContext(const std::function<CUresult(Driver &, Context &)> &body);
  /// Likewise, if the stream is one of that context.
  static CUresult
  enterStream(CUstream handle,
              const std::function<CUresult(Driver &, Stream &)> &body);

  /// Null if it is not a stream of `context`.
  Stream *findStream(CUstream handle, Context &context);

  /// The calling thread's, with the current one last.
  static std::vector<Context *> &getContextStack();
  static CUstreamCaptureMode &getCaptureMode();
  Stream *addStream(int device, bool isBlocking);
  void enqueue(Stream &stream, std::function<void()> work);
  void runAll();
  /// Ruins each capture that `forbids` a call. Returns whether there was one.
  bool ruinCaptures(const std::function<bool(const Stream &)> &forbids);
  /// For a call that no graph can hold, and that only the relaxed mode allows
  /// beside a capture.
  CUresult checkUnsafeCall();
  /// Prints why queued work has failed, for the next wait to return.
  void recordFault(const llvm::Twine &message);
  /// Returns a fault only once. On hardware it would end the context, and with
  /// it every later test.
  CUresult finishWait();

  /// The child of a fork cannot use its parent's driver, nor start it again.
  bool isInitialized() const;

  /// That which has called `cuInit`.
  std::optional<int> process;
  CUresult fault = CUDA_SUCCESS;
  Memory memory;
  std::map<int, Context> contexts;
  /// A destroyed stream stays, since its work goes on, but loses its handle.
  std::deque<Stream> streams;
  std::map<CUstream, Stream *> streamHandles;
  /// The host's page-locked ranges, by their start.
  std::map<const char *, std::vector<char>> pinned;
  Handles<CUgraph, Graph> graphs;
  Handles<CUmemoryPool, Pool> pools;
  Handles<CUevent, Event> events;
  Handles<CUmodule, Module> modules;
  Handles<CUfunction, Function> functions;
};

/// The number in the variable `CUDA_DOUBLE_<name>`.
uint64_t getSetting(const char *name, uint64_t otherwise);
inline uint64_t getVersion() { return getSetting("VERSION", CUDA_VERSION); }
inline bool usesHostPageTables() { return getSetting("HOST_PAGE_TABLES", 0); }
inline uint64_t getMaxGrid() { return getSetting("MAX_GRID", 0x7fffffff); }
inline uint64_t getCapability() { return getSetting("CAPABILITY", 90); }
inline uint64_t getTotalMemory() { return getSetting("MEMORY", 4ULL << 30); }

/// Appends a line to the file `CUDA_DOUBLE_LOG`.
void log(const llvm::Twine &line);

} // namespace mlir::tx::cuda_double

#endif // TENSOR_OPT_TEST_CUDA_DOUBLE_DRIVER_H
