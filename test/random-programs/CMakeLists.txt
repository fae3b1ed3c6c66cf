tx_add_executable(random-programs
  Comparer.cpp Coverage.cpp Data.cpp Draft.cpp Estimate.cpp FlowSteps.cpp Generate.cpp
  IndexSteps.cpp Isolate.cpp MathSteps.cpp Operands.cpp Planted.cpp Predict.cpp Program.cpp
  ReductionSteps.cpp SamplingSteps.cpp SelectionSteps.cpp ShapeSteps.cpp Shrink.cpp
  random-programs.cpp
  LINK TxCompiler TxInterpreter TxIO)
