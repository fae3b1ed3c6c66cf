// The driver's functions for streams and events.

#include "Driver.h"

#include <bit>

using namespace mlir::tx::cuda_double;

/// For what a stream cannot do while it captures.
static CUresult checkNotCapturing(Stream &stream) {
  if (!stream.capture)
    return CUDA_SUCCESS;
  stream.capture->isRuined = true;
  return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

/// As on hardware, the handle of a destroyed stream is soon used again.
CUresult cuStreamCreate(CUstream *handle, unsigned flags) {
  return Driver::enterContext([&](Driver &driver, Context &context) {
    uintptr_t number = 0x1000;
    while (driver.streamHandles.contains(std::bit_cast<CUstream>(number)))
      ++number;
    *handle = std::bit_cast<CUstream>(number);
    driver.streamHandles[*handle] =
        driver.addStream(context.device, flags != CU_STREAM_NON_BLOCKING);
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamDestroy(CUstream handle) {
  return Driver::enter([&](Driver &driver) {
    return driver.streamHandles.erase(handle) ? CUDA_SUCCESS
                                              : CUDA_ERROR_INVALID_HANDLE;
  });
}

CUresult cuStreamGetId(CUstream handle, unsigned long long *id) {
  return Driver::enterStream(handle, [&](Driver &, Stream &stream) {
    *id = reinterpret_cast<uintptr_t>(&stream);
    return checkNotCapturing(stream);
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return Driver::enterStream(handle, [](Driver &driver, Stream &stream) {
    if (CUresult result = checkNotCapturing(stream))
      return result;
    if (CUresult result = driver.checkUnsafeCall())
      return result;
    stream.runUntil(stream.getEnd());
    return driver.finishWait();
  });
}

CUresult cuEventCreate(CUevent *handle, unsigned flags) {
  return Driver::enterContext([&](Driver &driver, Context &) {
    if (flags != CU_EVENT_DISABLE_TIMING)
      return CUDA_ERROR_NOT_SUPPORTED;
    *handle = driver.events.add(std::make_unique<Event>());
    return CUDA_SUCCESS;
  });
}

CUresult cuEventDestroy(CUevent handle) {
  return Driver::enter([&](Driver &driver) {
    return driver.events.objects.erase(handle) ? CUDA_SUCCESS
                                               : CUDA_ERROR_INVALID_HANDLE;
  });
}

CUresult cuEventRecord(CUevent eventHandle, CUstream handle) {
  return Driver::enterStream(handle, [&](Driver &driver, Stream &stream) {
    Event *event = driver.events.find(eventHandle);
    if (!event)
      return CUDA_ERROR_INVALID_HANDLE;
    // A capture here has one stream.
    if (CUresult result = checkNotCapturing(stream))
      return result;
    driver.enqueue(stream, [] {});
    *event = {&stream, stream.getEnd()};
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent eventHandle, unsigned) {
  return Driver::enterStream(handle, [&](Driver &driver, Stream &stream) {
    Event *event = driver.events.find(eventHandle);
    if (!event)
      return CUDA_ERROR_INVALID_HANDLE;
    if (CUresult result = checkNotCapturing(stream))
      return result;
    driver.enqueue(stream, [recorded = *event] { recorded.await(); });
    return CUDA_SUCCESS;
  });
}
