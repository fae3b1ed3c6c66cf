# Not tx_add_library: the runtime must not see LLVM.
find_package(Threads REQUIRED)
add_library(TxRuntime STATIC Arguments.cpp CompiledFunction.cpp Fork.cpp MemoryPool.cpp Runtime.cpp ThreadPool.cpp)
target_sources(TxRuntime PRIVATE
  Gpu/Buffer.cpp Gpu/GpuExecutor.cpp Gpu/Residents.cpp
  Gpu/Cuda/CudaApi.cpp Gpu/Cuda/CudaDevice.cpp Gpu/Cuda/CudaGarbage.cpp Gpu/Cuda/CudaQueue.cpp
  Gpu/Vulkan/VulkanContext.cpp Gpu/Vulkan/VulkanDevice.cpp Gpu/Vulkan/VulkanInstance.cpp
  Gpu/Vulkan/VulkanMemory.cpp Gpu/Vulkan/VulkanProgram.cpp Gpu/Vulkan/VulkanQueue.cpp
  Gpu/Vulkan/VulkanShader.cpp)
# Only Vulkan's headers: its loader is opened at run time.
find_path(TX_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include REQUIRED)
target_include_directories(TxRuntime SYSTEM PRIVATE ${TX_VULKAN_INCLUDE_DIR})
target_include_directories(TxRuntime PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
tx_use_internal_headers(TxRuntime)
target_link_libraries(TxRuntime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
tx_set_flags(TxRuntime)

# Linked into saved models alone.
add_library(TxLibraryAbi STATIC Library/CpuFeatures.cpp Library/Library.cpp)
target_link_libraries(TxLibraryAbi PRIVATE TxRuntime)
tx_use_internal_headers(TxLibraryAbi)
tx_set_flags(TxLibraryAbi)
