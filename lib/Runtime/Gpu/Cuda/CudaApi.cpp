// Loads and starts the driver.

#include "CudaApi.h"

#include <dlfcn.h>

namespace mlir::tx::runtime::cuda {

/// The first with stream-ordered pools, 11.2.
static constexpr int kMinDriverVersion = 11020;
static constexpr int kCuda12 = 12000;

Failure Api::load() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return std::string("cannot load NVIDIA's driver: ") + dlerror();
  const char *missing = nullptr;
#define TX_CUDA_LOAD(name, symbol, parameters)                                 \
  this->name = reinterpret_cast<decltype(Api::name)>(dlsym(library, #symbol)); \
  missing = this->name ? missing : #symbol;
  TX_CUDA_FUNCTIONS(TX_CUDA_LOAD)
  int version = 0;
  Result result = getVersion ? getVersion(&version) : kNotInitialized;
  if (version >= kCuda12) {
    TX_CUDA_12_FUNCTIONS(TX_CUDA_LOAD)
  }
#undef TX_CUDA_LOAD

  if (result == kStubLibrary)
    return "libcuda.so.1 is the toolkit's stub for linking, and not NVIDIA's "
           "driver: take its folder off LD_LIBRARY_PATH";
  if (result == kSuccess && version < kMinDriverVersion)
    return "NVIDIA's driver supports CUDA " + std::to_string(version / 1000) +
           "." + std::to_string(version % 1000 / 10) +
           ", but 11.2 or later is needed";
  if (missing)
    return std::string("NVIDIA's driver lacks ") + missing;
  return {};
}

Failure Api::start(int32_t ordinal) const {
  int count = 0;
  Result result = init(0);
  if (result == kSuccess)
    result = getDeviceCount(&count);
  if (result == kNotInitialized)
    return "cannot start CUDA: " + describe(result) +
           ", as in the child of a fork whose parent has used it";
  if (result != kSuccess && result != kNoDevice)
    return "cannot start CUDA: " + describe(result);
  if (count == 0)
    return "there is no CUDA device";
  if (ordinal < 0 || ordinal >= count)
    return "there is no CUDA device " + std::to_string(ordinal) +
           ": the driver has " + std::to_string(count);
  return {};
}

std::string Api::describe(Result result) const {
  const char *text = nullptr;
  getErrorString(result, &text);
  return std::string(text ? text : "unknown error") + " (error " +
         std::to_string(result) + ")";
}

ContextScope::ContextScope(const Api &api, Context context)
    : api(api), result(api.pushContext(context)) {
  if (result == kSuccess)
    api.swapCaptureMode(&captureMode);
}

ContextScope::~ContextScope() {
  if (result != kSuccess)
    return;
  api.swapCaptureMode(&captureMode);
  Context popped = nullptr;
  api.popContext(&popped);
}

} // namespace mlir::tx::runtime::cuda
