tx_add_library(TxCompiler Dialects.cpp Executable.cpp Jit.cpp LINK TxAnalysis TxCodegenCpu TxRuntime)
tx_add_library(TxLoadModel LoadModel.cpp LINK TxDialect TxImportOnnx TxSignature)
