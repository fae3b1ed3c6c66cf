tx_add_executable(tensor-opt tensor-opt.cpp LINK TxCheck TxCodegenGpu TxTransforms TxUpstreamToTx)
