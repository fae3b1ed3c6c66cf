// The work of one call on a CUDA stream.

#include "CudaDevice.h"
#include "Runtime/GpuExecutor.h"

#include <array>

namespace mlir::tx::runtime::cuda {

/// `CU_STREAM_LEGACY`, which is the null stream, and `CU_STREAM_PER_THREAD`.
static constexpr DeviceAddress kLegacyStream = 1;
static constexpr DeviceAddress kPerThreadStream = 2;

/// The legacy stream is never destroyed, so any driver can tell it from others.
static constexpr StreamId kLegacyStreamId = ~StreamId(0);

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
  ~CudaProgram() override {
    device.getGarbage().add({0, bytes, module, std::nullopt});
  }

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
    std::unique_ptr<CudaQueue> opened(new CudaQueue(*device, toStream(stream)));
    if (Failure failure = opened->begin())
      return failure;
    queue = std::move(opened);
    return {};
  }

  /// A queue that comes after a call with `placement`, on whichever thread that
  /// ran. The legacy stream waits for the default streams of all threads.
  static Failure openAfter(const TxPlacement &placement,
                           std::unique_ptr<CudaQueue> &queue) {
    bool isPerThread = toAddress(placement.stream) == kPerThreadStream;
    return open(placement.ordinal, isPerThread ? nullptr : placement.stream,
                queue);
  }

  Failure load(const TxGpuProgram &program,
               std::unique_ptr<LoadedProgram> &loaded) override {
    std::array<char, 2048> log = {};
    std::array options = {kErrorLog, kErrorLogSize};
    std::array<void *, 2> values = {log.data(), toPointer(log.size() - 1)};
    Module module = nullptr;
    Result loading = api.loadModule(&module, program.code, options.size(),
                                    options.data(), values.data());
    if (loading == kPtxTooNew)
      return "this model has a kernel with more than 512 parameters, which "
             "needs a driver for CUDA 12.1 or later";
    if (Failure failure = device.check(loading, "load the kernels"))
      return *failure + (log[0] ? ": " : "") + log.data();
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
    if (result == kOutOfMemory && !isCapturing &&
        device.getGarbage().collectAll(api, stream))
      result = api.allocate(&memory, bytes, device.getPool(), stream);
    if (result == kOutOfMemory)
      return "out of memory: cannot allocate " + std::to_string(bytes) +
             " bytes on " + device.getName();
    if (result == kSuccess)
      address = memory;
    return device.check(result, "allocate memory");
  }

  void release(DeviceAddress address) override { api.release(address, stream); }

  std::shared_ptr<void> detach(DeviceAddress address, uint64_t bytes,
                               Users users) override {
    // What is allocated during a capture belongs to the graph.
    if (isCapturing)
      return {std::shared_ptr<void>(), toPointer(address)};
    Garbage::Item item{address, bytes, nullptr,
                       users == Users::AnyStream ? std::nullopt
                                                 : getStreamId()};
    return {toPointer(address), [&garbage = device.getGarbage(), item](void *) {
              garbage.add(item);
            }};
  }

  Failure upload(DeviceAddress target, const void *source,
                 uint64_t bytes) override {
    // A graph reads the source whenever it is replayed.
    if (isCapturing)
      source = device.keepForGraph(source, bytes);
    if (Result result = api.upload(target, source, bytes, stream))
      return device.check(result, "copy from the host");
    return isCapturing || isStaged(source) ? Failure() : wait();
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
    device.getGarbage().markShared(result);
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
      : device(device), api(device.getApi()), scope(api, device.getContext()),
        stream(stream) {}

  Failure begin() {
    if (Failure failure = device.check(scope.getResult(), "enter its context"))
      return failure;
    Enum status = kNotCapturing;
    Result result = api.getCaptureStatus(stream, &status);
    // Using the stream would ruin that capture, but asking does not.
    if (result == kWouldJoinCapture)
      return "the default stream cannot be used while a blocking stream "
             "captures a CUDA graph: give the call a stream";
    if (Failure failure = device.check(result, "use the stream"))
      return failure;
    isCapturing = status != kNotCapturing;
    if (!isCapturing && !device.getGarbage().isEmpty())
      device.getGarbage().collect(api, stream, getStreamId());
    return {};
  }

  /// Absent if the stream cannot be told from others. Not during a capture.
  std::optional<StreamId> getStreamId() const {
    if (!stream)
      return kLegacyStreamId;
    StreamId id = 0;
    if (toAddress(stream) == kPerThreadStream || !api.getStreamId ||
        api.getStreamId(stream, &id) != kSuccess)
      return std::nullopt;
    return id;
  }

  /// The driver would refuse too, but it would also ruin the capture.
  Failure checkMayWait() const {
    if (!isCapturing)
      return {};
    return "the call cannot be captured in a CUDA graph, because it waits for "
           "the device: it has run-time checks, needs results on the host, or "
           "is the first to need a constant";
  }

  /// Whether an upload has read `data` when it returns. Memory that the device
  /// can read for itself, it reads later.
  bool isStaged(const void *data) const {
    if (device.readsPageableMemory())
      return false;
    Enum attribute = kMemoryType, type = 0;
    void *value = &type;
    return api.getPointerAttributes(1, &attribute, &value, toAddress(data)) ==
               kSuccess &&
           type == 0;
  }

  Device &device;
  const Api &api;
  ContextScope scope;
  Stream stream;
  bool isCapturing = false;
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
  Failure failure = CudaQueue::openAfter(placement, queue);
  if (failure || bytes == 0)
    return failure;
  return queue->download(target, toAddress(source), 0, bytes);
}

Failure runtime::shareCudaResult(const TxPlacement &placement, const void *data,
                                 void *consumer) {
  std::unique_ptr<CudaQueue> queue;
  if (Failure failure = CudaQueue::openAfter(placement, queue))
    return failure;
  return queue->share(toAddress(data), cuda::toStream(consumer));
}
