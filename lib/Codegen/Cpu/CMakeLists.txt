tx_add_library(TxCodegenCpu
  BindRuntime.cpp
  CallLibm.cpp
  ExpandMath.cpp
  FormTasks.cpp
  Jam.cpp
  Pipeline.cpp
  RowGroup.cpp
  RuntimeCalls.cpp
  VectorGathers.cpp
  Vectorize.cpp
  VectorStrides.cpp
  VectorTransposes.cpp
  VectorWarps.cpp
  LINK TxCodegenCommon TxToLinalg TxTransforms TxUpstreamToTx)
