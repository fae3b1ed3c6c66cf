tx_add_executable(tensor-compile tensor-compile.cpp LINK TxToolSupport)
