tx_add_library(TxInitAll Dialects.cpp Passes.cpp LINK TxAnalysis TxCodegenGpu)
