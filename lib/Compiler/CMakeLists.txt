tx_add_library(TxCompiler Dialects.cpp Executable.cpp Jit.cpp LINK TxCodegenCpu TxRuntime)
tx_add_library(TxLoadModel LoadModel.cpp LINK TxDialect TxImportOnnx)
