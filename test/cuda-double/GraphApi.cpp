// The driver's functions that capture and replay graphs.

#include "Driver.h"

#include <utility>

using namespace mlir::tx::cuda_double;

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  std::swap(*mode, Driver::getCaptureMode());
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
  return Driver::enterStream(handle, [&](Driver &driver, Stream &stream) {
    if (stream.capture ||
        &stream == driver.contexts[stream.device].defaultStream)
      return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    stream.capture = {mode, std::this_thread::get_id(), {}, {}};
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
  return Driver::enterContext([&](Driver &driver, Context &context) {
    Stream *stream = driver.findStream(handle, context);
    if (!stream)
      return CUDA_ERROR_INVALID_HANDLE;
    if (stream == context.defaultStream)
      for (const Stream &other : driver.streams)
        if (other.capture && other.isBlocking && other.device == context.device)
          return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    *status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (stream->capture)
      *status = stream->capture->isRuined ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                          : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
  return Driver::enterContext([&](Driver &driver, Context &context) {
    Stream *stream = driver.findStream(handle, context);
    if (!stream || !stream->capture)
      return CUDA_ERROR_ILLEGAL_STATE;
    Capture capture = *std::exchange(stream->capture, std::nullopt);
    if (capture.isRuined)
      return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    *graph =
        driver.graphs.add(std::make_unique<Graph>(std::move(capture.graph)));
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *instance, CUgraph graph,
                                     unsigned long long flags) {
  *instance = reinterpret_cast<CUgraphExec>(graph);
  return flags ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream handle) {
  return Driver::enterStream(handle, [&](Driver &driver, Stream &stream) {
    Graph *graph = driver.graphs.find(reinterpret_cast<CUgraph>(instance));
    if (!graph)
      return CUDA_ERROR_INVALID_HANDLE;
    for (const std::function<void()> &work : *graph)
      driver.enqueue(stream, work);
    return CUDA_SUCCESS;
  });
}
