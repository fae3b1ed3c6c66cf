tx_add_library(TxImportOptions Options.cpp LINK TxReference)
tx_add_library(TxImportCommon
  Arithmetic.cpp
  GraphBuilder.cpp
  Inputs.cpp
  Layout.cpp
  SizeTable.cpp
  SmallTensors.cpp
  LINK TxAnalysis TxDialect TxImportOptions)
