# A small compiler on top of tensor-opt. docs/tutorials/compiler.md explains it.

cmake_minimum_required(VERSION 3.21)
project(Acme LANGUAGES C CXX)

set(ACME_TENSOR_OPT_SOURCE "" CACHE PATH "A checkout of tensor-opt to build, if none is installed")
if(ACME_TENSOR_OPT_SOURCE)
  add_subdirectory(${ACME_TENSOR_OPT_SOURCE} tensor-opt EXCLUDE_FROM_ALL)
else()
  find_package(TensorOpt 0.1 REQUIRED CONFIG COMPONENTS Check Dialect InitAll)
endif()

# This is the MLIR that tensor-opt has found.
find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${LLVM_CMAKE_DIR})
include(AddLLVM)
include(TableGen)

add_subdirectory(src)
add_subdirectory(test)

add_executable(acme-opt acme-opt.cpp)
target_link_libraries(acme-opt PRIVATE Acme AcmeTestPasses TensorOpt::Check TensorOpt::InitAll)
