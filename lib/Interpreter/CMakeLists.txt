tx_add_library(TxInterpreter
  Evaluate.cpp Frame.cpp Interpreter.cpp Scalar.cpp Updater.cpp
  LINK TxDialect TxReference)
