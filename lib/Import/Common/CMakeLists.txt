tx_add_library(TxImportCommon
  Arithmetic.cpp
  GraphBuilder.cpp
  Inputs.cpp
  Layout.cpp
  Options.cpp
  SizeTable.cpp
  SmallTensors.cpp
  LINK TxDialect)
