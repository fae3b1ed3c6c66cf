tx_add_library(TxLoadModel LoadModel.cpp LINK TxDialect TxImportOnnx)
