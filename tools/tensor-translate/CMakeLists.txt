tx_add_executable(tensor-translate tensor-translate.cpp
  LINK TxCompiler TxImportOnnx TxImportTensorFlow TxIO)
