tx_add_library(TxCompiler
  Code/Executable.cpp
  Code/Jit.cpp
  Code/MachineCode.cpp
  Code/ObjectCode.cpp
  Code/Profile.cpp
  Code/Shards.cpp
  Code/Weights.cpp
  Support/Device.cpp
  Support/ForkGuard.cpp
  Support/Interruptible.cpp
  Support/MemoryMargin.cpp
  Support/Printable.cpp
  Support/Progress.cpp
  Support/Signature.cpp
  Support/Threads.cpp
  # Last, since these are compiled joined, and <link.h> breaks LLVM's ELF header.
  Support/ResidentMemory.cpp
  LINK TxAnalysis TxCodegenGpu TxInitAll TxRuntime TxSignature)

include(${CMAKE_CURRENT_SOURCE_DIR}/Library/Embedded.cmake)
find_path(TX_LLD_INCLUDE_DIR lld/Common/Driver.h HINTS ${LLVM_INCLUDE_DIRS} REQUIRED)
if(NOT TARGET TensorOpt::LLD)
  message(FATAL_ERROR "tensor-opt needs lld's libraries, which are not in ${LLVM_LIBRARY_DIR}")
endif()

tx_add_library(TxModel
  Library/AheadOfTime.cpp
  Library/Header.cpp
  Library/LibraryFile.cpp
  Library/Link.cpp
  Library/LinkKit.cpp
  Library/MemoryFile.cpp
  Library/StoredModel.cpp
  Load/LoadModel.cpp
  Load/Module.cpp
  Load/Passes.cpp
  Load/Session.cpp
  Load/Source.cpp
  Model/CompiledModel.cpp
  Model/LibraryModel.cpp
  Model/Memory.cpp
  Model/Model.cpp
  Model/Serialization.cpp
  Model/SourceFile.cpp
  Model/Variant.cpp
  Storage/Archive.cpp
  Storage/CacheFolder.cpp
  Storage/CodeCache.cpp
  Storage/Origin.cpp
  LINK TxCompiler TxEmbedded TxImportOnnx TxImportTensorFlow TxImportTorch TxInterpreter TxIO
    TxLimits TensorOpt::LLD ${CMAKE_DL_LIBS})
target_include_directories(TxModel SYSTEM PRIVATE ${TX_LLD_INCLUDE_DIR})
