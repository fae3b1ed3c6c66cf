// The driver's functions for devices and contexts.

#include "Driver.h"

#include <cstdlib>
#include <string_view>
#include <unistd.h>

using namespace mlir::tx::cuda_double;

static int countDevices() {
  const char *visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible && !*visible ? 0 : getSetting("DEVICES", 1);
}

static CUresult enterDevice(int device,
                            const std::function<CUresult(Driver &)> &body) {
  return Driver::enter([&](Driver &driver) {
    if (!driver.isInitialized())
      return CUDA_ERROR_NOT_INITIALIZED;
    if (device < 0 || device >= countDevices())
      return CUDA_ERROR_INVALID_DEVICE;
    return body(driver);
  });
}

template <typename Number>
static CUresult answer(int device, Number *target, uint64_t value) {
  return enterDevice(device, [&](Driver &) {
    *target = value;
    return CUDA_SUCCESS;
  });
}

CUresult cuDriverGetVersion(int *version) {
  *version = getVersion();
  return CUDA_SUCCESS;
}

/// Only NVIDIA's runtime library looks functions up this way. It is told that
/// there is no device, which keeps PyTorch and its like off the double.
CUresult cuGetProcAddress(const char *name, void **function, int, cuuint64_t,
                          CUdriverProcAddressQueryResult *status) {
  *function = reinterpret_cast<void *>(+[] { return CUDA_ERROR_NO_DEVICE; });
  if (std::string_view(name) == "cuGetProcAddress")
    *function = reinterpret_cast<void *>(&cuGetProcAddress);
  if (std::string_view(name) == "cuDriverGetVersion")
    *function = reinterpret_cast<void *>(&cuDriverGetVersion);
  if (status)
    *status = CU_GET_PROC_ADDRESS_SUCCESS;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  static const auto *texts = new std::map<CUresult, const char *>{
      {CUDA_SUCCESS, "no error"},
      {CUDA_ERROR_INVALID_VALUE, "invalid argument"},
      {CUDA_ERROR_OUT_OF_MEMORY, "out of memory"},
      {CUDA_ERROR_NOT_INITIALIZED, "not initialized"},
      {CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected"},
      {CUDA_ERROR_INVALID_DEVICE, "invalid device"},
      {CUDA_ERROR_INVALID_CONTEXT, "invalid context"},
      {CUDA_ERROR_INVALID_PTX, "invalid PTX"},
      {CUDA_ERROR_INVALID_HANDLE, "invalid handle"},
      {CUDA_ERROR_NOT_FOUND, "no such symbol"},
      {CUDA_ERROR_LAUNCH_FAILED, "a fault, which the double has printed"},
      {CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "not allowed during a capture"},
      {CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "the capture is ruined"},
      {CUDA_ERROR_NOT_SUPPORTED, "not supported by the double"}};
  *text = texts->contains(error) ? texts->at(error) : nullptr;
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned flags) {
  return Driver::enter([&](Driver &driver) {
    if (flags)
      return CUDA_ERROR_INVALID_VALUE;
    if (countDevices() == 0)
      return CUDA_ERROR_NO_DEVICE;
    driver.process = driver.process.value_or(getpid());
    return driver.isInitialized() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
  });
}

CUresult cuDeviceGetCount(int *count) {
  return answer(0, count, countDevices());
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return answer(ordinal, device, ordinal);
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
  return answer(device, bytes, getTotalMemory());
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice device) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return answer(device, value, getCapability() / 10);
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    return answer(device, value, getCapability() % 10);
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    return answer(device, value, getMaxGrid());
  case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
    return answer(device, value, getSetting("POOLS", 1));
  case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES:
    return answer(device, value, usesHostPageTables());
  default:
    return CUDA_ERROR_NOT_SUPPORTED;
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return enterDevice(device, [&](Driver &driver) {
    if (!driver.contexts.contains(device))
      driver.contexts[device] = {device, driver.addStream(device, true), {}};
    log("open");
    ++driver.contexts[device].retainCount;
    *context = reinterpret_cast<CUcontext>(&driver.contexts[device]);
    return CUDA_SUCCESS;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return enterDevice(device, [&](Driver &driver) {
    if (!driver.contexts.contains(device) ||
        driver.contexts[device].retainCount == 0)
      return CUDA_ERROR_INVALID_CONTEXT;
    log("close");
    --driver.contexts[device].retainCount;
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxPushCurrent(CUcontext handle) {
  return Driver::enter([&](Driver &driver) {
    for (auto &[device, context] : driver.contexts) {
      if (handle == reinterpret_cast<CUcontext>(&context) &&
          context.retainCount > 0) {
        Driver::getContextStack().push_back(&context);
        return CUDA_SUCCESS;
      }
    }
    return CUDA_ERROR_INVALID_CONTEXT;
  });
}

CUresult cuCtxPopCurrent(CUcontext *handle) {
  return Driver::enterContext([&](Driver &, Context &context) {
    if (handle)
      *handle = reinterpret_cast<CUcontext>(&context);
    Driver::getContextStack().pop_back();
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxSynchronize() {
  return Driver::enterContext([](Driver &driver, Context &context) {
    if (driver.ruinCaptures([&](const Stream &stream) {
          return stream.device == context.device;
        }))
      return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    driver.runAll();
    return driver.finishWait();
  });
}
