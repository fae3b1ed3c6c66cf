tx_add_library(TxImportOptions Options.cpp LINK TxReference)
tx_add_library(TxImportCommon
  Arithmetic.cpp
  Arrangements.cpp
  Border.cpp
  ControlFlow.cpp
  Demands.cpp
  Functions.cpp
  GraphBuilder.cpp
  Inputs.cpp
  Layout.cpp
  Reductions.cpp
  Selections.cpp
  SizeTable.cpp
  SmallTensors.cpp
  TensorLists.cpp
  LINK TxAnalysis TxDialect TxImportOptions)
