tx_add_library(TxLimits Bytecode.cpp BytecodeLayout.cpp Program.cpp Text.cpp Trial.cpp)
