// The driver's functions that load and launch kernels.

#include "Driver.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

using namespace mlir::tx;
using namespace mlir::tx::cuda_double;

static llvm::Expected<std::unique_ptr<Module>> load(llvm::StringRef text) {
  log("load");
  if (const char *folder = std::getenv("CUDA_DOUBLE_PTX"))
    std::ofstream(
        llvm::formatv("{0}/{1:x-}.ptx", folder, llvm::xxh3_64bits(text)).str())
        << text.str();
  auto module = Module::load(text);
  if (module && (*module)->getProgram().capability > getCapability())
    return llvm::createStringError("the PTX is for a later device");
  return module;
}

CUresult cuModuleLoadDataEx(CUmodule *handle, const void *image,
                            unsigned optionCount, CUjit_option *options,
                            void **values) {
  return Driver::enterContext([&](Driver &driver, Context &) {
    char *errorLog = nullptr;
    size_t errorLogSize = 0;
    for (unsigned i = 0; i < optionCount; ++i) {
      if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
        errorLog = static_cast<char *>(values[i]);
      else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
        errorLogSize = reinterpret_cast<uintptr_t>(values[i]);
      else
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    auto module = load(static_cast<const char *>(image));
    if (!module) {
      std::snprintf(errorLog, errorLog ? errorLogSize : 0, "%s",
                    toString(module.takeError()).c_str());
      return CUDA_ERROR_INVALID_PTX;
    }
    // CUDA 11.2 brought PTX 7.2, and 12.1 brought 8.1.
    if ((*module)->getProgram().version >
        getVersion() / 1000 * 10 - 40 + getVersion() % 1000 / 10)
      return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (CUresult result = driver.checkUnsafeCall())
      return result;
    *handle = driver.modules.add(std::move(*module));
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleUnload(CUmodule handle) {
  return Driver::enterContext([&](Driver &driver, Context &) {
    Module *module = driver.modules.find(handle);
    if (!module)
      return CUDA_ERROR_INVALID_HANDLE;
    log("unload");
    driver.runAll();
    std::erase_if(driver.functions.objects, [&](const auto &entry) {
      return entry.second->module == module;
    });
    driver.modules.objects.erase(handle);
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule handle,
                             const char *name) {
  return Driver::enterContext([&](Driver &driver, Context &context) {
    Module *module = driver.modules.find(handle);
    if (!module)
      return CUDA_ERROR_INVALID_HANDLE;
    for (const ptx::Kernel &kernel : module->getProgram().kernels) {
      if (kernel.name == name) {
        *function = driver.functions.add(std::make_unique<Function>(
            Function{module, &kernel, context.device}));
        return CUDA_SUCCESS;
      }
    }
    return CUDA_ERROR_NOT_FOUND;
  });
}

CUresult cuLaunchKernel(CUfunction functionHandle, unsigned blocks,
                        unsigned blocksY, unsigned blocksZ, unsigned threads,
                        unsigned threadsY, unsigned threadsZ,
                        unsigned sharedBytes, CUstream handle,
                        void **parameters, void **extra) {
  return Driver::enterStream(handle, [&](Driver &driver, Stream &stream) {
    Function *function = driver.functions.find(functionHandle);
    if (!function || function->device != stream.device)
      return CUDA_ERROR_INVALID_HANDLE;
    if (blocksY != 1 || blocksZ != 1 || threadsY != 1 || threadsZ != 1 ||
        sharedBytes || extra)
      return CUDA_ERROR_NOT_SUPPORTED;
    const ptx::Kernel &kernel = *function->kernel;
    if (!blocks || blocks > getMaxGrid() || !threads ||
        threads > kernel.maxThreads ||
        (kernel.requiresMaxThreads && threads != kernel.maxThreads))
      return CUDA_ERROR_INVALID_VALUE;

    log(llvm::formatv("launch {0} {1} {2} {3}", kernel.name, blocks, threads,
                      reinterpret_cast<uintptr_t>(handle)));
    Launch launch{&kernel, blocks, threads, {}, stream.device};
    for (const ptx::Parameter &parameter : kernel.parameters)
      std::memcpy(&launch.parameters.emplace_back(), *parameters++,
                  parameter.bytes);
    driver.enqueue(stream, [&driver, module = function->module, launch] {
      if (llvm::Error error = module->run(launch, driver.memory))
        driver.recordFault(toString(std::move(error)));
    });
    return CUDA_SUCCESS;
  });
}
