tx_add_library(TxImportTorch
  CheckOps.cpp
  FactoryOps.cpp
  Importer.cpp
  IndexOps.cpp
  MathOps.cpp
  Node.cpp
  ReductionOps.cpp
  SamplingOps.cpp
  SelectionOps.cpp
  ShapeOps.cpp
  SliceOps.cpp
  LINK TxImportCommon)
