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

function(tx_link_extension target folder)
  tx_set_flags(${target})
  target_link_libraries(${target} PRIVATE TxCAPI)
  tx_link_private_llvm(${target} AArch64)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/core/exports.map)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${folder} LINK_DEPENDS ${exports})
  # Support.cpp explains the wrapper.
  target_link_options(${target} PRIVATE LINKER:--wrap=__cxa_atexit,--version-script=${exports})
  # The cache and pickles tell builds apart by their ids.
  target_link_options(${target} PRIVATE LINKER:--build-id)
endfunction()

set(sources core/Arrays.cpp core/Bindings.cpp core/Calls.cpp core/Dlpack.cpp
  core/SignalWatch.cpp core/Support.cpp
  core/TorchTensors.cpp)
nanobind_add_module(tensor-opt-python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
tx_link_extension(tensor-opt-python ${CMAKE_CURRENT_BINARY_DIR})
install(TARGETS tensor-opt-python LIBRARY DESTINATION tensor_opt COMPONENT python EXCLUDE_FROM_ALL)
cmake_path(GET nanobind_DIR PARENT_PATH nanobind_root)
include(Notices.cmake)

# The same, stripped, for the Python 3.12 that scripts/gpu-check installs.
set(folder ${PROJECT_BINARY_DIR}/gpu-check)
add_library(tensor-opt-bundled MODULE EXCLUDE_FROM_ALL
  ${sources} ${nanobind_root}/src/nb_combined.cpp)
tx_link_extension(tensor-opt-bundled ${folder})
target_include_directories(tensor-opt-bundled SYSTEM PRIVATE
  ${folder}/python/include/python3.12 ${nanobind_root}/include
  ${nanobind_root}/ext/robin_map/include)
target_compile_options(tensor-opt-bundled PRIVATE -fno-strict-aliasing -fvisibility=hidden)
target_link_options(tensor-opt-bundled PRIVATE -s)
set_target_properties(tensor-opt-bundled PROPERTIES PREFIX "" EXPORT_COMPILE_COMMANDS OFF)
