tx_add_executable(tensor-opt tensor-opt.cpp LINK TxCodegenCpu TxTransforms)
