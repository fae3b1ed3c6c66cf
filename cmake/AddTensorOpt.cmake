# Our libraries are static and name no MLIR library. TensorOpt::MLIR picks those for
# each final target, so that one compilation serves shared and static MLIR alike.

add_custom_target(tensor-opt-headers)

add_library(TxHeaders INTERFACE)
target_include_directories(TxHeaders INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(TxHeaders SYSTEM INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_compile_features(TxHeaders INTERFACE cxx_std_20)
target_link_libraries(TxHeaders INTERFACE TensorOpt::MLIR)

# Every target has the same flags, so that one precompiled header fits all.
# Contraction is off because the reference states its roundings.
function(tx_set_flags target)
  target_compile_options(${target} PRIVATE
    -fPIC -ffp-contract=off -Wall -Wextra -Wno-unused-parameter
    $<$<CONFIG:Release>:-O2>
    $<$<BOOL:${TX_ENABLE_ASSERTIONS}>:-UNDEBUG>
    $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>>:-fno-rtti>
    # ccache can reuse only a precompiled header without a timestamp.
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  # Keeps the builder's folders out of the assertions of what is shipped.
  if(NOT TX_BUILD_TESTS)
    target_compile_options(${target} PRIVATE
      -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -ffile-prefix-map=${PROJECT_BINARY_DIR}/=)
  endif()
endfunction()

add_library(TxPrecompiled OBJECT ${PROJECT_SOURCE_DIR}/cmake/Precompiled.cpp)
target_link_libraries(TxPrecompiled PRIVATE TxHeaders)
target_precompile_headers(TxPrecompiled PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
tx_set_flags(TxPrecompiled)

# Headers under lib/ are not installed, and may change. Other folders include them by that path.
function(tx_use_internal_headers target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
endfunction()

function(tx_use_mlir_headers target)
  target_link_libraries(${target} PUBLIC TxHeaders)
  tx_use_internal_headers(${target})
  target_precompile_headers(${target} REUSE_FROM TxPrecompiled)
  add_dependencies(${target} tensor-opt-headers)
  tx_set_flags(${target})
  # Most of a file's time goes to templates of MLIR's that its neighbours instantiate too.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TX_UNITY_BUILD})
endfunction()

function(tx_use_protozero target)
  find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
  target_include_directories(${target} SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
endfunction()

# tx_add_library(<name> <source>... [LINK <library>...])
function(tx_add_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  tx_use_mlir_headers(${name})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
endfunction()

# tx_add_executable(<name> <source>... [LINK <library>...])
function(tx_add_executable name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  tx_use_mlir_headers(${name})
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
endfunction()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld TX_HAVE_LLD)

# tx_link_private_llvm(<target> [<back end beside the native one and NVPTX>...])
# For what ships in the wheel. It needs only the C and C++ runtimes, and meets frameworks and drivers
# that bring their own LLVM and libstdc++. So ours is static and hidden, and there is no rpath.
function(tx_link_private_llvm target)
  # The archives go by path, because their targets would pull in the shared LLVM.
  file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
  # lld names every back end and Polly, for an LTO that we never ask of it. They would add 85 MB.
  set(others ${LLVM_TARGETS_TO_BUILD})
  list(REMOVE_ITEM others ${LLVM_NATIVE_ARCH} NVPTX ${ARGN})
  set(aliases --defsym=_Z18getPollyPluginInfov=0)
  foreach(other IN LISTS others)
    list(FILTER archives EXCLUDE REGEX /libLLVM${other}[A-Z])
    foreach(part AsmParser AsmPrinter Target TargetInfo TargetMC)
      list(APPEND aliases
        --defsym=LLVMInitialize${other}${part}=LLVMInitialize${LLVM_NATIVE_ARCH}TargetInfo)
    endforeach()
  endforeach()
  list(TRANSFORM aliases PREPEND LINKER:)
  # Whole, so that nothing is left for the shared ones, which other libraries name, to provide.
  find_library(TX_ZLIB NAMES libz.a z REQUIRED)
  find_library(TX_ZSTD NAMES libzstd.a zstd REQUIRED)
  target_link_libraries(${target} PRIVATE -Wl,--start-group ${archives} -Wl,--end-group
    -Wl,--whole-archive ${TX_ZLIB} ${TX_ZSTD} -Wl,--no-whole-archive)
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON TX_LINKS_OWN_MLIR ON)
  target_link_options(${target} PRIVATE ${aliases}
    LINKER:--as-needed,--gc-sections,--exclude-libs,ALL
    $<$<BOOL:${TX_HAVE_LLD}>:-fuse-ld=lld>)
endfunction()

# tx_tablegen(<td file> <output> <generator> [<output> <generator>]...)
function(tx_tablegen source)
  set(LLVM_TARGET_DEFINITIONS ${source})
  set(TABLEGEN_OUTPUT)
  while(ARGN)
    list(POP_FRONT ARGN output generator)
    separate_arguments(generator)
    tablegen(MLIR ${output} ${generator}
      EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS})
  endwhile()
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  string(MAKE_C_IDENTIFIER ${name} name)
  add_custom_target(${name} DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(tensor-opt-headers ${name})
endfunction()
