tx_add_library(TxImportOptions Options.cpp LINK TxReference)
tx_add_library(TxImportCommon
  Arithmetic.cpp
  Arrangements.cpp
  Border.cpp
  ControlFlow.cpp
  Convolutions.cpp
  DeformableConvolution.cpp
  Demands.cpp
  Einsum.cpp
  Functions.cpp
  GraphBuilder.cpp
  Inputs.cpp
  Layout.cpp
  Norms.cpp
  Pools.cpp
  Reductions.cpp
  Selections.cpp
  SizeTable.cpp
  SmallTensors.cpp
  TensorLists.cpp
  Windows.cpp
  LINK TxAnalysis TxDialect TxImportOptions)
