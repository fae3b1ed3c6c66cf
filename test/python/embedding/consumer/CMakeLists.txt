# A project that knows only the targets' names. It asks for neither C nor C++20, nor finds MLIR.

cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(TensorOpt ${VERSION} REQUIRED CONFIG COMPONENTS ${COMPONENTS})

add_executable(print-module print-module.cpp)
target_link_libraries(print-module PRIVATE TensorOpt::Dialect)

# Every object of every archive is linked, so a component that lacks a library fails.
add_custom_target(link-components)
file(CONFIGURE OUTPUT main.c CONTENT "int main(void) { return 0; }\n")
set(CMAKE_CXX_STANDARD_LIBRARIES -Wl,--no-whole-archive)
foreach(component IN LISTS COMPONENTS)
  add_executable(link-${component} ${PROJECT_BINARY_DIR}/main.c)
  target_link_libraries(link-${component} PRIVATE TensorOpt::${component})
  target_link_options(link-${component} PRIVATE LINKER:--whole-archive,--allow-multiple-definition)
  add_dependencies(link-components link-${component})
endforeach()
