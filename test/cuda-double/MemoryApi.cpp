// The driver's functions that allocate and copy.

#include "Driver.h"

#include "llvm/Support/FormatVariadic.h"

#include <bit>
#include <cstring>
#include <iterator>
#include <string>

using namespace mlir::tx::cuda_double;
using llvm::Twine;

/// Calls `use` with the bytes at `address`, once the stream gets there.
static CUresult access(CUstream handle, const char *verb, CUdeviceptr address,
                       size_t bytes,
                       const std::function<void(Driver &, int, char *)> &use) {
  return Driver::enterStream(handle, [&](Driver &driver, Stream &stream) {
    log(verb + (" " + Twine(bytes)));
    if (!bytes)
      return CUDA_SUCCESS;
    driver.enqueue(stream, [=, &driver, device = stream.device] {
      if (char *data = driver.memory.resolve(address, bytes, device))
        return use(driver, device, data);
      driver.recordFault(
          llvm::formatv("the {0} of {1} bytes at {2:x} is out of bounds", verb,
                        bytes, address));
    });
    return CUDA_SUCCESS;
  });
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  return Driver::enter([&](Driver &driver) {
    CUmemPoolProps plain = {};
    plain.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    plain.location = {CU_MEM_LOCATION_TYPE_DEVICE, properties->location.id};
    if (std::memcmp(&plain, properties, sizeof(plain)) != 0 ||
        !driver.contexts.contains(plain.location.id))
      return CUDA_ERROR_INVALID_VALUE;
    if (CUresult result = driver.checkUnsafeCall())
      return result;
    log("create-pool");
    *pool = driver.pools.add(std::make_unique<Pool>(Pool{plain.location.id}));
    return CUDA_SUCCESS;
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute,
                               void *value) {
  return pool && value && attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
             ? CUDA_SUCCESS
             : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return Driver::enter([&](Driver &driver) {
    log("destroy-pool");
    return driver.pools.objects.erase(pool) ? CUDA_SUCCESS
                                            : CUDA_ERROR_INVALID_VALUE;
  });
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream handle) {
  return Driver::enterStream(handle, [&](Driver &driver, Stream &stream) {
    Context &context = driver.contexts[stream.device];
    *address = 0;
    if (!bytes)
      return CUDA_SUCCESS;
    if (CUresult result =
            stream.capture ? CUDA_SUCCESS : driver.checkUnsafeCall())
      return result;
    if (bytes > getTotalMemory() ||
        context.usedBytes + bytes > getTotalMemory())
      return CUDA_ERROR_OUT_OF_MEMORY;
    log("allocate " + Twine(bytes));
    *address = driver.memory.reserve(stream.device);
    context.usedBytes += context.allocations[*address] = bytes;
    if (stream.capture)
      stream.capture->allocations.insert(*address);
    driver.enqueue(stream, [&driver, address = *address, bytes] {
      driver.memory.resize(address, bytes);
    });
    return CUDA_SUCCESS;
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes,
                                 CUmemoryPool pool, CUstream handle) {
  CUresult result = Driver::enterContext([&](Driver &driver, Context &context) {
    Pool *found = driver.pools.find(pool);
    return found && found->device == context.device ? CUDA_SUCCESS
                                                    : CUDA_ERROR_INVALID_VALUE;
  });
  return result ? result : cuMemAllocAsync(address, bytes, handle);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return Driver::enterStream(handle, [&](Driver &driver, Stream &stream) {
    Context &context = driver.contexts[stream.device];
    if (stream.capture && !stream.capture->allocations.contains(address))
      return CUDA_ERROR_INVALID_VALUE;
    if (CUresult result =
            stream.capture ? CUDA_SUCCESS : driver.checkUnsafeCall())
      return result;
    auto freed = context.allocations.extract(address);
    if (!freed) {
      driver.recordFault(llvm::formatv("{0:x} is no allocation", address));
      return CUDA_ERROR_INVALID_VALUE;
    }
    log("release " + Twine(freed.mapped()));
    context.usedBytes -= freed.mapped();
    driver.enqueue(stream, [&driver, address, device = stream.device] {
      if (!driver.memory.resolve(address, 1, device))
        driver.recordFault(llvm::formatv(
            "{0:x} is freed before its stream has allocated it", address));
      driver.memory.resize(address, 0);
    });
    return CUDA_SUCCESS;
  });
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  return Driver::enterContext([&](Driver &, Context &context) {
    *total = getTotalMemory();
    *free = *total - context.usedBytes;
    return CUDA_SUCCESS;
  });
}

CUresult cuMemAllocHost(void **data, size_t bytes) {
  return Driver::enterContext([&](Driver &driver, Context &) {
    std::vector<char> range(bytes, kPoison);
    *data = range.data();
    driver.pinned[static_cast<char *>(*data)] = std::move(range);
    return CUDA_SUCCESS;
  });
}

static bool isPinned(const Driver &driver, const char *data) {
  auto next = driver.pinned.upper_bound(data);
  return next != driver.pinned.begin() &&
         data < std::prev(next)->first + std::prev(next)->second.size();
}

/// Pageable memory has the type 0.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes,
                                void **values, CUdeviceptr address) {
  if (count != 1 || *attributes != CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
    return CUDA_ERROR_NOT_SUPPORTED;
  return Driver::enterContext([&](Driver &driver, Context &) {
    unsigned &type = *static_cast<unsigned *>(*values) = 0;
    if (Memory::isDeviceAddress(address))
      type = CU_MEMORYTYPE_DEVICE;
    else if (isPinned(driver, std::bit_cast<const char *>(address)))
      type = CU_MEMORYTYPE_HOST;
    return CUDA_SUCCESS;
  });
}

/// The source is read when the stream gets there, unless the device cannot read
/// it: then it is staged before the call returns.
CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void *source, size_t bytes,
                           CUstream handle) {
  const auto *from = static_cast<const char *>(source);
  std::shared_ptr<std::string> staged;
  CUresult result =
      Driver::enterStream(handle, [&](Driver &driver, Stream &stream) {
        if (!stream.capture && !usesHostPageTables() && !isPinned(driver, from))
          staged = std::make_shared<std::string>(from, bytes);
        return CUDA_SUCCESS;
      });
  auto upload = [=](Driver &, int, char *data) {
    std::memcpy(data, staged ? staged->data() : from, bytes);
  };
  return result ? result : access(handle, "upload", target, bytes, upload);
}

CUresult cuMemcpyDtoHAsync(void *target, CUdeviceptr source, size_t bytes,
                           CUstream stream) {
  return access(
      stream, "download", source, bytes,
      [=](Driver &, int, char *data) { std::memcpy(target, data, bytes); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t bytes,
                           CUstream stream) {
  auto copy = [=](Driver &driver, int device, char *data) {
    char *from = driver.memory.resolve(source, bytes, device);
    if (!from || (source < target + bytes && target < source + bytes))
      return driver.recordFault("a copy's source is out of bounds or overlaps");
    std::memcpy(data, from, bytes);
  };
  return access(stream, "copy", target, bytes, copy);
}
