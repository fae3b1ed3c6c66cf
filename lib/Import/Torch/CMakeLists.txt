tx_add_library(TxImportTorch
  AttentionOps.cpp
  CheckOps.cpp
  ConstantOps.cpp
  Importer.cpp
  IndexOps.cpp
  MathOps.cpp
  Node.cpp
  NormOps.cpp
  ProductOps.cpp
  ReductionOps.cpp
  SamplingOps.cpp
  SelectionOps.cpp
  ShapeOps.cpp
  SliceOps.cpp
  WindowOps.cpp
  LINK TxImportCommon TxLimits)
