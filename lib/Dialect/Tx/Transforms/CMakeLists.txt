tx_add_library(TxTransforms
  EqualTraces.cpp
  Simplify.cpp
  ViewChains.cpp
  ViewMap.cpp
  ViewPlan.cpp
  ViewStep.cpp
  LINK TxAnalysis TxDialect)
