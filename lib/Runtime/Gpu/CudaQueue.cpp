// The work of one call on a CUDA stream.

#include "CudaDevice.h"
#include "Runtime/GpuExecutor.h"

#include <array>

namespace mlir::tx::runtime::cuda {

/// `CU_STREAM_LEGACY`, which is the null stream, and `CU_STREAM_PER_THREAD`.
static constexpr DeviceAddress kLegacyStream = 1;
static constexpr DeviceAddress kPerThreadStream = 2;

static Stream toStream(void *handle) {
  return toAddress(handle) == kLegacyStream ? nullptr
                                            : static_cast<Stream>(handle);
}

namespace {
struct CudaProgram : LoadedProgram {
  struct Kernel {
    Function function;
    unsigned threads;
  };

  CudaProgram(Device &device, Module module, uint64_t bytes)
      : device(device), module(module), bytes(bytes) {}
  CudaProgram(const CudaProgram &) = delete;
  CudaProgram &operator=(const CudaProgram &) = delete;
  ~CudaProgram() override { device.discard({0, bytes, module, std::nullopt}); }

  Device &device;
  Module module;
  uint64_t bytes;
  std::vector<Kernel> kernels;
};

/// The device's context is current from `open` until its end.
class CudaQueue : public Queue {
public:
  static Failure open(int32_t ordinal, void *stream,
                      std::unique_ptr<CudaQueue> &queue) {
    Device *device = nullptr;
    if (Failure failure = Device::open(ordinal, device))
      return failure;
    if (Result result = device->getApi().pushContext(device->getContext()))
      return device->check(result, "enter its context");
    queue.reset(new CudaQueue(*device, toStream(stream)));
    if (device->hasGarbage() && !queue->isCapturing())
      device->collectGarbage(queue->stream, /*isUrgent=*/false);
    return {};
  }

  CudaQueue(const CudaQueue &) = delete;
  CudaQueue &operator=(const CudaQueue &) = delete;
  ~CudaQueue() override {
    Context popped = nullptr;
    api.popContext(&popped);
  }

  Failure load(const TxGpuProgram &program,
               std::unique_ptr<LoadedProgram> &loaded) override {
    std::array<char, 2048> log = {};
    std::array options = {kErrorLog, kErrorLogSize};
    std::array<void *, 2> values = {log.data(), toPointer(log.size() - 1)};
    Module module = nullptr;
    if (Result result = api.loadModule(&module, program.code, options.size(),
                                       options.data(), values.data()))
      return *device.check(result, "load the kernels") + (log[0] ? ": " : "") +
             log.data();
    auto own = std::make_unique<CudaProgram>(device, module, program.codeBytes);
    for (const TxGpuKernel &kernel :
         std::span(program.kernels, program.kernelCount)) {
      Function function = nullptr;
      if (Result result = api.getFunction(&function, module, kernel.name))
        return device.check(result, "find a kernel");
      own->kernels.push_back({function, static_cast<unsigned>(kernel.threads)});
    }
    loaded = std::move(own);
    return {};
  }

  Failure allocate(uint64_t bytes, DeviceAddress &address) override {
    Pointer memory = 0;
    Result result = api.allocate(&memory, bytes, device.getPool(), stream);
    if (result == kOutOfMemory && !isCapturing()) {
      device.collectGarbage(stream, /*isUrgent=*/true);
      result = api.allocate(&memory, bytes, device.getPool(), stream);
    }
    if (result == kOutOfMemory)
      return "out of memory: cannot allocate " + std::to_string(bytes) +
             " bytes on " + device.getName();
    address = memory;
    return device.check(result, "allocate memory");
  }

  void release(DeviceAddress address) override { api.release(address, stream); }

  std::shared_ptr<void> detach(DeviceAddress address, uint64_t bytes,
                               Users users) override {
    // What is allocated during a capture belongs to the graph.
    if (isCapturing())
      return {std::shared_ptr<void>(), toPointer(address)};
    Device::Garbage item{address, bytes, nullptr, stream};
    if (users == Users::AnyStream || toAddress(stream) == kPerThreadStream)
      item.stream.reset();
    return {toPointer(address),
            [&owner = device, item](void *) { owner.discard(item); }};
  }

  Failure upload(DeviceAddress target, const void *source,
                 uint64_t bytes) override {
    // A graph reads the source whenever it is replayed.
    if (isCapturing())
      source = device.keepForGraph(source, bytes);
    if (Result result = api.upload(target, source, bytes, stream))
      return device.check(result, "copy from the host");
    return isPinned(source) ? wait() : Failure();
  }

  Failure download(void *target, DeviceAddress source, uint64_t offset,
                   uint64_t bytes) override {
    if (Failure failure = checkMayWait())
      return failure;
    if (Result result = api.download(target, source + offset, bytes, stream))
      return device.check(result, "copy to the host");
    return wait();
  }

  Failure copy(DeviceAddress target, DeviceAddress source,
               uint64_t bytes) override {
    return device.check(api.copy(target, source, bytes, stream), "copy memory");
  }

  int64_t getMaxBlocks() const override { return device.getMaxBlocks(); }

  Failure launch(LoadedProgram &program, int64_t kernel, int64_t blocks,
                 std::span<uint64_t> words) override {
    auto [function, threads] =
        static_cast<CudaProgram &>(program).kernels[kernel];
    parameters.resize(words.size());
    for (size_t k = 0; k < words.size(); ++k)
      parameters[k] = &words[k];
    return device.check(api.launchKernel(function, blocks, 1, 1, threads, 1, 1,
                                         0, stream, parameters.data(), nullptr),
                        "launch a kernel");
  }

  Failure wait() override {
    if (Failure failure = checkMayWait())
      return failure;
    return device.check(api.synchronizeStream(stream), "finish its work");
  }

  Failure share(DeviceAddress result, Stream consumer) {
    if (consumer == stream)
      return {};
    device.markShared(result);
    Event event = nullptr;
    Result outcome = api.createEvent(&event, kEventWithoutTiming);
    if (outcome == kSuccess)
      outcome = api.recordEvent(event, stream);
    if (outcome == kSuccess)
      outcome = api.awaitEvent(consumer, event, 0);
    if (event)
      api.destroyEvent(event);
    return device.check(outcome, "order two streams");
  }

private:
  CudaQueue(Device &device, Stream stream)
      : device(device), api(device.getApi()), stream(stream) {}

  bool isCapturing() {
    if (!captureStatus) {
      captureStatus = kNotCapturing;
      if (stream)
        api.getCaptureStatus(stream, &*captureStatus);
    }
    return captureStatus != kNotCapturing;
  }

  /// The driver would refuse too, but it would also ruin the capture.
  Failure checkMayWait() {
    if (!isCapturing())
      return {};
    return "the call cannot be captured in a CUDA graph, because it waits for "
           "the device: it has run-time checks, needs results on the host, or "
           "is the first to need a constant";
  }

  /// The driver copies pageable memory at once, and other memory later.
  bool isPinned(const void *data) const {
    Enum attribute = kMemoryType, type = 0;
    void *value = &type;
    api.getPointerAttributes(1, &attribute, &value, toAddress(data));
    return type != 0;
  }

  Device &device;
  const Api &api;
  Stream stream;
  std::optional<Enum> captureStatus;
  std::vector<void *> parameters;
};
} // namespace

} // namespace mlir::tx::runtime::cuda

using namespace mlir::tx;
using runtime::Failure;
using runtime::cuda::CudaQueue;

Failure runtime::openCudaQueue(int32_t ordinal, void *stream,
                               std::unique_ptr<Queue> &queue) {
  std::unique_ptr<CudaQueue> opened;
  Failure failure = CudaQueue::open(ordinal, stream, opened);
  queue = std::move(opened);
  return failure;
}

Failure runtime::readCudaMemory(const TxPlacement &placement, void *target,
                                const void *source, uint64_t bytes) {
  std::unique_ptr<CudaQueue> queue;
  Failure failure = CudaQueue::open(placement.ordinal, placement.stream, queue);
  if (failure || bytes == 0)
    return failure;
  return queue->download(target, toAddress(source), 0, bytes);
}

Failure runtime::shareCudaResult(const TxPlacement &placement, const void *data,
                                 void *consumer) {
  std::unique_ptr<CudaQueue> queue;
  if (Failure failure =
          CudaQueue::open(placement.ordinal, placement.stream, queue))
    return failure;
  return queue->share(toAddress(data), cuda::toStream(consumer));
}
