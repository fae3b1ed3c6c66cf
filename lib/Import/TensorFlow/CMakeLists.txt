find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

tx_add_library(TxImportTensorFlow
  ColorOps.cpp
  ConstantOps.cpp
  ControlOps.cpp
  GroupOps.cpp
  Importer.cpp
  IndexOps.cpp
  ListOps.cpp
  MathOps.cpp
  MatrixOps.cpp
  NmsOps.cpp
  Node.cpp
  ProjectiveOps.cpp
  Proto.cpp
  ReductionOps.cpp
  SamplingOps.cpp
  Scope.cpp
  SelectionOps.cpp
  ShapeOps.cpp
  SliceOps.cpp
  TensorData.cpp
  LINK TxImportCommon)
target_include_directories(TxImportTensorFlow SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
