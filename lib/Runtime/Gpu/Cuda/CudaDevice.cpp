// Opens and closes CUDA's devices.

#include "CudaDevice.h"

#include "Runtime/Fork.h"
#include "Runtime/GpuExecutor.h"

#include <map>
#include <utility>

namespace mlir::tx::runtime::cuda {

/// The PTX is for sm_75.
static constexpr int kMinCapability = 75;

namespace {
struct Registry {
  /// That of the process which has called the driver.
  std::optional<uint64_t> forkDepth;
  std::map<int32_t, Device *> devices;
  int64_t leaseCount = 0;
  /// Held while a device is opened. The rest is under `lockPools`.
  std::mutex openMutex;
};
} // namespace

/// Needs `lockPools`. Never destroyed, since threads may run on at exit.
static Registry &getRegistry() {
  static auto *registry = new Registry;
  return *registry;
}

/// Leaves `device` null if it is not open yet.
static Failure findDevice(int32_t ordinal, Device *&device) {
  auto lock = lockPools();
  Registry &registry = getRegistry();
  if (registry.forkDepth.value_or(getForkDepth()) != getForkDepth())
    return "CUDA cannot be used in the child of a fork, once the parent has "
           "used it: spawn the process instead";
  auto found = registry.devices.find(ordinal);
  device = found == registry.devices.end() ? nullptr : found->second;
  return {};
}

Failure Device::open(int32_t ordinal, Device *&device) {
  if (Failure failure = findDevice(ordinal, device); failure || device)
    return failure;
  Api api = {};
  if (Failure failure = api.load())
    return failure;

  auto lock = lockPools();
  Registry &registry = getRegistry();
  registry.forkDepth = getForkDepth();
  lock.unlock();
  std::scoped_lock opening(registry.openMutex);
  if (Failure failure = findDevice(ordinal, device); failure || device)
    return failure;
  std::unique_ptr<Device> opened(new Device(api, ordinal));
  if (Failure failure = opened->initialize())
    return failure;
  lock.lock();
  device = registry.devices[ordinal] = opened.release();
  return {};
}

Failure Device::initialize() {
  if (Failure failure = api.start(ordinal))
    return failure;
  int major = 0, minor = 0, hasPools = 0;
  Result result = api.getDevice(&handle, ordinal);
  for (auto [value, attribute] : {std::pair(&major, kCapabilityMajor),
                                  {&minor, kCapabilityMinor},
                                  {&hasPools, kHasPools},
                                  {&usesHostPageTables, kUsesHostPageTables},
                                  {&maxBlocks, kMaxGridSize}})
    if (result == kSuccess)
      result = api.getAttribute(value, attribute, handle);
  if (result != kSuccess)
    return check(result, "read its properties");
  if (10 * major + minor < kMinCapability)
    return getName() + " has compute capability " + std::to_string(major) +
           "." + std::to_string(minor) + ", but 7.5 or later is needed";
  if (!hasPools)
    return getName() + " does not support stream-ordered memory pools";
  Context retained = nullptr;
  if (Failure failure = check(api.retainPrimaryContext(&retained, handle),
                              "open its context"))
    return failure;
  context = retained;
  return createPool();
}

/// A pool of our own, since the settings of the default one are everybody's.
Failure Device::createPool() {
  ContextScope scope(api, context);
  PoolProperties properties = {};
  properties.allocationType = kPinnedAllocation;
  properties.locationType = kDeviceLocation;
  properties.locationId = ordinal;
  size_t total = 0;
  Pool created = nullptr;
  Result result = scope.getResult();
  if (result == kSuccess)
    result = api.getTotalMemory(&total, handle);
  if (result == kSuccess)
    result = api.createPool(&created, &properties);
  if (result != kSuccess)
    return check(result, "create a memory pool");
  pool = created;
  // By default each wait would give all idle memory back.
  uint64_t keptBytes = total / 4;
  return check(api.setPoolAttribute(pool, kReleaseThreshold, &keptBytes),
               "set up its memory pool");
}

Device::~Device() {
  if (!context)
    return;
  if (ContextScope scope(api, context); pool && scope.getResult() == kSuccess) {
    if (garbage.collectAll(api, nullptr))
      api.synchronizeStream(nullptr);
    // The driver keeps a pool for as long as it has allocations.
    api.destroyPool(pool);
  }
  api.releasePrimaryContext(handle);
}

std::string Device::getName() const {
  return "CUDA device " + std::to_string(ordinal);
}

Failure Device::check(Result result, const char *action) const {
  if (result == kSuccess)
    return {};
  return getName() + " cannot " + action + ": " + api.describe(result);
}

const void *Device::keepForGraph(const void *data, uint64_t bytes) {
  std::string copy(static_cast<const char *>(data), bytes);
  auto lock = lockPools();
  return graphData.insert(std::move(copy)).first->data();
}

static void endLease(Registry *registry) {
  auto lock = lockPools();
  if (--registry->leaseCount > 0 || registry->forkDepth != getForkDepth())
    return;
  std::map<int32_t, Device *> devices = std::exchange(registry->devices, {});
  lock.unlock();
  for (auto [ordinal, device] : devices)
    delete device;
}

} // namespace mlir::tx::runtime::cuda

std::shared_ptr<void> mlir::tx::runtime::leaseCudaDevices() {
  auto lock = lockPools();
  cuda::Registry &registry = cuda::getRegistry();
  ++registry.leaseCount;
  lock.unlock();
  return {&registry, cuda::endLease};
}
