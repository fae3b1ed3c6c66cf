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
  MergeSizes.cpp
  Precompute.cpp
  RefineShapes.cpp
  Savings.cpp
  Simplify.cpp
  SizeRules.cpp
  SizeTensorRules.cpp
  SlicePropagation.cpp
  SliceWindow.cpp
  ViewChains.cpp
  ViewMap.cpp
  ViewPlan.cpp
  ViewStep.cpp
  LINK TxAnalysis TxDialect TxSignature)
