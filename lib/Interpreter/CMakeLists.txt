tx_add_library(TxInterpreter Evaluate.cpp Interpreter.cpp Scalar.cpp LINK TxDialect TxReference)
