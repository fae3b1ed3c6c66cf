// Size polynomials, and upstream's value bounds on tx ops.

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "mlir/Parser/Parser.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"
#include "tensor-opt/Dialect/Tx/Analysis/ValueBounds.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::tx;

constexpr StringLiteral kProgram = R"(
func.func @main(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>, %k: index) {
  %0 = tx.pad %x edge low [1, 0] high [2, %k] : tensor<?x?xf32> -> tensor<?x?xf32>
  %1 = tx.transpose %0 [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %2 = tx.concat %1, %1 axis 1 : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
  %3 = tx.tile %1 [%k, 2] : tensor<?x?xf32> -> tensor<?x?xf32>
  %4 = tx.add %x, %y : tensor<?x?xf32>
  %5 = tx.slice %x [0, 0] [%k, 1] [1, 1] : tensor<?x?xf32> -> tensor<?x1xf32>
  %6 = tx.strided_slice %x begin [%k] end [9] strides [2] : tensor<?x?xf32> -> tensor<?x?xf32>
  return
})";

namespace {
class Sizes : public testing::Test {
protected:
  void SetUp() override {
    DialectRegistry registry;
    registry.insert<func::FuncDialect, TxDialect>();
    registerValueBoundsOpInterfaceExternalModels(registry);
    context.appendDialectRegistry(registry);
    module = parseSourceString<ModuleOp>(kProgram, &context);
    ASSERT_TRUE(module);
    auto function = module->lookupSymbol<func::FuncOp>("main");
    x = function.getArgument(0);
    y = function.getArgument(1);
    for (Operation &op : function.front().without_terminator())
      results.push_back(op.getResult(0));
    n = SizeExpr::getDim(x, 0);
    w = SizeExpr::getDim(x, 1);
    k = SizeExpr::get(function.getArgument(2));
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  Value x, y;
  SmallVector<Value> results;
  SizeExpr n, w, k;
};
} // namespace

TEST_F(Sizes, FollowShapeRules) {
  EXPECT_TRUE(SizeExpr::getDim(results[2], 1) == 2 * n + 6);
  EXPECT_TRUE(SizeExpr::getDim(results[3], 0) == k * k + k * w);
  EXPECT_TRUE(SizeExpr::getDim(results[6], 1) == w);
  SizeExpr clamped = SizeExpr::getDim(results[6], 0);
  EXPECT_TRUE(clamped == SizeExpr::getDim(results[6], 0));
  EXPECT_TRUE(clamped != n && clamped.isNonNegative());
}

TEST_F(Sizes, DivideExactly) {
  const SizeExpr factors[] = {-3, n, 2 * w + 1, n - w, k * n + 4 * w - 2};
  for (const SizeExpr &a : factors) {
    for (const SizeExpr &b : factors) {
      EXPECT_TRUE((a * b).divideExactly(b) == a);
      EXPECT_FALSE((a * b + 1).divideExactly(b));
    }
    EXPECT_FALSE(a.divideExactly(0));
  }
  EXPECT_FALSE(SizeExpr(INT64_MIN).divideExactly(-1));
}

TEST_F(Sizes, MayWrap) {
  EXPECT_TRUE(n * INT64_MIN * 2 == 0);
  EXPECT_TRUE((15 * n).isNonNegative());
  EXPECT_FALSE((16 * n).isNonNegative());
  EXPECT_TRUE((n * w).isNonNegative());
  EXPECT_FALSE((n * n).isNonNegative());
  EXPECT_TRUE(isKnownBelow(n, n + 1));
  EXPECT_FALSE(isKnownAtMost(k, k + 1));
  EXPECT_FALSE(isKnownAtMost(INT64_MAX, INT64_MIN));
}

TEST_F(Sizes, BoundUpstream) {
  using Set = ValueBoundsConstraintSet;
  EXPECT_EQ(Set::computeConstantDelta(results[1], x, 1, 0).value_or(0), 3);
  EXPECT_TRUE(Set::compare({results[2], 1}, Set::EQ, {results[3], 1}));
  EXPECT_TRUE(Set::compare({results[4], 0}, Set::EQ, {y, 0}));
  EXPECT_TRUE(Set::compare({results[5], 0}, Set::LE, {x, 0}));
  EXPECT_FALSE(Set::compare({results[5], 0}, Set::LT, {x, 0}));
  EXPECT_FALSE(Set::compare({results[3], 0}, Set::GE, {results[1], 0}));
}
