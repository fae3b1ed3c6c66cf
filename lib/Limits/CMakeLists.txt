tx_add_library(TxLimits Bytecode.cpp Program.cpp Text.cpp Trial.cpp)
