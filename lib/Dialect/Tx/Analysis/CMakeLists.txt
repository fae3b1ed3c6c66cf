tx_add_library(TxAnalysis
  Entries.cpp
  SizeExpr.cpp
  SizeNumbering.cpp
  SizeReader.cpp
  ValueBounds.cpp
  LINK TxDialect)
