find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

tx_add_library(TxImportOnnx
  ConstantOps.cpp
  Importer.cpp
  IndexOps.cpp
  MathOps.cpp
  Node.cpp
  Proto.cpp
  SamplingOps.cpp
  ShapeOps.cpp
  TensorData.cpp
  LINK TxImportCommon)
target_include_directories(TxImportOnnx SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
