// The driver's functions for streams and events.

#include "Driver.h"

using namespace mlir::tx::cuda_double;

CUresult cuStreamCreate(CUstream *handle, unsigned flags) {
  return Driver::enterContext([&](Driver &driver, Context &context) {
    *handle = reinterpret_cast<CUstream>(
        driver.addStream(context.device, flags != CU_STREAM_NON_BLOCKING));
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return Driver::enterStream(handle, [](Driver &driver, Stream &stream) {
    stream.runUntil(stream.getEnd());
    return driver.finishWait();
  });
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
  return Driver::enterStream(handle, [&](Driver &, Stream &) {
    *status = getSetting("CAPTURING", 0) ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                         : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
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
    driver.enqueue(stream, [recorded = *event] { recorded.await(); });
    return CUDA_SUCCESS;
  });
}
