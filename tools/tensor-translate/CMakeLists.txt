tx_add_tool(tensor-translate tensor-translate.cpp LINK TxToolSupport)
