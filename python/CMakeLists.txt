# The extension of the Python package, if Python_EXECUTABLE has nanobind.

if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET HINTS ${nanobind_hint})
endif()
if(NOT nanobind_FOUND)
  if(SKBUILD)
    message(FATAL_ERROR "The package needs Python's headers and nanobind")
  endif()
  message(STATUS "Skipping the Python package, which needs Python's headers and nanobind")
  return()
endif()

nanobind_add_module(tensor-opt-python NOMINSIZE NB_SUPPRESS_WARNINGS
  core/Arrays.cpp core/Bindings.cpp core/Support.cpp core/TorchTensors.cpp)
tx_set_flags(tensor-opt-python)

# The frameworks bring their own LLVM and libstdc++. So ours is static and hidden, and there is no
# rpath. The archives go by path, because their targets would pull in the shared LLVM.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/core/exports.map)
target_link_libraries(tensor-opt-python PRIVATE
  TxCAPI -Wl,--start-group ${archives} -Wl,--end-group z zstd)
set_target_properties(tensor-opt-python PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  LINK_DEPENDS ${exports}
  SKIP_BUILD_RPATH ON)
# Support.cpp explains the wrapper.
target_link_options(tensor-opt-python PRIVATE
  LINKER:--gc-sections,--exclude-libs,ALL,--version-script=${exports},--wrap=__cxa_atexit)
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld TX_HAVE_LLD)
if(TX_HAVE_LLD)
  target_link_options(tensor-opt-python PRIVATE -fuse-ld=lld)
endif()

install(TARGETS tensor-opt-python LIBRARY DESTINATION tensor_opt COMPONENT python EXCLUDE_FROM_ALL)
