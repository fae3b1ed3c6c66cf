# A plugin must share its host's copy of MLIR.
if(NOT TARGET MLIR OR NOT TARGET LLVM)
  message(STATUS "Skipping TensorOptPlugin, which needs MLIR as a shared library")
  return()
endif()

add_library(TensorOptPlugin MODULE Plugin.cpp)
tx_use_mlir_headers(TensorOptPlugin)
target_compile_definitions(TensorOptPlugin PRIVATE TX_VERSION="${PROJECT_VERSION}")
target_link_libraries(TensorOptPlugin PRIVATE TxInitAll MLIR LLVM)
set_target_properties(TensorOptPlugin PROPERTIES PREFIX "" TX_LINKS_OWN_MLIR ON)
