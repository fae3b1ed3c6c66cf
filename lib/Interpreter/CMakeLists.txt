tx_add_library(TxInterpreter
  Arith.cpp Evaluate.cpp Frame.cpp Interpreter.cpp Scalar.cpp Updater.cpp
  LINK TxDialect TxReference)
