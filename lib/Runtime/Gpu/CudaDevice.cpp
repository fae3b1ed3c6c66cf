// Loads the driver, opens its devices, and frees what has been dropped on them.

#include "CudaDevice.h"

#include "Runtime/Fork.h"

#include <algorithm>
#include <dlfcn.h>
#include <map>

namespace mlir::tx::runtime::cuda {

/// The first with stream-ordered pools, 11.2.
static constexpr int kMinDriverVersion = 11020;
/// The PTX is for sm_75.
static constexpr int kMinCapability = 75;

/// Beyond either, garbage is worth waiting for the device.
static constexpr uint64_t kMaxGarbageBytes = uint64_t(256) << 20;
static constexpr size_t kMaxGarbageCount = 256;

namespace {
struct Registry {
  /// That of the process which has called the driver.
  std::optional<uint64_t> forkDepth;
  std::map<int32_t, Device *> devices;
  /// Held while a device is opened. The rest is under `lockPools`.
  std::mutex openMutex;
};
} // namespace

/// Needs `lockPools`. Never destroyed, since threads may run on at exit.
static Registry &getRegistry() {
  static auto *registry = new Registry;
  return *registry;
}

static std::string describeResult(const Api &api, Result result) {
  const char *text = nullptr;
  api.getErrorString(result, &text);
  return std::string(text ? text : "unknown error") + " (error " +
         std::to_string(result) + ")";
}

static Failure loadApi(Api &api) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return std::string("cannot load NVIDIA's driver: ") + dlerror();
  const char *missing = nullptr;
#define TX_CUDA_LOAD(name, symbol, parameters)                                 \
  api.name = reinterpret_cast<decltype(api.name)>(dlsym(library, #symbol));    \
  missing = api.name ? missing : #symbol;
  TX_CUDA_FUNCTIONS(TX_CUDA_LOAD)
#undef TX_CUDA_LOAD

  int version = 0;
  if (api.getVersion && api.getVersion(&version) == kSuccess &&
      version < kMinDriverVersion)
    return "NVIDIA's driver supports CUDA " + std::to_string(version / 1000) +
           "." + std::to_string(version % 1000 / 10) +
           ", but 11.2 or later is needed";
  if (missing)
    return std::string("NVIDIA's driver lacks ") + missing;
  return {};
}

static Failure startDriver(const Api &api, int32_t ordinal) {
  int count = 0;
  Result result = api.init(0);
  if (result == kSuccess)
    result = api.getDeviceCount(&count);
  if (result != kSuccess && result != kNoDevice)
    return "cannot start CUDA: " + describeResult(api, result);
  if (count == 0)
    return "there is no CUDA device";
  if (ordinal < 0 || ordinal >= count)
    return "there is no CUDA device " + std::to_string(ordinal) +
           ": the driver has " + std::to_string(count);
  return {};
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
  if (Failure failure = loadApi(api))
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
  if (Failure failure = startDriver(api, ordinal))
    return failure;
  int handle = 0, major = 0, minor = 0, hasPools = 0;
  Result result = api.getDevice(&handle, ordinal);
  for (auto [value, attribute] : {std::pair(&major, kCapabilityMajor),
                                  {&minor, kCapabilityMinor},
                                  {&hasPools, kHasPools},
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
  if (Failure failure =
          check(api.retainPrimaryContext(&context, handle), "open its context"))
    return failure;
  return createPool(handle);
}

/// A pool of our own, since the settings of the default one are everybody's.
Failure Device::createPool(int handle) {
  PoolProperties properties = {};
  properties.allocationType = kPinnedAllocation;
  properties.locationType = kDeviceLocation;
  properties.locationId = ordinal;
  size_t total = 0;
  Result result = api.pushContext(context);
  if (result != kSuccess)
    return check(result, "enter its context");
  result = api.getTotalMemory(&total, handle);
  if (result == kSuccess)
    result = api.createPool(&pool, &properties);
  // By default each wait would give all idle memory back.
  uint64_t keptBytes = total / 4;
  if (result == kSuccess)
    result = api.setPoolAttribute(pool, kReleaseThreshold, &keptBytes);
  Context popped = nullptr;
  api.popContext(&popped);
  return check(result, "create a memory pool");
}

std::string Device::getName() const {
  return "CUDA device " + std::to_string(ordinal);
}

Failure Device::check(Result result, const char *action) const {
  if (result == kSuccess)
    return {};
  return getName() + " cannot " + action + ": " + describeResult(api, result);
}

void Device::discard(Garbage item) {
  auto lock = lockPools();
  if (shared.erase(item.memory))
    item.stream.reset();
  garbage.push_back(item);
}

void Device::markShared(Pointer memory) {
  auto lock = lockPools();
  shared.insert(memory);
}

bool Device::hasGarbage() const {
  auto lock = lockPools();
  return !garbage.empty();
}

void Device::collectGarbage(Stream stream, bool isUrgent) {
  auto lock = lockPools();
  auto own = std::ranges::partition(
      garbage, [&](const Garbage &item) { return item.stream != stream; });
  std::span others(garbage.begin(), own.begin());
  uint64_t bytes = 0;
  for (const Garbage &item : others)
    bytes += item.bytes;
  bool takesAll =
      isUrgent || bytes > kMaxGarbageBytes || others.size() > kMaxGarbageCount;
  auto first = takesAll ? garbage.begin() : own.begin();
  std::vector<Garbage> taken(first, garbage.end());
  garbage.erase(first, garbage.end());
  lock.unlock();

  // Errors here are sticky, so the call's next step reports them.
  if (takesAll)
    api.synchronizeContext();
  for (const Garbage &item : taken) {
    if (item.module)
      api.unloadModule(item.module);
    else
      api.release(item.memory, stream);
  }
}

void Device::trimAll() {
  auto lock = lockPools();
  if (getRegistry().forkDepth != getForkDepth())
    return;
  std::map<int32_t, Device *> devices = getRegistry().devices;
  lock.unlock();
  for (auto [number, device] : devices)
    device->trim();
}

void Device::trim() {
  if (api.pushContext(context) != kSuccess)
    return;
  collectGarbage(nullptr, /*isUrgent=*/true);
  api.synchronizeStream(nullptr);
  api.trimPool(pool, 0);
  Context popped = nullptr;
  api.popContext(&popped);
}

const void *Device::keepForGraph(const void *data, uint64_t bytes) {
  std::string copy(static_cast<const char *>(data), bytes);
  auto lock = lockPools();
  return graphData.insert(std::move(copy)).first->data();
}

} // namespace mlir::tx::runtime::cuda
