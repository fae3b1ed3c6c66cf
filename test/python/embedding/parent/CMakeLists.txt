# A project that has tensor-opt as a subdirectory, and fails if that changes its own settings.

cmake_minimum_required(VERSION 3.21)
project(Parent LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
foreach(name check docs headers tools unit-tests Check Dialect)
  add_custom_target(${name})
endforeach()

function(describe_settings result)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^(BUILD_|CMAKE_(BUILD_TYPE|CXX_|EXE_|EXPORT_|MODULE_PATH|POSITION_|.*_OUTPUT_DIRECTORY))")
  foreach(name IN LISTS names)
    string(APPEND text "${name}=${${name}}\n")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

describe_settings(before)
add_subdirectory(${SOURCE} tensor-opt)
describe_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "Before:\n${before}After:\n${after}")
endif()

foreach(name IN LISTS COMPONENTS ITEMS tensor-opt)
  if(NOT TARGET TensorOpt::${name})
    message(FATAL_ERROR "There is no TensorOpt::${name}")
  endif()
endforeach()

add_executable(print-module ../consumer/print-module.cpp)
target_link_libraries(print-module PRIVATE TensorOpt::Dialect)
