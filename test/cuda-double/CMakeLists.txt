# A stand-in for NVIDIA's driver, which runs PTX on the host.

file(GLOB wheel_headers ${PROJECT_SOURCE_DIR}/.venv/lib/*/site-packages/nvidia/cu13/include)
find_path(TX_CUDA_INCLUDE_DIR cuda.h HINTS ${wheel_headers} PATHS /usr/local/cuda/include)
if(NOT TX_CUDA_INCLUDE_DIR)
  message(STATUS "Skipping the CUDA driver's double, which needs cuda.h")
  return()
endif()

add_library(cuda-double SHARED
  Arithmetic.cpp CheckDeclarations.cpp DeviceApi.cpp Driver.cpp GraphApi.cpp MemoryApi.cpp
  Module.cpp ModuleApi.cpp Ptx.cpp StreamApi.cpp Translator.cpp)
tx_use_mlir_headers(cuda-double)
target_include_directories(cuda-double SYSTEM PRIVATE ${TX_CUDA_INCLUDE_DIR})
set_target_properties(cuda-double PROPERTIES
  OUTPUT_NAME cuda
  SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
tx_link_private_llvm(cuda-double)
# Otherwise LLVM's templates in our own objects would bind to those of a tool's shared LLVM.
target_link_options(cuda-double PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
