tx_add_library(TxCAPI Compiler.cpp Errors.cpp LINK TxModel)
tx_add_library(TxCAPIDialect Dialect.cpp Import.cpp LINK TxCAPI TxInitAll TensorOpt::MLIRCAPI)
# With the same flags, the linter checks both as one.
foreach(target TxCAPI TxCAPIDialect)
  target_compile_definitions(${target} PRIVATE TX_VERSION="${PROJECT_VERSION}")
endforeach()
