# Prefers Clang 22, which the project is tested with, unless a compiler has been chosen. Comes before
# project().

if(PROJECT_NAME OR CMAKE_C_COMPILER OR CMAKE_CXX_COMPILER OR CMAKE_TOOLCHAIN_FILE
    OR NOT "$ENV{CC}$ENV{CXX}$ENV{CMAKE_TOOLCHAIN_FILE}" STREQUAL "")
  return()
endif()
find_program(TX_CLANG clang-22)
find_program(TX_CLANGXX clang++-22)
if(TX_CLANG AND TX_CLANGXX)
  set(CMAKE_C_COMPILER ${TX_CLANG})
  set(CMAKE_CXX_COMPILER ${TX_CLANGXX})
endif()
