tx_add_library(TxSignature Signature.cpp LINK TxDialect)
tx_add_library(TxTransforms
  AxisOrders.cpp
  ConcatRules.cpp
  ElementwiseRules.cpp
  EqualTraces.cpp
  FoldScales.cpp
  FoldWeights.cpp
  GatherRules.cpp
  KeepLayout.cpp
  LayoutPropagation.cpp
  Layouts.cpp
  Precompute.cpp
  RefineShapes.cpp
  Savings.cpp
  Simplify.cpp
  Sizes.cpp
  SizesMerge.cpp
  SizesTensors.cpp
  SlicePropagation.cpp
  ViewChains.cpp
  ViewMap.cpp
  ViewPlan.cpp
  ViewStep.cpp
  Window.cpp
  LINK TxAnalysis TxDialect TxImportOptions TxSignature)
