// Locks the driver, and keeps the order of its streams.

#include "Driver.h"

#include <cstdio>
#include <cstdlib>
#include <string>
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
    if (!driver.isInitialized)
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
    Stream *stream = driver.streams.find(handle);
    if (!handle || handle == CU_STREAM_LEGACY) {
      stream = context.defaultStream;
    } else if (handle == CU_STREAM_PER_THREAD) {
      thread_local auto *own = new std::map<int, Stream *>;
      if (!own->contains(context.device))
        (*own)[context.device] = driver.addStream(context.device, true);
      stream = (*own)[context.device];
    }
    if (!stream || stream->device != context.device)
      return CUDA_ERROR_INVALID_HANDLE;
    return body(driver, *stream);
  });
}

std::vector<Context *> &Driver::getContextStack() {
  thread_local auto *stack = new std::vector<Context *>;
  return *stack;
}

Stream *Driver::addStream(int device, bool isBlocking) {
  return streams.find(
      streams.add(std::make_unique<Stream>(device, isBlocking)));
}

void Driver::enqueue(Stream &stream, std::function<void()> work) {
  Stream *defaultStream = contexts.at(stream.device).defaultStream;
  for (auto &[handle, other] : streams.objects)
    if (other.get() != &stream && other->device == stream.device &&
        other->isBlocking && stream.isBlocking &&
        (&stream == defaultStream || other.get() == defaultStream))
      stream.queue.emplace_back(
          [event = Event{other.get(), other->getEnd()}] { event.await(); });
  stream.queue.push_back(std::move(work));
}

void Driver::runAll() {
  for (auto &[handle, stream] : streams.objects)
    stream->runUntil(stream->getEnd());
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
