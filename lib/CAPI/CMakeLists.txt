tx_add_library(TxCAPI Compiler.cpp Errors.cpp LINK TxModel)
set_source_files_properties(Compiler.cpp Dialect.cpp Import.cpp PROPERTIES
  COMPILE_DEFINITIONS TX_VERSION="${PROJECT_VERSION}")
tx_add_library(TxCAPIDialect Dialect.cpp Import.cpp LINK TxCAPI TxInitAll TensorOpt::MLIRCAPI)
