tx_add_tool(tensor-lsp-server InputGuard.cpp tensor-lsp-server.cpp LINK TxInitAll TxLimits)
