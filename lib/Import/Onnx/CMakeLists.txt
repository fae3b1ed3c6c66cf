find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

tx_add_library(TxImportOnnx
  ActivationOps.cpp
  ConstantOps.cpp
  ControlFlowOps.cpp
  DenseOps.cpp
  Importer.cpp
  IndexOps.cpp
  MathOps.cpp
  Node.cpp
  NodeOrder.cpp
  Proto.cpp
  ReductionOps.cpp
  ResizeOps.cpp
  SamplingOps.cpp
  Scope.cpp
  SelectionOps.cpp
  ShapeOps.cpp
  SliceOps.cpp
  TensorData.cpp
  LINK TxImportCommon)
target_include_directories(TxImportOnnx SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
