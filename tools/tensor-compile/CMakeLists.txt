tx_add_tool(tensor-compile tensor-compile.cpp LINK TxToolSupport)
