tx_add_library(TxCompiler Dialects.cpp Executable.cpp Jit.cpp MachineCode.cpp LINK TxAnalysis TxCodegenCpu TxRuntime)
tx_add_library(TxModel
  ForkGuard.cpp
  LoadModel.cpp
  Memory.cpp
  Model.cpp
  Module.cpp
  Outputs.cpp
  Passes.cpp
  Session.cpp
  Source.cpp
  Variant.cpp
  LINK TxCompiler TxImportOnnx TxImportTensorFlow TxImportTorch TxInterpreter TxSignature)
