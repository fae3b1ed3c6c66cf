tx_add_library(TxCompiler
  Device.cpp
  Dialects.cpp
  Executable.cpp
  ForkGuard.cpp
  Jit.cpp
  MachineCode.cpp
  ObjectCode.cpp
  LINK TxAnalysis TxCodegenGpu TxRuntime TxSignature)

include(${CMAKE_CURRENT_SOURCE_DIR}/Embedded.cmake)
find_path(TX_LLD_INCLUDE_DIR lld/Common/Driver.h HINTS ${LLVM_INCLUDE_DIRS} REQUIRED)
find_library(TX_LLD_ELF lldELF HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_library(TX_LLD_COMMON lldCommon HINTS ${LLVM_LIBRARY_DIR} REQUIRED)

tx_add_library(TxModel
  AheadOfTime.cpp
  CompiledModel.cpp
  Header.cpp
  LibraryFile.cpp
  LibraryModel.cpp
  Link.cpp
  LoadModel.cpp
  Memory.cpp
  MemoryFile.cpp
  Model.cpp
  Module.cpp
  Passes.cpp
  Session.cpp
  Source.cpp
  StoredModel.cpp
  Variant.cpp
  LINK TxCompiler TxEmbedded TxImportOnnx TxImportTensorFlow TxImportTorch TxInterpreter TxIO
    ${TX_LLD_ELF} ${TX_LLD_COMMON} z zstd ${CMAKE_DL_LIBS})
target_include_directories(TxModel SYSTEM PRIVATE ${TX_LLD_INCLUDE_DIR})
