// Locks the driver, and keeps the order of its streams.

#include "Driver.h"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>
#include <utility>

namespace mlir::tx::cuda_double {

void Stream::runUntil(uint64_t end) {
  while (done < end) {
    queue.front()();
    queue.pop_front();
    ++done;
  }
}

CUresult Driver::enter(const std::function<CUresult(Driver &)> &body) {
  // A client's static destructors may still call.
  static auto *driver = new Driver;
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  return body(*driver);
}

CUresult
Driver::enterContext(const std::function<CUresult(Driver &, Context &)> &body) {
  return enter([&](Driver &driver) {
    if (!driver.isInitialized())
      return CUDA_ERROR_NOT_INITIALIZED;
    if (getContextStack().empty())
      return CUDA_ERROR_INVALID_CONTEXT;
    return body(driver, *getContextStack().back());
  });
}

CUresult
Driver::enterStream(CUstream handle,
                    const std::function<CUresult(Driver &, Stream &)> &body) {
  return enterContext([&](Driver &driver, Context &context) {
    Stream *stream = driver.findStream(handle, context);
    if (!stream)
      return CUDA_ERROR_INVALID_HANDLE;
    if (stream == context.defaultStream &&
        driver.ruinCaptures([&](const Stream &other) {
          return other.isBlocking && other.device == context.device;
        }))
      return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    if (stream->capture && stream->capture->isRuined)
      return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    return body(driver, *stream);
  });
}

bool Driver::isInitialized() const { return process == getpid(); }

Stream *Driver::findStream(CUstream handle, Context &context) {
  if (!handle || handle == CU_STREAM_LEGACY)
    return context.defaultStream;
  if (handle == CU_STREAM_PER_THREAD) {
    thread_local auto *own = new std::map<int, Stream *>;
    if (!own->contains(context.device))
      (*own)[context.device] = addStream(context.device, true);
    return (*own)[context.device];
  }
  auto found = streamHandles.find(handle);
  return found == streamHandles.end() || found->second->device != context.device
             ? nullptr
             : found->second;
}

CUstreamCaptureMode &Driver::getCaptureMode() {
  thread_local CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  return mode;
}

std::vector<Context *> &Driver::getContextStack() {
  thread_local auto *stack = new std::vector<Context *>;
  return *stack;
}

Stream *Driver::addStream(int device, bool isBlocking) {
  return &streams.emplace_back(device, isBlocking);
}

void Driver::enqueue(Stream &stream, std::function<void()> work) {
  if (stream.capture)
    return stream.capture->graph.push_back(std::move(work));
  Stream *defaultStream = contexts.at(stream.device).defaultStream;
  for (Stream &other : streams)
    if (&other != &stream && other.device == stream.device &&
        other.isBlocking && stream.isBlocking &&
        (&stream == defaultStream || &other == defaultStream))
      stream.queue.emplace_back(
          [event = Event{&other, other.getEnd()}] { event.await(); });
  stream.queue.push_back(std::move(work));
}

void Driver::runAll() {
  for (Stream &stream : streams)
    stream.runUntil(stream.getEnd());
}

bool Driver::ruinCaptures(const std::function<bool(const Stream &)> &forbids) {
  bool isForbidden = false;
  for (Stream &stream : streams)
    if (stream.capture && forbids(stream))
      isForbidden = stream.capture->isRuined = true;
  return isForbidden;
}

CUresult Driver::checkUnsafeCall() {
  CUstreamCaptureMode own = getCaptureMode();
  auto forbids = [&](const Stream &stream) {
    CUstreamCaptureMode mode = stream.capture->mode;
    if (stream.capture->thread == std::this_thread::get_id())
      return mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return mode == CU_STREAM_CAPTURE_MODE_GLOBAL && own == mode;
  };
  return own != CU_STREAM_CAPTURE_MODE_RELAXED && ruinCaptures(forbids)
             ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED
             : CUDA_SUCCESS;
}

void Driver::recordFault(const llvm::Twine &message) {
  std::fprintf(stderr, "CUDA double: %s\n", message.str().c_str());
  fault = CUDA_ERROR_LAUNCH_FAILED;
}

CUresult Driver::finishWait() {
  log("wait");
  return std::exchange(fault, CUDA_SUCCESS);
}

uint64_t getSetting(const char *name, uint64_t otherwise) {
  const char *value = std::getenv((std::string("CUDA_DOUBLE_") + name).c_str());
  return value ? std::strtoull(value, nullptr, 10) : otherwise;
}

void log(const llvm::Twine &line) {
  const char *path = std::getenv("CUDA_DOUBLE_LOG");
  if (std::FILE *file = path ? std::fopen(path, "a") : nullptr) {
    std::fprintf(file, "%s\n", line.str().c_str());
    std::fclose(file);
  }
}

} // namespace mlir::tx::cuda_double
