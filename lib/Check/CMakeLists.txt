tx_add_library(TxCheck
  Change.cpp
  Compare.cpp
  Inputs.cpp
  OptMain.cpp
  RewriteChecker.cpp
  Snapshot.cpp
  LINK TxInterpreter TxIO TxLimits TxTransforms)
