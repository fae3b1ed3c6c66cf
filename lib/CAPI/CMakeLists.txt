tx_add_library(TxCAPI Compiler.cpp LINK TxModel)
tx_add_library(TxCAPIDialect Dialect.cpp Import.cpp LINK TxCAPI TxInitAll TensorOpt::MLIRCAPI)
