# Targets for what our libraries need of the MLIR that has been found. The build and the installed
# package both include this, so that no path of MLIR's is fixed in an exported target.

if(TARGET TensorOpt::MLIR)
  return()
endif()

option(TX_LINK_SHARED_MLIR "Link libMLIR, where it exists, in place of MLIR's archives" ON)

add_library(TensorOpt::MLIRLibraries INTERFACE IMPORTED)
if(TX_LINK_SHARED_MLIR AND TARGET MLIR AND TARGET LLVM)
  target_link_libraries(TensorOpt::MLIRLibraries INTERFACE MLIR LLVM)
else()
  target_link_libraries(TensorOpt::MLIRLibraries INTERFACE
    MLIRCAPIIR MLIRLspServerLib MLIROptLib MLIRRegisterAllDialects MLIRRegisterAllExtensions
    MLIRRegisterAllPasses MLIRToLLVMIRTranslationRegistration MLIRTranslateLib)
  # MLIR's archives then bring the shared LLVM, and two copies of LLVM abort at start.
  if(LLVM_LINK_LLVM_DYLIB)
    target_link_libraries(TensorOpt::MLIRLibraries INTERFACE LLVM)
  else()
    llvm_map_components_to_libnames(tx_llvm_libraries
      ${LLVM_TARGETS_TO_BUILD} lto option orcjit passes)
    target_link_libraries(TensorOpt::MLIRLibraries INTERFACE ${tx_llvm_libraries})
    unset(tx_llvm_libraries)
  endif()
endif()

# The property is that of the program or shared library that is being linked.
add_library(TensorOpt::MLIR INTERFACE IMPORTED)
target_link_libraries(TensorOpt::MLIR INTERFACE
  $<$<NOT:$<BOOL:$<TARGET_PROPERTY:TX_LINKS_OWN_MLIR>>>:$<LINK_ONLY:TensorOpt::MLIRLibraries>>)
target_include_directories(TensorOpt::MLIR INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(TensorOpt::MLIR INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

# Only the compiler needs lld.
find_library(TX_LLD_ELF lldELF HINTS ${LLVM_LIBRARY_DIR})
find_library(TX_LLD_COMMON lldCommon HINTS ${LLVM_LIBRARY_DIR})
if(TX_LLD_ELF AND TX_LLD_COMMON)
  add_library(TensorOpt::LLD INTERFACE IMPORTED)
  target_link_libraries(TensorOpt::LLD INTERFACE
    ${TX_LLD_ELF} ${TX_LLD_COMMON} TensorOpt::MLIR z zstd)
endif()

# libMLIR lacks MLIR's C API. Its archive goes by path, as its target would bring a second MLIR.
add_library(TensorOpt::MLIRCAPI INTERFACE IMPORTED)
target_link_libraries(TensorOpt::MLIRCAPI INTERFACE
  $<$<NOT:$<BOOL:$<TARGET_PROPERTY:TX_LINKS_OWN_MLIR>>>:$<TARGET_FILE:MLIRCAPIIR>> TensorOpt::MLIR)
