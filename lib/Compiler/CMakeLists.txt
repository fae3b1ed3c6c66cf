tx_add_library(TxCompiler
  Device.cpp
  Executable.cpp
  ForkGuard.cpp
  Jit.cpp
  MachineCode.cpp
  ObjectCode.cpp
  Printable.cpp
  Profile.cpp
  Progress.cpp
  Shards.cpp
  Threads.cpp
  Weights.cpp
  # Last, since the linter joins these, and <link.h> breaks LLVM's ELF header.
  ResidentMemory.cpp
  LINK TxAnalysis TxCodegenGpu TxInitAll TxRuntime TxSignature)

include(${CMAKE_CURRENT_SOURCE_DIR}/Embedded.cmake)
find_path(TX_LLD_INCLUDE_DIR lld/Common/Driver.h HINTS ${LLVM_INCLUDE_DIRS} REQUIRED)
if(NOT TARGET TensorOpt::LLD)
  message(FATAL_ERROR "tensor-opt needs lld's libraries, which are not in ${LLVM_LIBRARY_DIR}")
endif()

tx_add_library(TxModel
  AheadOfTime.cpp
  Archive.cpp
  CacheFolder.cpp
  CodeCache.cpp
  CompiledModel.cpp
  Header.cpp
  LibraryFile.cpp
  LibraryModel.cpp
  Link.cpp
  LinkKit.cpp
  LoadModel.cpp
  Memory.cpp
  MemoryFile.cpp
  Model.cpp
  Module.cpp
  Origin.cpp
  Passes.cpp
  Serialization.cpp
  Session.cpp
  Source.cpp
  SourceFile.cpp
  StoredModel.cpp
  Variant.cpp
  LINK TxCompiler TxEmbedded TxImportOnnx TxImportTensorFlow TxImportTorch TxInterpreter TxIO
    TensorOpt::LLD ${CMAKE_DL_LIBS})
target_include_directories(TxModel SYSTEM PRIVATE ${TX_LLD_INCLUDE_DIR})
