tx_add_library(TxDialect
  Builders.cpp
  Constants.cpp
  Dialect.cpp
  IndexOps.cpp
  Interfaces.cpp
  MathOps.cpp
  SamplingOps.cpp
  ShapeOps.cpp
  ShapeRule.cpp
  Size.cpp
  SliceBounds.cpp
  SliceOps.cpp
  LINK TxReference)
