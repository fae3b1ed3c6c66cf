tx_add_library(TxCAPI Compiler.cpp LINK TxModel)
