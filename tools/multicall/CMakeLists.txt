# The wheel's tools: one binary with LLVM inside, installed as tensor-opt, and a launcher under each
# other name.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

get_property(others GLOBAL PROPERTY TX_TOOLS)
list(REMOVE_ITEM others tensor-opt)

add_executable(tensor-opt-multicall EXCLUDE_FROM_ALL)
tx_use_mlir_headers(tensor-opt-multicall)
tx_add_main(tensor-opt-multicall tensor-opt ${others})
tx_link_private_llvm(tensor-opt-multicall AArch64)
target_link_options(tensor-opt-multicall PRIVATE -s)

add_executable(tensor-opt-launcher Launcher.c)
tx_set_flags(tensor-opt-launcher)
target_link_options(tensor-opt-launcher PRIVATE -s)
add_dependencies(tensor-opt-multicall tensor-opt-launcher)

set(folder bin)
if(SKBUILD)
  set(folder ${SKBUILD_SCRIPTS_DIR})
endif()
install(PROGRAMS $<TARGET_FILE:tensor-opt-multicall> RENAME tensor-opt
  DESTINATION ${folder} COMPONENT python EXCLUDE_FROM_ALL)
foreach(name IN LISTS others)
  install(PROGRAMS $<TARGET_FILE:tensor-opt-launcher> RENAME ${name}
    DESTINATION ${folder} COMPONENT python EXCLUDE_FROM_ALL)
endforeach()
