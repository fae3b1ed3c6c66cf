// One call of a GPU model: its context, its handles, its status and its error.

#include "Runtime/GpuExecutor.h"

#include "Buffer.h"
#include "Residents.h"
#include "Runtime/ThreadPool.h"
#include "Support/Message.h"

#include <algorithm>
#include <cassert>
#include <new>
#include <string_view>
#include <utility>

namespace mlir::tx::runtime {

using Side = Buffer::Side;

static Side getSide(bool isOnDevice) {
  return isOnDevice ? Side::Device : Side::Host;
}

static std::string describeCheck(const char *source, const char *message,
                                 const int64_t *values) {
  return std::string(source) + ": " +
         formatMessage(message, [&](size_t k) { return values[k]; });
}

namespace {
struct Handle : Buffer {
  using Buffer::Buffer;

  /// Its copy on the device is among the residents.
  bool isConstant = false;
};

/// Owns every handle that the entry point has not released.
class GpuCall : public TxGpuContext {
public:
  GpuCall(ThreadPool &threads, const Memories &memories, Residents &residents)
      : TxGpuContext{{onAllocate, onRelease, onParallelFor, onFail,
                      threads.getThreadCount()},
                     onGetConstant,
                     onMap,
                     onRead,
                     onLaunch},
        threads(threads), memories(memories), residents(residents) {}
  GpuCall(const GpuCall &) = delete;
  GpuCall &operator=(const GpuCall &) = delete;

  Failure run(TxEntry entry, std::span<const GpuArgument> inputs,
              std::span<const GpuArgument> outputs,
              std::vector<std::shared_ptr<void>> &results) {
    std::vector<TxBuffer> buffers;
    buffers.reserve(inputs.size() + outputs.size());
    for (auto [buffer, bytes, isOnDevice] : inputs) {
      Handle &handle = addHandle(bytes);
      if (Failure failure =
              handle.borrowInput(getSide(isOnDevice), buffer.data))
        return failure;
      buffers.push_back({&handle, buffer.sizes});
    }
    for (auto [buffer, bytes, isOnDevice] : outputs) {
      Handle *handle = buffer.data ? &addHandle(bytes) : nullptr;
      if (handle)
        handle->borrowOutput(getSide(isOnDevice), buffer.data);
      buffers.push_back({handle, buffer.sizes});
    }

    TxBuffer *written = buffers.data() + inputs.size();
    int32_t code = entry(&base, buffers.data(), written);
    // What went wrong on the host may follow from a check that failed earlier.
    if (Failure failure = readStatus(); failure && (hasFailedCheck || !error))
      return failure;
    if (code != 0 && isHeapFull && !error)
      return "out of memory";
    if (code != 0)
      return error.value_or("the model failed with status " +
                            std::to_string(code));

    results.resize(outputs.size());
    for (size_t k = 0; k < outputs.size(); ++k)
      if (Failure failure =
              deliver(asHandle(written[k].data), outputs[k], results[k]))
        return failure;
    return {};
  }

private:
  Handle &addHandle(uint64_t bytes, const char *source = nullptr) {
    return *handles.emplace_back(
        std::make_unique<Handle>(memories, bytes, source));
  }

  Failure deliver(Handle &handle, const GpuArgument &output,
                  std::shared_ptr<void> &result) {
    if (void *data = output.buffer.data) {
      result = std::shared_ptr<void>(std::shared_ptr<void>(), data);
      return handle.deliverOutput(getSide(output.isOnDevice), data);
    }
    Side side = getSide(memories.placement.keepsResultsOnDevice);
    if (Failure failure = handle.use(side, /*writes=*/false))
      return failure;
    result = handle.detach(side);
    return {};
  }

  /// Waits for the device only if a kernel may have written the status since
  /// the last look.
  Failure readStatus() {
    if (!statusBuffer)
      return {};
    if (Failure failure = statusBuffer->use(Side::Host, /*writes=*/false))
      return failure;
    if (status.check == 0)
      return {};
    assert(status.check <= program->checkCount && "not one of the checks");
    hasFailedCheck = true;
    if (status.check == TX_GPU_LOOPS_CUT)
      return "the driver has ended a kernel's loops early, as lavapipe does "
             "after 65,535 iterations in one thread: use a GPU, or the device "
             "cpu";
    const TxGpuCheck &check = program->checks[status.check - 1];
    return describeCheck(check.source, check.message, status.values);
  }

  Failure getStatusAddress(DeviceAddress &address) {
    if (program->checkCount == 0 && !memories.queue.mayCutLoops())
      return {};
    if (!statusBuffer) {
      statusBuffer = &addHandle(sizeof(status));
      if (Failure failure = statusBuffer->borrowInput(Side::Host, &status))
        return failure;
    }
    return getAddress(*statusBuffer, /*writes=*/true, address);
  }

  Failure getAddress(Handle &handle, bool writes, DeviceAddress &address) {
    if (handle.isConstant)
      return residents.getConstant(memories, handle.getHostAddress(),
                                   handle.getBytes(), address);
    Failure failure = handle.use(Side::Device, writes);
    address = handle.getDeviceAddress();
    return failure;
  }

  Failure launchKernel(int64_t kernel, int64_t blocks,
                       const int64_t *arguments) {
    if (Failure failure =
            loaded ? Failure()
                   : residents.getProgram(memories.queue, *program, loaded))
      return failure;
    std::string_view letters = program->kernels[kernel].parameters;
    words.assign(2, 0);
    if (Failure failure = getStatusAddress(words[1]))
      return failure;
    for (char letter : letters) {
      uint64_t &word = words.emplace_back(*arguments++);
      if (letter == 's')
        continue;
      if (Failure failure =
              getAddress(asHandle(toPointer(word)), letter == 'w', word))
        return failure;
    }

    for (int64_t first = 0, count = 0; first < blocks; first += count) {
      count = std::min(blocks - first, memories.queue.getMaxBlocks());
      words[0] = first;
      if (Failure failure =
              memories.queue.launch(*loaded, kernel, count, words))
        return failure;
    }
    return {};
  }

  /// Returns whether `step` succeeds. The first failure is the one to report,
  /// and no exception may pass through generated code.
  template <typename Step>
  bool attempt(Step step) {
    try {
      Failure failure = step();
      if (!failure)
        return true;
      if (!error)
        error = std::move(failure);
    } catch (const std::bad_alloc &) {
      isHeapFull = true;
    }
    return false;
  }

  static Handle &asHandle(void *handle) {
    return *static_cast<Handle *>(handle);
  }
  static GpuCall &from(TxGpuContext *context) {
    return *static_cast<GpuCall *>(context);
  }
  static GpuCall &from(TxContext *context) {
    return from(reinterpret_cast<TxGpuContext *>(context));
  }

  static void *onAllocate(TxContext *context, uint64_t bytes,
                          const char *source) {
    GpuCall &call = from(context);
    Handle *handle = nullptr;
    call.attempt([&] {
      handle = &call.addHandle(bytes, source);
      return Failure();
    });
    return handle;
  }

  static void onRelease(TxContext *context, void *handle) {
    [[maybe_unused]] size_t count =
        std::erase_if(from(context).handles,
                      [&](const auto &each) { return each.get() == handle; });
    assert(count == 1 && "not a live handle of this call");
  }

  static void onParallelFor(TxContext *context, TxTask task, void *closure,
                            int64_t count, int64_t cost) {
    from(context).threads.parallelFor(task, closure, count, cost);
  }

  static void onFail(TxContext *context, const char *source,
                     const char *message, const int64_t *values) {
    from(context).attempt(
        [&] { return describeCheck(source, message, values); });
  }

  static void *onGetConstant(TxGpuContext *context, const void *data,
                             uint64_t bytes) {
    GpuCall &call = from(context);
    // A loop may ask again and again.
    for (const std::unique_ptr<Handle> &handle : call.handles)
      if (handle->isConstant && handle->getHostAddress() == data &&
          handle->getBytes() == bytes)
        return handle.get();
    Handle *handle = nullptr;
    bool isAdded = call.attempt([&] {
      handle = &call.addHandle(bytes);
      handle->isConstant = bytes != 0;
      return handle->borrowInput(Side::Host, const_cast<void *>(data));
    });
    return isAdded ? handle : nullptr;
  }

  static void *onMap(TxGpuContext *context, void *data, int32_t writes) {
    GpuCall &call = from(context);
    Handle &handle = asHandle(data);
    bool isMapped = call.attempt([&] {
      Failure failure = call.readStatus();
      return failure ? failure : handle.use(Side::Host, writes);
    });
    return isMapped ? handle.getHostAddress() : nullptr;
  }

  static int32_t onRead(TxGpuContext *context, void *data, uint64_t offset,
                        uint64_t bytes, void *target) {
    GpuCall &call = from(context);
    return !call.attempt([&] {
      Failure failure = call.readStatus();
      return failure ? failure : asHandle(data).read(offset, bytes, target);
    });
  }

  static int32_t onLaunch(TxGpuContext *context, const TxGpuProgram *program,
                          int64_t kernel, int64_t blocks,
                          const int64_t *arguments) {
    GpuCall &call = from(context);
    assert((!call.program || call.program == program) && "a second program");
    call.program = program;
    return blocks > 0 && !call.attempt([&] {
      return call.launchKernel(kernel, blocks, arguments);
    });
  }

  ThreadPool &threads;
  const Memories &memories;
  Residents &residents;
  std::vector<std::unique_ptr<Handle>> handles;
  Failure error;
  bool isHeapFull = false;

  const TxGpuProgram *program = nullptr;
  LoadedProgram *loaded = nullptr;
  /// The parameters of the current launch.
  std::vector<uint64_t> words;

  TxGpuStatus status = {};
  /// Null until a kernel that may write the status is launched.
  Handle *statusBuffer = nullptr;
  bool hasFailedCheck = false;
};
} // namespace

static Failure openQueue(GpuApi api, const TxPlacement &placement,
                         bool hasDeviceTensors, std::unique_ptr<Queue> &queue) {
  if (api == GpuApi::Cuda)
    return openCudaQueue(placement.ordinal, placement.stream, queue);
  if (hasDeviceTensors || placement.keepsResultsOnDevice || placement.stream ||
      placement.allocator)
    return "a Vulkan model takes only tensors on the host, and no stream or "
           "allocator";
  return openVulkanQueue(placement.ordinal, queue);
}

GpuExecutor::GpuExecutor(GpuApi api, TxEntry entry)
    : api(api), entry(entry), residents(std::make_unique<ResidentsByDevice>()) {
}

GpuExecutor::~GpuExecutor() = default;

CallResult GpuExecutor::call(Runtime &runtime,
                             std::span<const GpuArgument> inputs,
                             std::span<const GpuArgument> outputs,
                             const TxPlacement &placement) const {
  bool hasDeviceTensors =
      std::ranges::any_of(inputs, &GpuArgument::isOnDevice) ||
      std::ranges::any_of(outputs, &GpuArgument::isOnDevice);
  CallResult result;
  std::unique_ptr<Queue> queue;
  result.error = openQueue(api, placement, hasDeviceTensors, queue);
  if (result.error)
    return result;
  Memories memories{runtime.getMemory(), *queue, placement};
  std::shared_ptr<Residents> kept = residents->get(placement.ordinal, *queue);
  GpuCall call(runtime.getThreads(), memories, *kept);
  result.error = call.run(entry, inputs, outputs, result.outputs);
  if (result.error)
    result.outputs.clear();
  return result;
}

} // namespace mlir::tx::runtime
