tx_add_library(TxAnalysis
  Entries.cpp
  SizeExpr.cpp
  SizeReader.cpp
  ValueBounds.cpp
  LINK TxDialect)
