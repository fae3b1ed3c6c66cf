tx_add_executable(tensor-run Report.cpp tensor-run.cpp LINK TxToolSupport)
