tx_add_executable(tensor-translate tensor-translate.cpp LINK TxImportOnnx TxImportTensorFlow TxIO)
