# A C program with a compiled model in it. It needs tensor-compile to build, and not to run.
cmake_minimum_required(VERSION 3.20)
project(Thumbnails LANGUAGES C)

find_program(TENSOR_COMPILE tensor-compile REQUIRED)
set(MODEL_CPU "" CACHE STRING "The oldest CPU to run on, such as x86-64-v3; empty for the baseline")

add_custom_command(OUTPUT shrink.o shrink.h
  COMMAND ${TENSOR_COMPILE} ${CMAKE_CURRENT_SOURCE_DIR}/shrink.mlir --emit=obj -o shrink.o
    --triple=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu --cpu=${MODEL_CPU}
  DEPENDS shrink.mlir ${TENSOR_COMPILE} VERBATIM)

add_executable(thumbnails thumbnails.c shrink.h shrink.o)
target_compile_features(thumbnails PRIVATE c_std_99)
target_include_directories(thumbnails PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
find_package(Threads REQUIRED)
target_link_libraries(thumbnails PRIVATE stdc++ m Threads::Threads ${CMAKE_DL_LIBS})
