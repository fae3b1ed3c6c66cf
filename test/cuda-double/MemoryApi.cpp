// The driver's functions that allocate and copy.

#include "Driver.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstring>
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
    *pool = reinterpret_cast<CUmemoryPool>(&driver.contexts[plain.location.id]);
    return CUDA_SUCCESS;
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute,
                               void *value) {
  return pool && value && attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
             ? CUDA_SUCCESS
             : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t) {
  return pool ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream handle) {
  return Driver::enterStream(handle, [&](Driver &driver, Stream &stream) {
    Context &context = driver.contexts[stream.device];
    *address = 0;
    if (!bytes)
      return CUDA_SUCCESS;
    if (bytes > getTotalMemory() ||
        context.usedBytes + bytes > getTotalMemory())
      return CUDA_ERROR_OUT_OF_MEMORY;
    log("allocate " + Twine(bytes));
    *address = driver.memory.reserve(stream.device);
    context.usedBytes += context.allocations[*address] = bytes;
    driver.enqueue(stream, [&driver, address = *address, bytes] {
      driver.memory.resize(address, bytes);
    });
    return CUDA_SUCCESS;
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes,
                                 CUmemoryPool pool, CUstream handle) {
  CUresult result = Driver::enterContext([&](Driver &, Context &context) {
    return pool == reinterpret_cast<CUmemoryPool>(&context)
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
  });
  return result ? result : cuMemAllocAsync(address, bytes, handle);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return Driver::enterStream(handle, [&](Driver &driver, Stream &stream) {
    Context &context = driver.contexts[stream.device];
    auto freed = context.allocations.extract(address);
    if (!freed) {
      driver.recordFault(llvm::formatv("{0:x} is no allocation", address));
      return CUDA_ERROR_INVALID_VALUE;
    }
    log("release " + Twine(freed.mapped()));
    context.usedBytes -= freed.mapped();
    driver.enqueue(stream,
                   [&driver, address] { driver.memory.resize(address, 0); });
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

/// All of the host's memory is pageable here, which has the type 0.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes,
                                void **values, CUdeviceptr address) {
  if (count != 1 || *attributes != CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
    return CUDA_ERROR_NOT_SUPPORTED;
  *static_cast<unsigned *>(*values) =
      Memory::isDeviceAddress(address) ? CU_MEMORYTYPE_DEVICE : 0;
  return CUDA_SUCCESS;
}

/// As on hardware, pageable memory is staged before the call returns.
CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void *source, size_t bytes,
                           CUstream stream) {
  auto staged =
      std::make_shared<std::string>(static_cast<const char *>(source), bytes);
  return access(stream, "upload", target, bytes,
                [=](Driver &, int, char *data) { staged->copy(data, bytes); });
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
