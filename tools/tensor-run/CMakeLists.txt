tx_add_executable(tensor-run Report.cpp tensor-run.cpp
  LINK TxCompiler TxInterpreter TxIO TxLoadModel TxRuntime)
