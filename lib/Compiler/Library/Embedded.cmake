# TxEmbedded holds what a model is linked with, so that no toolchain is needed at run time.

add_library(TxEmbedded STATIC Library/Embedded.cpp)
target_link_libraries(TxEmbedded PRIVATE TxHeaders)
tx_set_flags(TxEmbedded)
set(embedded_folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
target_compile_definitions(TxEmbedded PRIVATE TX_EMBEDDED_FOLDER="${embedded_folder}")

# tx_embed(<name in Embedded.h> <file>)
function(tx_embed name file)
  set(copy ${embedded_folder}/${name})
  add_custom_command(OUTPUT ${copy} COMMAND ${CMAKE_COMMAND} -E copy ${file} ${copy} DEPENDS ${file})
  set_property(SOURCE Library/Embedded.cpp APPEND PROPERTY OBJECT_DEPENDS ${copy})
endfunction()

# tx_ask_compiler(<variable> <flag that prints a path>)
function(tx_ask_compiler variable flag)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flag}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} ${path} PARENT_SCOPE)
endfunction()

tx_ask_compiler(crt_begin -print-file-name=crtbeginS.o)
tx_ask_compiler(crt_end -print-file-name=crtendS.o)
tx_ask_compiler(static_libc -print-file-name=libc_nonshared.a)
# Conversions of f16 and bf16, above all. LLVM's are a tenth of the size of GCC's.
find_library(TX_BUILTINS NAMES clang_rt.builtins-${CMAKE_SYSTEM_PROCESSOR} clang_rt.builtins
  HINTS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/lib PATH_SUFFIXES linux ${LLVM_HOST_TRIPLE})
set(builtins ${TX_BUILTINS})
if(NOT builtins)
  tx_ask_compiler(builtins -print-libgcc-file-name)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/CrossKit.cmake)
tx_add_cross_kit(cross_kit)
# A model's library must load in any program.
tx_get_unsanitized(library_abi TxLibraryAbi)
tx_get_unsanitized(runtime TxRuntime)

tx_embed(Builtins ${builtins})
tx_embed(CrossKit ${cross_kit})
tx_embed(CrtBegin ${crt_begin})
tx_embed(CrtEnd ${crt_end})
tx_embed(LibraryAbi $<TARGET_FILE:${library_abi}>)
tx_embed(LibraryHeader ${PROJECT_SOURCE_DIR}/include/tensor-opt-c/Library.h)
tx_embed(Runtime $<TARGET_FILE:${runtime}>)
tx_embed(StaticLibc ${static_libc})
tx_embed(TensorHeader ${PROJECT_SOURCE_DIR}/include/tensor-opt-c/Tensor.h)
