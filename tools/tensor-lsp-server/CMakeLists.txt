tx_add_tool(tensor-lsp-server tensor-lsp-server.cpp LINK TxInitAll)
