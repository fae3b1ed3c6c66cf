tx_add_tool(tensor-opt tensor-opt.cpp LINK TxCheck TxInitAll)
