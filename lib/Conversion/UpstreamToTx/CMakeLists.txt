tx_add_library(TxUpstreamToTx
  Draft.cpp
  Linalg.cpp
  Tensor.cpp
  TosaMath.cpp
  TosaShape.cpp
  UpstreamToTx.cpp
  LINK TxDialect)
