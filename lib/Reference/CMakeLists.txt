tx_add_library(TxReference Modes.cpp)
