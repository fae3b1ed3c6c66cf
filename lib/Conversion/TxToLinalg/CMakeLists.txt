tx_add_library(TxToLinalg
  Checks.cpp
  IndexOps.cpp
  Lowering.cpp
  MathOps.cpp
  Reshape.cpp
  Resize.cpp
  Sampler.cpp
  Scalar.cpp
  ShapeOps.cpp
  TxToLinalg.cpp
  Warps.cpp
  LINK TxDialect)
