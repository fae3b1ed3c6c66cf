tx_add_tool(tensor-run Report.cpp tensor-run.cpp LINK TxToolSupport)
