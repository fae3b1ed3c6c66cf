tx_add_library(TxAnalysis
  Entries.cpp
  SizeExpr.cpp
  SizeMemo.cpp
  SizeNumbering.cpp
  SizeReader.cpp
  ValueBounds.cpp
  LINK TxDialect)
