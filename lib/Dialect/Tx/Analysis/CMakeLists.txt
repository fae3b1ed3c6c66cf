tx_add_library(TxAnalysis SizeExpr.cpp SizeReader.cpp LINK TxDialect)
